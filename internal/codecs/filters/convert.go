package filters

import (
	"math"

	"github.com/zarr/zarr/internal/element/number"
)

// An overflow decides about element i of the source, which its destination cannot hold.
type overflow func(i int) error

// tolerate is for decoding: what NumPy wrapped on the way in may wrap back.
func tolerate(int) error { return nil }

// convert is NumPy's astype.
func convert(to *number.Format, dst []byte, from *number.Format, src []byte, lost overflow) error {
	switch {
	case to.Type == from.Type:
		copy(dst, src)
		return nil
	case from.IsFloat || to.IsFloat && from.Size < 8:
		return compute(number.Conversion{From: from, To: to}, dst, src, lost)
	}
	return to.Convert(dst, from, src, number.Rule{}, lost)
}

// compute runs a conversion that ends as NumPy's astype does, which truncates.
func compute(c number.Conversion, dst, src []byte, lost overflow) error {
	if !c.Whole {
		c.Rounding = number.TowardsZero
	}
	return c.Run(dst, src, func(i int, x float64) error {
		if !c.To.IsFloat {
			c.To.SetInt(dst, i, wrapped(c.To, x))
		}
		return lost(i)
	})
}

// wrapped returns the integer whose lowest bits NumPy stores for a number that is out of
// range. That depends on the processor; this is the result of x86-64, on every machine.
func wrapped(to *number.Format, x float64) number.Int {
	limit := uint64(1) << 63
	if to.Limit(false).Abs <= math.MaxInt32 {
		limit = 1 << 31
	}
	if n, whole := number.Truncate(x); whole && n.Abs < limit {
		return n
	}
	return number.Int{Abs: limit}
}
