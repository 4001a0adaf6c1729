package number

import (
	"math"
	"math/bits"
)

// A Rounding chooses between the two values that lie around an exact one.
type Rounding uint8

// The roundings of IEEE 754.
const (
	NearestEven Rounding = iota
	NearestAway
	TowardsZero
	TowardsPositive
	TowardsNegative
)

// A family is what a format does with its special patterns.
type family uint8

const (
	ieee         family = iota // infinities, and NaNs above them
	finite                     // every pattern is a number
	finiteNaN                  // all ones is NaN
	unsignedZero               // what would be -0 is NaN
	powerOfTwo                 // no sign and no zero; all ones is NaN
)

// IsFinite reports whether x is neither an infinity nor NaN.
func IsFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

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

// Mantissa returns the number of bits that are stored of the significand.
func (f *Format) Mantissa() int { return int(f.mantissa) }

// HasInf reports whether the format has infinities.
func (f *Format) HasInf() bool { return f.family == ieee }

// NaN returns the pattern that Zarr calls "NaN", if the format has one.
func (f *Format) NaN() (pattern uint64, ok bool) {
	switch f.family {
	case ieee:
		return f.largest() + 1 + 1<<(f.mantissa-1), true
	case unsignedZero:
		return f.sign(), true
	case finite:
		return 0, false
	}
	return f.sign() - 1, true
}

// sign is the bit above the exponent.
func (f *Format) sign() uint64 { return 1 << (f.exponent + f.mantissa) }

func (f *Format) largest() uint64 {
	switch f.family {
	case ieee:
		return f.sign() - 1<<f.mantissa - 1
	case finiteNaN, powerOfTwo:
		return f.sign() - 2
	}
	return f.sign() - 1
}

// Decode returns the value of a float's bits, which is always exact.
func (f *Format) Decode(pattern uint64) float64 {
	switch f.mantissa {
	case 52:
		return math.Float64frombits(pattern)
	case 23:
		return float64(math.Float32frombits(uint32(pattern)))
	}
	negative := pattern&f.sign() != 0
	rest := pattern & (f.sign() - 1)
	exponent, significand := int(rest>>f.mantissa), rest&(1<<f.mantissa-1)
	var x float64
	switch {
	case rest == f.largest()+1 && f.family == ieee:
		x = math.Inf(1)
	case rest > f.largest(), f.family == unsignedZero && negative && rest == 0:
		return math.Float64frombits(0x7ff8 << 48)
	case exponent == 0 && f.family != powerOfTwo:
		x = float64(significand) * pow2(1-f.bias-int(f.mantissa))
	default:
		x = float64(significand|1<<f.mantissa) * pow2(exponent-f.bias-int(f.mantissa))
	}
	if negative {
		return -x
	}
	return x
}

func pow2(n int) float64 { return math.Float64frombits(uint64(n+1023) << 52) }

// Encode rounds x to a format of floats. Every NaN becomes the one of [Format.NaN].
//
// ok is false if the rounded value is out of range, or is a NaN or an infinity
// that the format lacks. Except for a NaN, the pattern is then the end of the
// range on that side, which is an infinity where there is one.
func (f *Format) Encode(x float64, r Rounding) (pattern uint64, ok bool) {
	negative := math.Signbit(x)
	switch {
	case math.IsNaN(x):
		return f.NaN()
	case math.IsInf(x, 0):
		return f.beyond(negative), f.HasInf()
	}
	fraction, exponent := math.Frexp(math.Abs(x))
	return f.round(negative, uint64(fraction*(1<<53)), exponent-53, r)
}

// encode is Encode for an integer too, which a float64 could not always hold.
func (f *Format) encode(v Value, r Rounding) (pattern uint64, ok bool) {
	if v.isFloat {
		return f.Encode(v.float, r)
	}
	return f.round(v.integer.Negative, v.integer.Abs, 0, r)
}

func (f *Format) beyond(negative bool) uint64 {
	switch {
	case f.family == powerOfTwo && negative:
		return 0
	case f.family == ieee:
		return f.withSign(negative, f.largest()+1)
	}
	return f.withSign(negative, f.largest())
}

func (f *Format) withSign(negative bool, pattern uint64) uint64 {
	if negative && (pattern != 0 || f.family != unsignedZero) {
		return pattern | f.sign()
	}
	return pattern
}

// round encodes m times two to the power of e.
func (f *Format) round(negative bool, m uint64, e int, r Rounding) (uint64, bool) {
	lowest := 1 - f.bias
	if f.family == powerOfTwo {
		if negative || m == 0 {
			return 0, false
		}
		lowest--
	}
	if m == 0 {
		return f.withSign(negative, 0), true
	}
	top := max(bits.Len64(m)-1+e, lowest)
	// A significand that rounds up to the next power of two carries into the exponent.
	pattern := uint64(top-lowest)<<f.mantissa + r.shift(negative, m, top-int(f.mantissa)-e)
	if f.family == powerOfTwo {
		if pattern == 0 {
			return 0, false
		}
		pattern--
	}
	if pattern > f.largest() {
		return f.beyond(negative), false
	}
	return f.withSign(negative, pattern), true
}

func (r Rounding) toInteger(x float64) float64 {
	switch r {
	case NearestAway:
		return math.Round(x)
	case TowardsZero:
		return math.Trunc(x)
	case TowardsPositive:
		return math.Ceil(x)
	case TowardsNegative:
		return math.Floor(x)
	}
	return math.RoundToEven(x)
}

// shift divides the magnitude m by two to the power of n.
func (r Rounding) shift(negative bool, m uint64, n int) uint64 {
	if n <= 0 {
		return m << -n
	}
	const half = 1 << 63
	kept, lost := m>>n, uint64(1)
	if n <= 64 {
		lost = m << (64 - n)
	}
	var up bool
	switch r {
	case NearestEven:
		up = lost > half || lost == half && kept&1 == 1
	case NearestAway:
		up = lost >= half
	case TowardsPositive:
		up = lost != 0 && !negative
	case TowardsNegative:
		up = lost != 0 && negative
	}
	if up {
		kept++
	}
	return kept
}
