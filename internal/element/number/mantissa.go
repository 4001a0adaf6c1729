package number

// A Mantissa rounds the floats of an IEEE format, whose bits are a T, to fewer digits.
type Mantissa[T uint16 | uint32 | uint64] struct {
	drop          uint
	low, exponent T
}

// KeepBits returns the rounding to some bits of the mantissa, which have to be fewer than f has.
func KeepBits[T uint16 | uint32 | uint64](f *Format, keep int) Mantissa[T] {
	drop := uint(f.Mantissa() - keep)
	return Mantissa[T]{drop, T(1)<<drop - 1, ^T(0) >> 1 >> f.mantissa << f.mantissa}
}

// Round rounds a finite number to the nearest, with ties to even. The result may be infinite.
func (m Mantissa[T]) Round(x T) T { return (x + x>>(m.drop&63)&1 + m.low>>1) &^ m.low }

// IsFinite reports whether x is neither NaN nor an infinity.
func (m Mantissa[T]) IsFinite(x T) bool { return x&m.exponent != m.exponent }
