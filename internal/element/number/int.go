package number

import (
	"math"
	"math/bits"
)

// An Int is any signed or unsigned 64-bit integer. Zero is never negative.
type Int struct {
	Abs      uint64
	Negative bool
}

func signed(abs uint64, negative bool) Int { return Int{abs, negative && abs != 0} }

// IntOf returns n as an Int.
func IntOf[T int64 | uint64](n T) Int {
	if n < 0 {
		return Int{-uint64(n), true}
	}
	return Int{Abs: uint64(n)}
}

// Neg returns -n.
func (n Int) Neg() Int { return signed(n.Abs, !n.Negative) }

// Add returns n+m, and false if that needs more than 64 bits.
func (n Int) Add(m Int) (Int, bool) {
	switch {
	case n.Negative == m.Negative:
		sum, carry := bits.Add64(n.Abs, m.Abs, 0)
		return signed(sum, n.Negative), carry == 0
	case n.Abs < m.Abs:
		return Int{m.Abs - n.Abs, m.Negative}, true
	}
	return signed(n.Abs-m.Abs, n.Negative), true
}

// Mul returns n*m, and false if that needs more than 64 bits.
func (n Int) Mul(m Int) (Int, bool) {
	high, low := bits.Mul64(n.Abs, m.Abs)
	return signed(low, n.Negative != m.Negative), high == 0
}

// Div returns n/m, and false if that leaves a remainder.
func (n Int) Div(m Int) (Int, bool) {
	return signed(n.Abs/m.Abs, n.Negative != m.Negative), n.Abs%m.Abs == 0
}

// Float returns the nearest float64.
func (n Int) Float() float64 {
	if n.Negative {
		return -float64(n.Abs)
	}
	return float64(n.Abs)
}

// Truncate returns the integer part of x. If that needs more than 64 bits it
// returns the lowest 64 and false.
func Truncate(x float64) (Int, bool) {
	switch abs := math.Abs(x); {
	case abs < 0x1p64:
		return signed(uint64(abs), x < 0), true
	case IsFinite(x):
		return signed(uint64(math.Mod(abs, 0x1p64)), x < 0), false
	}
	return Int{}, false
}

// Int returns number i of src, which holds integers.
func (f *Format) Int(src []byte, i int) Int { return f.intOf(Word(src, f.Size, i)) }

func (f *Format) intOf(word uint64) Int {
	unused := f.unused & 63
	if n := int64(word<<unused) >> unused; f.signed && n < 0 {
		return Int{-uint64(n), true}
	}
	return Int{Abs: word << unused >> unused}
}

// SetInt stores the lowest bits of n, in two's complement, as number i of dst.
func (f *Format) SetInt(dst []byte, i int, n Int) { SetWord(dst, f.Size, i, f.wordOf(n)) }

func (f *Format) wordOf(n Int) uint64 {
	word := n.Abs
	if n.Negative {
		word = -word
	}
	unused := f.unused & 63
	if f.signed {
		return uint64(int64(word<<unused) >> unused)
	}
	return word << unused >> unused
}

// Limit returns the least or the greatest integer of the type.
func (f *Format) Limit(negative bool) Int {
	switch {
	case negative && f.signed:
		return Int{f.greatest + 1, true}
	case negative:
		return Int{}
	}
	return Int{Abs: f.greatest}
}

// Holds reports whether n is in the range of an integer type.
func (f *Format) Holds(n Int) bool { return n.Abs <= f.Limit(n.Negative).Abs }
