package netcdf

import (
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention/cf"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/format/blueprint"
)

const fillAttribute = "_FillValue"

var defaultFills = map[dtype.Type]any{
	dtype.Int8: -127, dtype.Int16: -32767, dtype.Int32: -2147483647, dtype.Int64: int64(-9223372036854775806),
	dtype.Uint8: 255, dtype.Uint16: 65535, dtype.Uint32: uint32(4294967295), dtype.Uint64: uint64(18446744073709551614),
	dtype.Float32: 0x1.ep122, dtype.Float64: 0x1.ep122,
}

// defaultFill returns what netCDF puts where nothing was written, in a variable without _FillValue.
func defaultFill(t dtype.Type) dtype.Values {
	if x, ok := defaultFills[t]; ok {
		fill, _ := element.Scalar(t, x) // t holds it
		return fill
	}
	return element.Make(t, 1)
}

// markMissing gives the attribute _FillValue the form that xarray expects of Zarr, and returns
// its value, or nil. xarray opens no group in which text has that attribute, or a number has one
// that its type cannot hold. Such a one becomes missing_value, which means the same, if that is free.
func markMissing(a *foreign.Array) *dtype.Values {
	given := a.Attributes.Get(fillAttribute)
	if given == nil || a.RefusedType != "" {
		return nil
	}
	if marker, err := element.ParseFill(a.Type, given, 3, element.Order{}); err == nil && !given.IsNull() {
		spec := blueprint.Spec{Format: 3, Type: a.Type, Fill: &marker}
		cf.Convention{}.MarkFillMissing(&spec)
		if form := spec.Attributes.Get(fillAttribute); form != nil {
			a.Attributes = a.Attributes.With(fillAttribute, form)
			return &marker
		}
	}
	name := "missing_value"
	if a.Attributes.Get(name) != nil {
		name = "original" + fillAttribute
	}
	a.Attributes = a.Attributes.Without(fillAttribute).With(name, given)
	return nil
}
