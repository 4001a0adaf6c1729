package coordinate

import (
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/scan"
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

// WithTurns returns the view, in the coding of [Turned], of longitudes or their bounds with some turns
// added at each position of the first axis.
func WithTurns(v scan.View, from coding.Coding, turns []float64) scan.View {
	to := Turned(from)
	return scan.Map(v, to.Stored, func(t scan.Tile, src dtype.Values) error {
		AddTurns(to, t.Values, from, src, func(i int) float64 {
			if t.Shape == nil {
				return 0 // the fill value
			}
			return turns[t.Origin[0]+int64(i/nd.Whole(t.Shape[1:]).Len())]
		})
		return nil
	})
}

// OwnTurns returns those for [WithTurns] if the array itself holds longitudes that were asked for from
// another meridian, or their bounds. Otherwise it returns nil.
func (s *Selection) OwnTurns() []float64 {
	f, dimensions := s.finder, s.finder.node.Layout().DimensionNames
	if len(dimensions) == 0 || s.Picks[0].Dropped {
		return nil
	}
	name := dimensions[0]
	if n := f.found[name].node; n == nil || f.node.Name() != name && !f.isBoundsOf(n) {
		return nil
	}
	return s.turns[name]
}
