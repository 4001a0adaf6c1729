package scalar

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// An Int is any signed or unsigned 64-bit integer. Zero is never negative.
type Int struct {
	Abs      uint64
	Negative bool
}

func signed(abs uint64, negative bool) Int { return Int{abs, negative && abs != 0} }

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
func (f *Format) Int(src []byte, i int) Int {
	word, above := Word(src, f.Size, i), f.above&63
	if n := int64(word<<above) >> above; f.signed && n < 0 {
		return Int{-uint64(n), true}
	}
	return Int{Abs: word << above >> above}
}

// SetInt stores the lowest bits of n, in two's complement, as number i of dst.
func (f *Format) SetInt(dst []byte, i int, n Int) {
	word, above := n.Abs, f.above&63
	if n.Negative {
		word = -word
	}
	if f.signed {
		word = uint64(int64(word<<above) >> above)
	} else {
		word = word << above >> above
	}
	SetWord(dst, f.Size, i, word)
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

// Word returns the bits of number i of src, where each has size bytes.
func Word(src []byte, size, i int) uint64 {
	switch size {
	case 1:
		return uint64(src[i])
	case 2:
		return uint64(binary.LittleEndian.Uint16(src[2*i:]))
	case 4:
		return uint64(binary.LittleEndian.Uint32(src[4*i:]))
	}
	return binary.LittleEndian.Uint64(src[8*i:])
}

// SetWord sets the bits that Word returns.
func SetWord(dst []byte, size, i int, word uint64) {
	switch size {
	case 1:
		dst[i] = byte(word)
	case 2:
		binary.LittleEndian.PutUint16(dst[2*i:], uint16(word))
	case 4:
		binary.LittleEndian.PutUint32(dst[4*i:], uint32(word))
	default:
		binary.LittleEndian.PutUint64(dst[8*i:], word)
	}
}
