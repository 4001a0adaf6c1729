package filters

import (
	"math"

	"github.com/zarr/zarr/internal/codecs/numeric/scalar"
	"github.com/zarr/zarr/internal/element"
)

// An overflow decides about element i of src, which its destination cannot hold.
type overflow func(src []byte, i int) error

// tolerate is for decoding: what NumPy wrapped on the way in may wrap back.
func tolerate([]byte, int) error { return nil }

// convert is NumPy's astype.
func convert(to *scalar.Format, dst []byte, from *scalar.Format, src []byte, lost overflow) error {
	switch {
	case to.Type == from.Type:
		copy(dst, src)
	case from.IsFloat || to.IsFloat && from.Size < 8:
		return compute(to, dst, from, src, lost, func([]float64, int) {})
	default:
		for i := range len(src) / from.Size {
			if !storeInt(to, dst, i, from.Int(src, i)) {
				if err := lost(src, i); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// compute is convert with a change to each block of numbers on the way.
func compute(to *scalar.Format, dst []byte, from *scalar.Format, src []byte, lost overflow, change func(block []float64, start int)) error {
	return from.Blocks(src, func(block []float64, start int) error {
		change(block, start)
		if to.IsFloat {
			to.SetFloats(dst, start, block)
		}
		for i, x := range block {
			if to.IsFloat {
				if math.Abs(x) <= to.Max || scalar.IsFinite(to.Nearest(x)) || !scalar.IsFinite(from.Float(src, start+i)) {
					continue
				}
			} else if storeTruncated(to, dst, start+i, x) {
				continue
			}
			if err := lost(src, start+i); err != nil {
				return err
			}
		}
		return nil
	})
}

// storeInt reports whether n was in range.
func storeInt(to *scalar.Format, dst []byte, i int, n scalar.Int) bool {
	if !to.IsFloat {
		to.SetInt(dst, i, n)
		return to.Holds(n)
	}
	pattern, ok := to.Bits.EncodeInt(n.Negative, n.Abs, element.NearestEven)
	scalar.SetWord(dst, to.Size, i, pattern)
	return ok
}

// storeTruncated reports whether x was in range. For one that is not, NumPy's result
// depends on the processor; this is that of x86-64, on every machine.
func storeTruncated(to *scalar.Format, dst []byte, i int, x float64) bool {
	n, whole := scalar.Truncate(x)
	fits := whole && to.Holds(n)
	if !fits {
		limit := uint64(1) << 63
		if to.Limit(false).Abs <= math.MaxInt32 {
			limit = 1 << 31
		}
		if !whole || n.Abs >= limit {
			n = scalar.Int{Abs: limit}
		}
	}
	to.SetInt(dst, i, n)
	return fits
}
