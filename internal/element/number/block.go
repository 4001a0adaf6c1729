package number

import (
	"math"
	"unsafe"
)

// Each step of a Conversion works on a block of floats. The processor's vectors do
// the first of them, if it has any, and the portable twin here does the rest.

type float interface{ float32 | float64 }

// An Op is the way in which a Formula combines a number with its scale and its offset.
type Op uint8

// The ways of packing and unpacking.
const (
	SubtractMultiply Op = iota // (x - offset) * scale
	DivideAdd                  // x/scale + offset, which undoes that
	MultiplyAdd                // x*scale + offset, as the CF conventions unpack
)

// A Formula scales and shifts numbers. The zero Formula leaves them as they are.
type Formula struct {
	Op            Op
	Scale, Offset float64 // as In.Nearest gives them
	In            *Format // the floats to which the result of each operation is rounded
}

// cheapest returns a formula with the same results. Multiplying is several times as fast
// as dividing, and gives the same where the inverse is exact.
func (f Formula) cheapest() Formula {
	if fraction, _ := math.Frexp(f.Scale); f.Op == DivideAdd && math.Abs(fraction) == 0.5 && f.In.Nearest(1/f.Scale)*f.Scale == 1 {
		f.Op, f.Scale = MultiplyAdd, 1/f.Scale
	}
	return f
}

// makesNaN reports whether the result for a finite number can be NaN.
func (f Formula) makesNaN() bool {
	return f.In != nil && (f.Scale == 0 || !IsFinite(f.Scale) || !IsFinite(f.Offset))
}

// evaluate sets dst, which may be src, to the formula's results.
func evaluate[T float](dst, src []T, f Formula) {
	if f.In.Size != int(unsafe.Sizeof(T(0))) {
		evaluateNarrow(dst, src, f)
		return
	}
	scale, offset := T(f.Scale), T(f.Offset)
	n := evaluateVector(dst, src, f.Op, scale, offset)
	evaluatePortable(dst[n:], src[n:], f.Op, scale, offset)
}

func evaluatePortable[T float](dst, src []T, op Op, scale, offset T) {
	for i, x := range src {
		switch op {
		case SubtractMultiply:
			dst[i] = (x - offset) * scale
		case DivideAdd:
			dst[i] = x/scale + offset
		default:
			dst[i] = T(x*scale) + offset //nolint:unconvert // it forbids fusing the two, which would round only once
		}
	}
}

// evaluateNarrow also serves a formula whose format is narrower than T.
func evaluateNarrow[T float](dst, src []T, f Formula) {
	for i, number := range src {
		switch x := float64(number); f.Op {
		case SubtractMultiply:
			dst[i] = T(f.In.Nearest(f.In.Nearest(x-f.Offset) * f.Scale))
		case DivideAdd:
			dst[i] = T(f.In.Nearest(f.In.Nearest(x/f.Scale) + f.Offset))
		default:
			dst[i] = T(f.In.Nearest(f.In.Nearest(x*f.Scale) + f.Offset))
		}
	}
}

// round sets dst, which may be src, to integers.
func round[T float](dst, src []T, r Rounding) {
	n := roundVector(dst, src, r)
	roundPortable(dst[n:], src[n:], r)
}

func roundPortable[T float](dst, src []T, r Rounding) {
	for i, x := range src {
		dst[i] = T(r.toInteger(float64(x)))
	}
}

// survey reports whether any number lies outside a range, and whether any is NaN.
func survey[T float](src []T, low, high T) (outside, nan bool) {
	n, outside, nan := surveyVector(src, low, high)
	restOutside, restNaN := surveyPortable(src[n:], low, high)
	return outside || restOutside, nan || restNaN
}

func surveyPortable[T float](src []T, low, high T) (outside, nan bool) {
	for _, x := range src {
		switch {
		case x >= low && x <= high:
		case math.IsNaN(float64(x)):
			nan = true
		default:
			outside = true
		}
	}
	return outside, nan
}
