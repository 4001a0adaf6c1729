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
		return compute(to, dst, from, src, lost, func([]float64, int) {})
	}
	return to.Convert(dst, from, src, number.Rule{}, lost)
}

// compute is convert with a change to each block of numbers on the way.
func compute(to *number.Format, dst []byte, from *number.Format, src []byte, lost overflow, change func(block []float64, start int)) error {
	return from.Blocks(src, func(block []float64, start int) error {
		change(block, start)
		if to.IsFloat {
			to.SetFloats(dst, start, block)
		}
		isFloat, largest := to.IsFloat, to.Max // read once, since the loop is hot
		for i, x := range block {
			if isFloat {
				if math.Abs(x) <= largest || number.IsFinite(to.Nearest(x)) || !number.IsFinite(from.Float(src, start+i)) {
					continue
				}
			} else if storeTruncated(to, dst, start+i, x) {
				continue
			}
			if err := lost(start + i); err != nil {
				return err
			}
		}
		return nil
	})
}

// storeTruncated reports whether x was in range. For one that is not, NumPy's result
// depends on the processor; this is that of x86-64, on every machine.
func storeTruncated(to *number.Format, dst []byte, i int, x float64) bool {
	n, whole := number.Truncate(x)
	fits := whole && to.Holds(n)
	if !fits {
		limit := uint64(1) << 63
		if to.Limit(false).Abs <= math.MaxInt32 {
			limit = 1 << 31
		}
		if !whole || n.Abs >= limit {
			n = number.Int{Abs: limit}
		}
	}
	to.SetInt(dst, i, n)
	return fits
}
