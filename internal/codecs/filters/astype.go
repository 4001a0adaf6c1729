package filters

import (
	"fmt"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/codecs/settings"
	"github.com/zarr/zarr/internal/element/number"
)

type asType struct {
	sides
	decoded, encoded *number.Format // of the real numbers in an element
}

// AsType binds astype, for real numbers, complex numbers, bools, and times that are
// stored as their counts.
func AsType(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	s := settings.Read(config)
	s.Require("encode_dtype")
	c := &asType{sides: readSides(s, in, "decode_dtype", "encode_dtype")}
	if err := s.Err(); err != nil {
		return nil, err
	}
	c.elementwise = true
	c.decoded, c.encoded = numbersOf(c.from), numbersOf(c.to)
	if c.decoded == nil || c.encoded == nil ||
		(c.from.Kind() == dtype.KindComplex) != (c.to.Kind() == dtype.KindComplex) ||
		number.IsTime(c.from.Type) && number.IsTime(c.to.Type) && c.from.Type != c.to.Type {
		return nil, fmt.Errorf("converting between %s and %s is not supported", c.from.Type, c.to.Type)
	}
	return c.bind(c, in, env)
}

func numbersOf(v view) *number.Format {
	if v.Type == dtype.Bool {
		return number.Of(dtype.Uint8)
	}
	return number.Of(number.Part(v.Type))
}

func (c *asType) encode(dst, src []byte) error {
	lost := func(i int) error { return c.overflow(src, i*c.decoded.Size/c.from.Size()) }
	if c.to.Kind() == dtype.KindBool {
		return toBools(dst, c.decoded, src, lost)
	}
	if err := convert(c.encoded, dst, c.decoded, src, lost); err != nil || c.decoded.IsFloat || !c.encoded.IsFloat {
		return err
	}
	// The largest integers round to a float that is past the end of their type.
	back := buffer.Get(len(src))
	defer buffer.Put(back)
	return convert(c.decoded, back, c.encoded, dst, lost)
}

func (c *asType) decode(dst, src []byte) error {
	if c.from.Kind() == dtype.KindBool {
		return toBools(dst, c.encoded, src, tolerate)
	}
	return convert(c.decoded, dst, c.encoded, src, tolerate)
}

func toBools(dst []byte, from *number.Format, src []byte, lost overflow) error {
	for i := range dst {
		x := from.Float(src, i)
		dst[i] = 0
		if x != 0 {
			dst[i] = 1
		}
		if x != float64(dst[i]) {
			if err := lost(i); err != nil {
				return err
			}
		}
	}
	return nil
}
