package compress

import (
	"encoding/base64"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/codecs/bounds"
)

type base64Codec struct{ compressor }

// Base64 binds base64, with the standard alphabet and padding.
func Base64(_ []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	size, err := bounds.Of(in, env)
	if err != nil {
		return nil, err
	}
	groups := (int64(size.Max()) + 2) / 3
	return &base64Codec{compressor{size, codec.Traits{Output: in.Bytes(4*groups, in.Exact)}}}, nil
}

func (*base64Codec) Encode(dst, src []byte) ([]byte, error) {
	return base64.StdEncoding.AppendEncode(dst, src), nil
}

func (c *base64Codec) Decode(dst, src []byte) ([]byte, error) {
	if int64(len(src)) > c.traits.Output.MaxSize {
		return nil, c.size.Exceeded()
	}
	dst, err := base64.StdEncoding.AppendDecode(dst, src)
	if err != nil {
		return nil, err
	}
	return dst, c.size.Check(uint64(len(dst)))
}
