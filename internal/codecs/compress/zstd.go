package compress

import (
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/settings"
	"github.com/zarr/zarr/internal/zstdframe"
)

// ZstdEncoder names the zstd encoder of this build, which depends on cgo.
const ZstdEncoder = zstdframe.Encoder

type zstdCodec struct {
	compressor
	level    int
	checksum bool
}

// Zstd binds the zstd codec. Frames carry a checksum unless "checksum" is false:
// every reader accepts one, while some refuse the key in v2 metadata.
func Zstd(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	s := settings.Read(config)
	level := int(s.Int("level", 0, -131072, 22))
	checksum := s.Raw("checksum") == nil || s.Bool("checksum")
	c, err := bind(s, in, env)
	if err != nil {
		return nil, err
	}
	return &zstdCodec{c, level, checksum}, nil
}

func (c *zstdCodec) Encode(dst, src []byte) ([]byte, error) {
	return zstdframe.Encode(dst, src, c.level, c.checksum)
}

func (c *zstdCodec) Decode(dst, src []byte) ([]byte, error) {
	return zstdframe.Decode(dst, src, c.size)
}
