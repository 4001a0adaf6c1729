package number

import (
	"math"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
)

type native interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// A Cast converts a slice of numbers as Go does, without a check. A float that is out of
// the range of an integer gives an arbitrary one.
type Cast func(dst, src []byte)

var casts = map[dtype.Type]func(from *Format) Cast{
	dtype.Int8: castTo[int8], dtype.Int16: castTo[int16], dtype.Int32: castTo[int32], dtype.Int64: castTo[int64],
	dtype.Uint8: castTo[uint8], dtype.Uint16: castTo[uint16], dtype.Uint32: castTo[uint32], dtype.Uint64: castTo[uint64],
	dtype.Float32: castTo[float32], dtype.Float64: castTo[float64],
}

// CastTo returns nil if Go has no type like to.
func (f *Format) CastTo(to dtype.Type) Cast {
	if castFrom := casts[to]; castFrom != nil {
		return withVectors(castFrom(f), to, f)
	}
	return nil
}

func castTo[D native](from *Format) Cast {
	switch from.Type {
	case dtype.Int16:
		return castSlice[D, int16]
	case dtype.Int32:
		return castSlice[D, int32]
	case dtype.Int64:
		return castSlice[D, int64]
	case dtype.Uint16:
		return castSlice[D, uint16]
	case dtype.Uint32:
		return castSlice[D, uint32]
	case dtype.Uint64:
		return castSlice[D, uint64]
	case dtype.Float32:
		return castSlice[D, float32]
	case dtype.Float64:
		return castSlice[D, float64]
	case dtype.Float16:
		return castHalves[D]
	case dtype.BFloat16:
		return castBFloats[D]
	}
	if from.IsFloat {
		return func(dst, src []byte) {
			out := buffer.As[D](dst)
			for i, x := range src {
				out[i] = D(from.Decode(uint64(x)))
			}
		}
	}
	if from.signed {
		return castSlice[D, int8]
	}
	return castSlice[D, uint8]
}

func castSlice[D, S native](dst, src []byte) {
	in := buffer.As[S](src)
	out := buffer.As[D](dst)[:len(in)]
	for i, x := range in {
		out[i] = D(x)
	}
}

func castBFloats[D native](dst, src []byte) {
	in := buffer.As[uint16](src)
	out := buffer.As[D](dst)[:len(in)]
	for i, x := range in {
		out[i] = D(math.Float32frombits(uint32(x) << 16))
	}
}

func castHalves[D native](dst, src []byte) {
	in := buffer.As[uint16](src)
	out := buffer.As[D](dst)[:len(in)]
	for i, x := range in {
		rest := uint32(x & 0x7fff)
		wide := rest<<13 + (127-15)<<23
		if rest < 0x0400 { // subnormal
			wide = math.Float32bits(float32(rest) * 0x1p-24)
		} else if rest >= 0x7c00 { // an infinity or a NaN
			wide |= 0xff << 23
		}
		out[i] = D(math.Float32frombits(uint32(x&0x8000)<<16 | wide))
	}
}
