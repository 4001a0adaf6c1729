package numeric

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/codecs/settings"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
)

type bitRound struct {
	bound
	format *number.Format // of a real number in an element
	keep   int
}

// BitRound binds the registry's bitround. It rounds to the nearest, with ties to
// even, and leaves NaN and the fill value as they are.
func BitRound(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	if in.Serialized {
		return nil, errSerialized
	}
	format := number.Of(number.Part(in.Type))
	if format == nil || in.Type == dtype.Bool || format.IsFloat && format.Size == 1 {
		return nil, errType(in.Type)
	}
	s := settings.Read(config)
	if env.Writing() {
		s.Require("keepbits")
	}
	least := int64(1)
	if format.IsFloat || !env.Writing() {
		least = 0
	}
	keep := int(s.Int("keepbits", 64, least, math.MaxInt32))
	if err := s.Err(); err != nil {
		return nil, err
	}
	rounds := format.IsFloat && keep < format.Mantissa()
	return &bitRound{bound{codec.Traits{Output: in, EncodeOnly: true, Elementwise: true, MayRefuse: rounds}}, format, keep}, nil
}

func (*bitRound) DecodeValues(dst, src dtype.Values) error { return element.Copy(dst, src) }

func (b *bitRound) EncodeValues(dst, src dtype.Values) error {
	switch {
	case !b.format.IsFloat:
		b.roundInts(dst.Bytes, src.Bytes)
		return nil
	case b.keep >= b.format.Mantissa():
		return element.Copy(dst, src)
	case b.format.Size == 2:
		return roundFloats[uint16](b, dst.Bytes, src.Bytes)
	case b.format.Size == 4:
		return roundFloats[uint32](b, dst.Bytes, src.Bytes)
	}
	return roundFloats[uint64](b, dst.Bytes, src.Bytes)
}

func roundFloats[T uint16 | uint32 | uint64](b *bitRound, dst, src []byte) error {
	out, in := buffer.As[T](dst), buffer.As[T](src)
	fill := buffer.As[T](b.traits.Output.Fill.Bytes)
	m := number.KeepBits[T](b.format, b.keep)
	pair := len(fill) - 1 // 1 for a complex number, whose other part is at i^1
	for i, x := range in {
		rounded := m.Round(x)
		switch {
		case !m.IsFinite(x), x == fill[i&pair] && in[i^pair] == fill[(i^pair)&pair]:
			rounded = x
		case !m.IsFinite(rounded):
			return fmt.Errorf("%s rounds to infinity with %d bits", b.format.Text(src, i), b.keep)
		}
		out[i] = rounded
	}
	return nil
}

// roundInts rounds magnitudes, and towards zero where the other way leaves the type.
func (b *bitRound) roundInts(dst, src []byte) {
	f := b.format
	fill := f.Int(b.traits.Output.Fill.Bytes, 0)
	for i := range len(src) / f.Size {
		n := f.Int(src, i)
		if drop := bits.Len64(n.Abs) - b.keep; drop > 0 && n != fill {
			low := uint64(1)<<drop - 1
			sum := n.Abs + n.Abs>>drop&1 + low>>1
			// Judging by the positive limit keeps a time from becoming NaT.
			if sum < n.Abs || !f.Holds(number.Int{Abs: sum &^ low}) {
				sum = n.Abs
			}
			n.Abs = sum &^ low
		}
		f.SetInt(dst, i, n)
	}
}
