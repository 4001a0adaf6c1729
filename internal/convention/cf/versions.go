package cf

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/layout"
)

// Translated returns the attributes that xarray has in one version only.
func (Convention) Translated() []string { return []string{layout.V2Dimensions, fillValue} }

// Convert sees to it that xarray finds the same dimensions and missing values. An array
// without dimension names is none of xarray's, and keeps its attributes.
func (Convention) Convert(a *blueprint.Spec, from int) {
	scalar := len(a.Shape) == 0
	switch {
	case from == 2 && a.Format == 3 && (a.Dimensions != nil || scalar && a.Attributes.Get(layout.V2Dimensions).IsList()):
		a.Attributes = a.Attributes.Without(layout.V2Dimensions)
		if missing := cmp.Or(a.Fill, parseMissing(a.Type, a.Attributes.Get(fillValue))); missing != nil {
			markMissing(a, *missing)
		}
	case from == 3 && a.Format == 2 && (scalar || blueprint.Named(a.Dimensions)):
		var fill [1]float64
		if missing := parseMissing(a.Type, a.Attributes.Get(fillValue)); missing != nil {
			a.Fill = missing
			a.Attributes = a.Attributes.Without(fillValue)
		} else if isTextMark(a) {
			a.Attributes = a.Attributes.Without(missingValue)
		} else if element.ToFloat64(fill[:], a.Type, *a.Fill) != nil || !math.IsNaN(fill[0]) {
			a.Fill = nil // NaN is missing anyway, but any other fill value would hide real values
		}
	}
}

// isTextMark reports whether missing_value spells the fill value of texts, for which xarray has no _FillValue in v3.
func isTextMark(a *blueprint.Spec) bool {
	if !element.IsText(a.Type) {
		return false
	}
	mark := parseText(a.Type, a.Attributes.Get(missingValue))
	return mark != nil && sameElement(a.Type, *mark, *a.Fill)
}

// Compare settles the two spellings of dimension names and of the missing value.
func (Convention) Compare(l, other *layout.Layout, equal func(a, b dtype.Values) bool) (dimensions, settled []string) {
	// v3 has a field for the names, but a plain conversion leaves the attribute.
	var listed []string
	v := l.Node.Attributes().Get(layout.V2Dimensions)
	valid := v.IsList() && json.Unmarshal(v, &listed) == nil && len(listed) == len(l.Shape)
	if valid && (l.DimensionNames == nil || slices.Equal(l.DimensionNames, listed)) {
		dimensions = listed
		settled = append(settled, layout.V2Dimensions)
	}
	if a, b := missingBeside(l, other), missingBeside(other, l); a != nil && b != nil && equal(*a, *b) {
		settled = append(settled, fillValue)
	}
	return dimensions, settled
}

// missingBeside returns what stands for _FillValue in l when it is compared with other, or nil.
func missingBeside(l, other *layout.Layout) *dtype.Values {
	switch {
	case l.ReadError() != nil:
		return nil
	case l.Node.Format == 2 && other.Node.Format == 3 && !l.NullFill:
		return &l.Fill
	}
	return parseMissing(l.Type, l.Node.Attributes().Get(fillValue))
}
