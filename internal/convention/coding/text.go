package coding

import (
	"cmp"
	"math"
	"strconv"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
)

// AppendText appends what element i of src stands for, whether or not it is missing: a date
// in ISO 8601, an unpacked number, or else the element itself.
func (c Coding) AppendText(dst []byte, src dtype.Values, i int) []byte {
	if t, ok := c.Instant(src, i); ok && !number.IsTime(c.Stored) {
		return c.Clock.Calendar.Date(t).Append(dst)
	}
	if c.Packed {
		return c.AppendUnpacked(dst, c.Number(src, i).Float())
	}
	return element.AppendText(dst, c.Numbers, src, i)
}

// AppendUnpacked appends an unpacked number without the digits that are only the rounding of
// its arithmetic or of its packing: 302.02, and not 302.02000000000004 or 302.019993247.
func (c Coding) AppendUnpacked(dst []byte, x float64) []byte {
	switch {
	case x == 0 || !number.IsFinite(x) || number.Of(c.Numbers).IsFloat:
	case wasFloat32(c.Scale) || wasFloat32(c.Offset):
		x = shortest(c.withoutNoise(x), min(float32Noise*math.Abs(x), math.Abs(cmp.Or(c.Scale, x))/4))
	default:
		x = c.withoutNoise(x)
	}
	return number.Of(dtype.Float64).AppendFloat(dst, x)
}

// float32Noise is how far off a value may be, as a part of it, if its scale and its offset were rounded to float32.
const float32Noise = 2e-7

// sureDigits are those that the arithmetic of float64 gets right.
const sureDigits = 15

// withoutNoise drops the digits that are not sure, unless the steps of the packing need them.
func (c Coding) withoutNoise(x float64) float64 {
	magnitude := func(x float64) int { return int(math.Floor(math.Log10(math.Abs(x)))) }
	last := magnitude(max(math.Abs(x), math.Abs(c.Offset))) - sureDigits + 1
	switch {
	case c.Scale == 0 || last >= magnitude(c.Scale):
		return x
	case last > magnitude(x):
		return 0
	}
	return rounded(x, magnitude(x)-last+1)
}

// wasFloat32 reports whether x is a float32 that stands for a shorter decimal, as 0.009999999776482582
// does for 0.01. JSON does not keep the type of an attribute.
func wasFloat32(x float64) bool {
	if float64(float32(x)) != x {
		return false
	}
	var room [32]byte
	meant, _ := strconv.ParseFloat(string(strconv.AppendFloat(room[:0], x, 'e', -1, 32)), 64)
	return meant != x
}

// shortest returns the number with the fewest digits, but no fewer than a float32 keeps, that is within slack of x.
func shortest(x, slack float64) float64 {
	for digits := 6; digits < sureDigits; digits++ {
		if y := rounded(x, digits); math.Abs(y-x) <= slack {
			return y
		}
	}
	return x
}

// rounded returns x with a number of significant decimal digits.
func rounded(x float64, digits int) float64 {
	var room [32]byte
	x, _ = strconv.ParseFloat(string(strconv.AppendFloat(room[:0], x, 'e', digits-1, 64)), 64)
	return x
}
