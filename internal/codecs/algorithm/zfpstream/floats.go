package zfpstream

import "math"

// scale turns integers that share an exponent into the bits of floats. The integers have two bits of headroom.
//
// The rounding is libzfp's: the unit, the integer and their product are each a float of the
// stream's type. So a unit too small for that type makes zeros of the whole block.
func scale[T word](values []T, exponent int) {
	unit := twoToThe(exponent - int(bitsOf[T]()-2))
	if bitsOf[T]() == 32 {
		unit := float32(unit)
		for i, v := range values {
			values[i] = T(math.Float32bits(float32(v) * unit))
		}
		return
	}
	for i, v := range values {
		values[i] = T(math.Float64bits(float64(v) * unit))
	}
}

// twoToThe is math.Ldexp(1, n) for n up to 1023, and quick enough to call for every four values.
func twoToThe(n int) float64 {
	const lowestNormal = -1022
	if n < lowestNormal {
		return math.Float64frombits(1 << 52 >> uint(lowestNormal-n))
	}
	return math.Float64frombits(uint64(n-lowestNormal+1) << 52)
}

// toSignAndMagnitude turns integers that are ordered as floats are into the bits of those floats.
func toSignAndMagnitude[T word](values []T) {
	sign := bitsOf[T]() - 1
	for i, v := range values {
		values[i] = v ^ v>>sign&^(T(1)<<sign)
	}
}
