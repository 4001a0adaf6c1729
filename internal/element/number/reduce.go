package number

import (
	"math"
	"math/big"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
)

// MaxRun is how many numbers Reduce takes at most. It keeps sums of 32 bits far from
// overflow, and the widened copy of narrow floats in the processor's cache.
const MaxRun = 1 << 16

// A Reduction is the statistics of one run of numbers. NaT counts as NaN.
type Reduction struct {
	Valid, NaNs int64
	Low, High   Value      // of the valid numbers, if there are any
	Sum         *big.Float // of the valid numbers, or 0 if one is infinite
}

// NewSum returns a zero with the bits to hold any sum of float64s.
func NewSum() *big.Float { return new(big.Float).SetPrec(2400) }

// Reduce takes from 1 to MaxRun numbers of a type that has a Format.
func Reduce(t dtype.Type, src []byte) Reduction {
	switch f := Of(t); {
	case t == dtype.Float32:
		return reduceFloats(buffer.As[float32](src))
	case t == dtype.Float64:
		return reduceFloats(buffer.As[float64](src))
	case f.IsFloat:
		wide := buffer.Get(len(src) / f.Size * 8)
		defer buffer.Put(wide)
		castTo[float64](f)(wide, src)
		return reduceFloats(buffer.As[float64](wide))
	case f.Size == 1 && f.signed:
		return reduceInts(buffer.As[int8](src))
	case f.Size == 1:
		return reduceInts(src)
	case t == dtype.Int16:
		return reduceInts(buffer.As[int16](src))
	case t == dtype.Uint16:
		return reduceInts(buffer.As[uint16](src))
	case t == dtype.Int32:
		return reduceInts(buffer.As[int32](src))
	case t == dtype.Uint32:
		return reduceInts(buffer.As[uint32](src))
	case t == dtype.Uint64:
		return reduceWide(buffer.As[uint64](src), false)
	}
	return reduceWide(buffer.As[int64](src), IsTime(t))
}

// A new extreme is rare, so in these loops one branch around both beats two conditional moves.

func reduceInts[T int8 | int16 | int32 | uint8 | uint16 | uint32](values []T) Reduction {
	low, high, sum := int64(values[0]), int64(values[0]), int64(0)
	for _, v := range values {
		x := int64(v)
		sum += x
		if uint64(x-low) > uint64(high-low) {
			low, high = min(low, x), max(high, x)
		}
	}
	return Reduction{int64(len(values)), 0, IntOf(low).Value(), IntOf(high).Value(), NewSum().SetInt64(sum)}
}

// reduceWide sums the two halves of its integers apart, so that nothing overflows.
func reduceWide[T int64 | uint64](values []T, times bool) Reduction {
	var nans, upper, lower int64
	var low, high T
	for i, x := range values {
		if times && int64(x) == dtype.NaT {
			nans++
			continue
		}
		if int64(i) == nans {
			low, high = x, x
		} else if x < low || x > high {
			low, high = min(low, x), max(high, x)
		}
		upper += int64(x >> 32)
		lower += int64(uint32(x))
	}
	sum := NewSum().SetInt64(upper)
	sum.SetMantExp(sum, 32).Add(sum, new(big.Float).SetInt64(lower))
	return Reduction{int64(len(values)) - nans, nans, IntOf(low).Value(), IntOf(high).Value(), sum}
}

// reduceFloats carries the error of each addition along, which gives the sum twice
// the precision of a float64.
func reduceFloats[T float32 | float64](values []T) Reduction {
	low, high := math.Inf(1), math.Inf(-1)
	var nans int64
	var sum, lost float64
	for _, v := range values {
		x := float64(v)
		if inside := x >= low && x <= high; !inside {
			if math.IsNaN(x) {
				nans++
				continue
			}
			low, high = min(low, x), max(high, x)
		}
		next := sum + x
		taken := next - sum
		lost += (sum - (next - taken)) + (x - taken)
		sum = next
	}
	r := Reduction{int64(len(values)) - nans, nans, FloatValue(low), FloatValue(high), NewSum()}
	switch {
	case math.IsInf(low, 0) || math.IsInf(high, 0):
	case !IsFinite(lost): // the sum has overflowed
		for _, v := range values {
			if x := float64(v); !math.IsNaN(x) {
				r.Sum.Add(r.Sum, big.NewFloat(x))
			}
		}
	default:
		r.Sum.Add(big.NewFloat(sum), big.NewFloat(lost))
	}
	return r
}
