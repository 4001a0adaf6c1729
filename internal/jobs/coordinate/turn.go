package coordinate

import (
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/element/number"
)

// Turned returns a coding that holds longitudes from any meridian.
func Turned(from coding.Coding) coding.Coding {
	if !from.Packed && slices.Contains([]dtype.Type{dtype.Int16, dtype.Int32, dtype.Int64, dtype.Float32, dtype.Float64}, from.Numbers) {
		return from
	}
	to := coding.Plain(dtype.Float64)
	to.Units = from.Units
	return to
}

// AddTurns sets dst, whose coding is from [Turned], to the longitudes of src with some turns added to each.
func AddTurns(to coding.Coding, dst dtype.Values, from coding.Coding, src dtype.Values, turns func(i int) float64) {
	f := number.Of(to.Numbers)
	for i := range len(src.Bytes) / from.Stored.Size() {
		if from.IsMissing(src, i) {
			copy(dst.Bytes[i*f.Size:], to.MissingElement())
			continue
		}
		f.Store(dst.Bytes, i, number.FloatValue(from.Number(src, i).Float()+turns(i)*Turn), number.Rule{Clamp: true})
	}
}
