// Package compress implements the general-purpose compressors: zstd, gzip, zlib,
// lz4, bz2 and lzma; and base64, which numcodecs counts among them. Each factory
// serves the Zarr v3 name and the numcodecs id.
//
// A stream carries all that its decoder needs, so a read chain is bound whatever
// the settings for encoding say.
package compress

import (
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/codecs/bounds"
	"github.com/zarr/zarr/internal/codecs/settings"
)

// compressor is what all the bound codecs here have in common.
type compressor struct {
	size   bounds.Size
	traits codec.Traits
}

// bind completes and returns self, which holds c, once the settings for encoding have been read from s.
func (c *compressor) bind(self codec.BytesCodec, s *settings.Reader, in codec.Spec, env codec.Env) (_ codec.Codec, err error) {
	if c.size, err = bounds.Of(in, env); err != nil {
		return nil, err
	}
	if err := s.Err(); err != nil && env.Writing() {
		return nil, err
	}
	c.traits.Output = bounds.Compressed(in)
	return self, nil
}

func (c *compressor) Traits() codec.Traits { return c.traits }
