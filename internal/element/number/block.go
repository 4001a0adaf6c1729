package number

import (
	"math"

	"github.com/zarr/zarr/internal/base/buffer"
)

// Nearest returns what a float type makes of the result of a sum, product or
// quotient: a float64 is wide enough that rounding twice does no harm. A result
// that is out of range is an infinity, whether or not the type has one.
func (f *Format) Nearest(x float64) float64 {
	switch f.Size {
	case 8:
		return x
	case 4:
		return float64(float32(x))
	}
	return f.nearestNarrow(x)
}

func (f *Format) nearestNarrow(x float64) float64 {
	if pattern, ok := f.Encode(x, NearestEven); ok {
		return f.Decode(pattern)
	}
	return math.Copysign(math.Inf(1), x)
}

// Float returns number i of src, as the nearest float64.
func (f *Format) Float(src []byte, i int) float64 { return f.Load(src, i).Float() }

// SetFloat stores the nearest to x as number i of dst, which holds floats.
func (f *Format) SetFloat(dst []byte, i int, x float64) {
	switch f.Size {
	case 8:
		SetWord(dst, 8, i, math.Float64bits(x))
	case 4:
		SetWord(dst, 4, i, uint64(math.Float32bits(float32(x))))
	default:
		pattern, _ := f.Encode(x, NearestEven)
		SetWord(dst, f.Size, i, pattern)
	}
}

// Blocks converts src to float64 some numbers at a time, and calls do with each
// block, which it may change, and the index of its first number.
func (f *Format) Blocks(src []byte, do func(block []float64, start int) error) error {
	count := len(src) / f.Size
	widen := castTo[float64](f)
	room := make([]float64, min(count, 512))
	for start := 0; start < count; start += len(room) {
		block := room[:min(len(room), count-start)]
		widen(buffer.Bytes(block), src[start*f.Size:][:len(block)*f.Size])
		if err := do(block, start); err != nil {
			return err
		}
	}
	return nil
}

// SetFloats is SetFloat for a block of numbers.
func (f *Format) SetFloats(dst []byte, start int, block []float64) {
	switch f.Size {
	case 8:
		copy(buffer.As[float64](dst)[start:], block)
	case 4:
		castSlice[float32, float64](dst[4*start:], buffer.Bytes(block))
	default:
		for i, x := range block {
			f.SetFloat(dst, start+i, x)
		}
	}
}
