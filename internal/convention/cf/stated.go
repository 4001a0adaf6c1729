package cf

import (
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/meta"
)

// Missing returns the attributes _FillValue and missing_value of a v3 array, both for one value.
func Missing(t dtype.Type, mark dtype.Values) jsondoc.Object {
	a := blueprint.Spec{Type: t}
	markMissing(&a, mark)
	if t.Kind() == dtype.KindFloat {
		// xarray compares the two as float64, and takes NaN for missing in any case.
		var x [1]float64
		_ = element.ToFloat64(x[:], t, mark) // t is a float
		if number.IsFinite(x[0]) {
			return a.Attributes.With(missingValue, jsondoc.Of(x[0]))
		}
		return a.Attributes
	}
	return a.Attributes.With(missingValue, element.AppendJSON(nil, t, mark, 0))
}

// HasMissingValue reports whether an array has the mark that no program writes unasked, as xarray does _FillValue.
func HasMissingValue(n *meta.Node) bool { return n.Attributes().Get(missingValue) != nil }
