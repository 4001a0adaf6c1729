package scan

import (
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/element/number"
)

// Round returns a view of floats, of two bytes or more, with some bits of each mantissa kept. The
// marks of missing values and the fill value stay as they are, and so does a value that would
// become one of the marks, or infinite.
func Round(v View, keep int, marks []dtype.Values) View {
	switch f := number.Of(v.Type()); {
	case keep >= f.Mantissa():
		return v
	case f.Size == 2:
		return round(v, number.KeepBits[uint16](f, keep), marks)
	case f.Size == 4:
		return round(v, number.KeepBits[uint32](f, keep), marks)
	default:
		return round(v, number.KeepBits[uint64](f, keep), marks)
	}
}

func round[T uint16 | uint32 | uint64](v View, m number.Mantissa[T], marks []dtype.Values) View {
	const sign = 1 // bits to shift out, since a mark of 0 is one of -0 too
	var spared []T
	for _, mark := range marks {
		if spared = append(spared, buffer.As[T](mark.Bytes)[0]); spared[len(spared)-1]<<sign == 0 {
			spared = append(spared, 0, ^(^T(0) >> sign))
		}
	}
	fill := buffer.As[T](v.Fill().Bytes)[0]
	return Map(v, v.Type(), func(t Tile, src dtype.Values) error {
		out := buffer.As[T](t.Values.Bytes)
		for i, x := range buffer.As[T](src.Bytes) {
			rounded := m.Round(x)
			if x == fill || !m.IsFinite(x) || !m.IsFinite(rounded) || slices.Contains(spared, x) || slices.Contains(spared, rounded) {
				rounded = x
			}
			out[i] = rounded
		}
		return nil
	})
}
