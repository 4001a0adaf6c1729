package element

import (
	"fmt"
	"math"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
)

// ToFloat64 sets dst to the nearest values to those of src, for statistics and
// pictures. A bool is 0 or 1, a time is its count, and NaT is NaN. Other types
// than these and the real numbers are an error, also when src is empty.
func ToFloat64(dst []float64, t Type, src Values) error {
	if !isReal(t) && !isTemporal(t) && t != dtype.Bool {
		return fmt.Errorf("the values of %s are not real numbers", t)
	}
	if err := sameLength(len(dst), Len(t, src)); err != nil {
		return err
	}
	if !isTemporal(t) {
		castTo[float64](t)(buffer.Bytes(dst), src.Bytes)
		return nil
	}
	for i, count := range buffer.As[int64](src.Bytes) {
		if dst[i] = float64(count); count == dtype.NaT {
			dst[i] = math.NaN()
		}
	}
	return nil
}

type native interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// A cast converts real numbers as Go does, without a check.
type cast func(dst, src []byte)

// castOf returns nil if Go has no type like to.
func castOf(to, from Type) cast {
	switch to {
	case dtype.Int8:
		return castTo[int8](from)
	case dtype.Int16:
		return castTo[int16](from)
	case dtype.Int32:
		return castTo[int32](from)
	case dtype.Int64:
		return castTo[int64](from)
	case dtype.Uint8:
		return castTo[uint8](from)
	case dtype.Uint16:
		return castTo[uint16](from)
	case dtype.Uint32:
		return castTo[uint32](from)
	case dtype.Uint64:
		return castTo[uint64](from)
	case dtype.Float32:
		return castTo[float32](from)
	case dtype.Float64:
		return castTo[float64](from)
	}
	return nil
}

func castTo[D native](from Type) cast {
	switch from {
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
	if format, ok := FloatOf(from); ok {
		return func(dst, src []byte) {
			out := buffer.As[D](dst)
			for i, x := range src {
				out[i] = D(format.Decode(uint64(x)))
			}
		}
	}
	if from.Kind() == dtype.KindInt {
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
