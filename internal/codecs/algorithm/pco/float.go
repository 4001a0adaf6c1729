package pco

import "math"

// A floatFormat describes the bits of a type of float.
type floatFormat struct {
	fraction       uint // how many bits it has
	sign, infinity uint64
}

func floatOf(t Type) floatFormat {
	f := floatFormat{fraction: 52, sign: 1 << (t.bits() - 1)}
	switch t {
	case Float16:
		f.fraction = 10
	case Float32:
		f.fraction = 23
	}
	f.infinity = f.sign - 1<<f.fraction
	return f
}

// multiply sets the latents of n floats, each of which is some floats away from a multiple
// of base. Nothing is added to a product as a float, so no platform can fuse the two.
func multiply[L latent](dst, multiples, distances *[batchSize]L, n int, t Type, base uint64) {
	base = orderOf(t).number(base)
	switch whole := n == batchSize && vectorized; {
	case t == Float64 && whole:
		multiply64(as[uint64](dst), as[uint64](multiples), as[uint64](distances), base)
		return
	case t == Float32 && whole:
		multiply32(as[uint32](dst), as[uint32](multiples), as[uint32](distances), uint32(base))
		return
	}
	f, top := floatOf(t), (t.bits()-1)%64
	low := f.sign - 1
	base32, base64 := math.Float32frombits(uint32(base)), math.Float64frombits(base)
	native := uint64(2) << f.fraction // the processor multiplies the counts below this
	if t == Float16 {
		native = 0
	}
	for i, l := range multiples[:n] {
		// The count is from the middle of the range, downwards for negative multiples.
		negative := uint64(l)>>top&1 - 1
		count, sign := (uint64(l)^negative)&low, negative&^low
		var product uint64
		switch {
		case count >= native:
			product = f.times(f.whole(count)^sign&f.sign, base)
		case isWide[L]():
			product = math.Float64bits(float64(int64(count))*base64) ^ sign
		default:
			product = uint64(math.Float32bits(float32(int32(count))*base32)) ^ sign
		}
		// The product's latent and the distance are both moved by half the range, which cancels.
		dst[i] = L(product^low&-(product>>top&1)) + distances[i]
	}
}

// whole returns the bits of the count-th whole float. Once all floats are whole, the count
// goes through their bits, and so reaches infinity and NaN.
func (f floatFormat) whole(count uint64) uint64 {
	exact := min(count, 2<<f.fraction)
	return f.bits(float64(exact)) + count - exact
}

// times multiplies any float by one that is finite and not zero.
func (f floatFormat) times(x, y uint64) uint64 {
	sign, low := (x^y)&f.sign, f.sign-1
	switch {
	case x&low > f.infinity:
		// The encoder's processor kept the NaN and made it quiet. WebAssembly need not.
		return x | 1<<(f.fraction-1)
	case x&low == f.infinity:
		return sign | f.infinity
	}
	// The product of two smaller floats is exact in a float64, so it is rounded only once.
	return sign | f.bits(f.value(x&low)*f.value(y&low))
}

// A float16 is converted by scaling it by the difference of the biases, which lines its
// bits up with those of a float32, even where it is subnormal.
const (
	halfScale = 0x1p112
	halfShift = 23 - 10
)

// value returns a finite, positive float.
func (f floatFormat) value(bits uint64) float64 {
	switch f.fraction {
	case 10:
		return float64(math.Float32frombits(uint32(bits)<<halfShift)) * halfScale
	case 23:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// bits rounds a positive number to the nearest float, and to the even one of two. For a
// float16, the number has to be exact in a float32.
func (f floatFormat) bits(v float64) uint64 {
	switch {
	case f.fraction == 52:
		return math.Float64bits(v)
	case f.fraction == 23 && v >= 0x1p128-0x1p103:
		return f.infinity // Go leaves open what a conversion makes of it
	case f.fraction == 23:
		return uint64(math.Float32bits(float32(v)))
	case v < 0x1p-14:
		return uint64(math.RoundToEven(v * 0x1p24))
	}
	b := uint64(math.Float32bits(float32(v / halfScale)))
	return min((b+1<<(halfShift-1)-1+b>>halfShift&1)>>halfShift, f.infinity)
}
