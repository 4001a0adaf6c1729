package inspect

import (
	"math"
	"math/big"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/element"
)

// maxRun is how many values are reduced at a time. It keeps sums of 32 bits far from
// overflow, and the widened copy of narrow floats in the processor's cache.
const maxRun = 1 << 16

// A reduction is the statistics of one run of numbers. The sum leaves infinities out.
type reduction struct {
	valid, nans    int64
	low, high, sum *big.Float
}

// reduce takes from 1 to maxRun values of a numeric type.
func reduce(t dtype.Type, values dtype.Values) reduction {
	b, signed := values.Bytes, t.Kind() == dtype.KindInt
	switch size := t.Size(); {
	case t == dtype.Float32:
		return reduceFloats(buffer.As[float32](b))
	case t == dtype.Float64:
		return reduceFloats(buffer.As[float64](b))
	case t.Kind() == dtype.KindFloat:
		scratch := buffer.Get(len(b) / size * 8)
		defer buffer.Put(scratch)
		_ = element.ToFloat64(buffer.As[float64](scratch), t, values) // every float converts
		return reduceFloats(buffer.As[float64](scratch))
	case size == 1 && signed:
		return reduceInts(buffer.As[int8](b))
	case size == 1:
		return reduceInts(b)
	case size == 2 && signed:
		return reduceInts(buffer.As[int16](b))
	case size == 2:
		return reduceInts(buffer.As[uint16](b))
	case size == 4 && signed:
		return reduceInts(buffer.As[int32](b))
	case size == 4:
		return reduceInts(buffer.As[uint32](b))
	case t == dtype.Uint64:
		return reduceWide(buffer.As[uint64](b), false)
	}
	return reduceWide(buffer.As[int64](b), isTime(t))
}

// A new extreme is rare, so in these loops one branch around both beats two conditional moves.

func reduceInts[T int8 | int16 | int32 | uint8 | uint16 | uint32](values []T) reduction {
	low, high, sum := int64(values[0]), int64(values[0]), int64(0)
	for _, v := range values {
		x := int64(v)
		if sum += x; uint64(x-low) > uint64(high-low) {
			low, high = min(low, x), max(high, x)
		}
	}
	return reduction{valid: int64(len(values)), low: exactly(low), high: exactly(high), sum: exactly(sum)}
}

// reduceWide sums the two halves of its integers apart, so that nothing overflows.
func reduceWide[T int64 | uint64](values []T, times bool) reduction {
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
		upper, lower = upper+int64(x>>32), lower+int64(uint32(x))
	}
	sum := exactly(upper)
	sum.SetMantExp(sum, 32).Add(sum, exactly(lower))
	return reduction{int64(len(values)) - nans, nans, exactly(low), exactly(high), sum}
}

func exactly[T int64 | uint64](n T) *big.Float {
	if n < 0 {
		return exact().SetInt64(int64(n))
	}
	return exact().SetUint64(uint64(n))
}

// reduceFloats carries the error of each addition along, which gives the sum twice
// the precision of a float64.
func reduceFloats[T float32 | float64](values []T) reduction {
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
		sum, lost = next, lost+((sum-(next-taken))+(x-taken))
	}
	r := reduction{int64(len(values)) - nans, nans, big.NewFloat(low), big.NewFloat(high), exact()}
	switch {
	case math.IsInf(low, 0) || math.IsInf(high, 0):
	case math.IsNaN(lost) || math.IsInf(lost, 0): // the sum has overflowed
		for _, v := range values {
			if x := float64(v); !math.IsNaN(x) {
				r.sum.Add(r.sum, big.NewFloat(x))
			}
		}
	default:
		r.sum.Add(big.NewFloat(sum), big.NewFloat(lost))
	}
	return r
}
