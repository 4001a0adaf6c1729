// Package compress implements the general-purpose compressors: zstd, gzip, zlib,
// lz4, bz2 and lzma. Each factory serves the Zarr v3 name and the numcodecs id.
//
// A stream carries all that its decoder needs, so a read chain is bound whatever
// the settings for encoding say.
package compress

import (
	"io"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/codecs/bounds"
	"github.com/zarr/zarr/internal/codecs/settings"
)

// compressor is what all the bound codecs here have in common.
type compressor struct {
	size   bounds.Size
	output codec.Spec
}

// bind is called once the settings for encoding have been read from s.
func bind(s *settings.Reader, in codec.Spec, env codec.Env) (compressor, error) {
	size, err := bounds.Of(in, env)
	if err == nil && env.Writing() {
		err = s.Err()
	}
	return compressor{size, bounds.Compressed(in)}, err
}

func (c *compressor) Traits() codec.Traits { return codec.Traits{Output: c.output} }

// readAll appends a whole decoded chunk from r to dst.
func (c *compressor) readAll(dst []byte, r io.Reader) ([]byte, error) {
	dst, err := c.size.Read(dst, r)
	if err != nil {
		return nil, err
	}
	return dst, c.size.Check(uint64(len(dst)))
}

func writeAndClose(w io.WriteCloser, src []byte) error {
	if _, err := w.Write(src); err != nil {
		return err
	}
	return w.Close()
}
