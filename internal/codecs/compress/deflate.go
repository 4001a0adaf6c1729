package compress

import (
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/codecs/algorithm/deflate"
	"github.com/zarr/zarr/internal/codecs/settings"
)

type deflateCodec struct {
	compressor
	format deflate.Format
	level  int
}

// Gzip binds the gzip codec.
func Gzip(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	return bindDeflate(deflate.Gzip, config, in, env)
}

// Zlib binds the zlib codec.
func Zlib(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	return bindDeflate(deflate.Zlib, config, in, env)
}

func bindDeflate(format deflate.Format, config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	s := settings.Read(config)
	c := &deflateCodec{format: format, level: int(s.Int("level", 1, deflate.MinLevel, deflate.MaxLevel))}
	return c.bind(c, s, in, env)
}

func (c *deflateCodec) Encode(dst, src []byte) ([]byte, error) {
	return c.format.Encode(dst, src, c.level)
}

func (c *deflateCodec) Decode(dst, src []byte) ([]byte, error) {
	return c.format.Decode(dst, src, c.size)
}
