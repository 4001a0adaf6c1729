package convention

import (
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/multiscale"
)

// SpacingKey is our own attribute of an image that lacks an axis whose spacing is known, as one
// slice of a stack does. OME-Zarr has no place for that, and a join needs it.
const SpacingKey = "gozarr_spacing"

// WithSpacing returns the attributes of an image that lacks an axis, with the spacing along that.
func WithSpacing(attrs jsondoc.Object, axis string, s multiscale.Step) jsondoc.Object {
	return attrs.With(SpacingKey, attrs.Get(SpacingKey).Object().With(axis, jsondoc.Of(s)).Value())
}

// TakeSpacing returns the spacing along an axis that an image lacks, which is 1 if none is known, and its attributes without that.
func TakeSpacing(attrs jsondoc.Object, axis string) (multiscale.Step, jsondoc.Object) {
	all := attrs.Get(SpacingKey).Object()
	var s multiscale.Step
	if all.Get(axis).Decode(&s) != nil || !(s.Scale > 0 && s.Scale <= 1e100) {
		return multiscale.Step{Scale: 1}, attrs
	}
	if attrs = attrs.With(SpacingKey, all.Without(axis).Value()); len(all) == 1 {
		attrs = attrs.Without(SpacingKey)
	}
	return s, attrs
}
