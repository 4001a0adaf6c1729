package filters

import (
	"fmt"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/codecs/numeric"
)

// BitRound binds numcodecs' bitround, which is the registry's for floats.
//
// It has no data type of its own. After the serializer it relies on in.Type, which
// must not name a float if the bytes are big-endian.
func BitRound(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	switch {
	case env.Writing() && in.Type != dtype.Float16 && in.Type != dtype.Float32 && in.Type != dtype.Float64:
		return nil, fmt.Errorf("it rounds little-endian floats, not %s", in.Type)
	case !in.Serialized:
		return numeric.BitRound(config, in, env)
	}
	values := in
	values.Serialized = false
	if !env.Writing() {
		values.Type = dtype.Float64 // only the settings are checked
	}
	if len(values.Fill.Bytes) != values.Type.Size() {
		values.Fill.Bytes = make([]byte, values.Type.Size())
	}
	c, err := numeric.BitRound(config, values, env)
	if err != nil {
		return nil, err
	}
	return &bitRound{c.(codec.ArrayCodec), in}, nil
}

type bitRound struct {
	values codec.ArrayCodec
	in     codec.Spec
}

func (c *bitRound) Traits() codec.Traits {
	return codec.Traits{Output: c.in, EncodeOnly: true, EncodesEach: true, MayRefuse: c.values.Traits().MayRefuse}
}

func (c *bitRound) Encode(dst, src []byte) ([]byte, error) {
	v := view{Type: c.in.Type}
	return apply(func(dst, src []byte) error {
		return c.values.EncodeValues(dtype.Values{Bytes: dst}, dtype.Values{Bytes: src})
	}, v, dst, v, src)
}

func (*bitRound) Decode(_, src []byte) ([]byte, error) { return src, nil }
