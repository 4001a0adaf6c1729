package netcdf

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/foreign/hdf5"
	"github.com/zarr/zarr/internal/nd"
)

var (
	// scaleAttributes tie datasets and scales together, which the dimension names then say.
	scaleAttributes = []string{"DIMENSION_LIST", "REFERENCE_LIST"}
	// netCDFAttributes are netCDF's own, and so mark a file as its work.
	netCDFAttributes = []string{"_NCProperties", "_nc3_strict", "_Netcdf4Dimid", "_Netcdf4Coordinates"}
	// reservedAttributes are the others that netCDF does not show.
	reservedAttributes = []string{"CLASS", "NAME", "_ARRAY_DIMENSIONS"}
)

func (f *file) hides(attribute string) bool {
	return slices.Contains(scaleAttributes, attribute) ||
		f.netCDF() && (slices.Contains(netCDFAttributes, attribute) || slices.Contains(reservedAttributes, attribute))
}

// attributes returns those that are shown. One that JSON has no form for holds a text that says so.
func (f *file) attributes(ctx context.Context, list []hdf5.Attribute) (shown jsondoc.Object, _ error) {
	for i, a := range list {
		if f.hides(a.Name) {
			continue
		}
		value, err := f.attribute(ctx, a)
		if isOwnFault(err) || errors.As(err, new(refusedType)) {
			value = jsondoc.Of(validText(fmt.Appendf(nil, "(not read: %v)", err)))
		} else if err != nil {
			return nil, err
		}
		if err := f.describe(len(a.Name) + len(value)); err != nil {
			return nil, err
		}
		if a.Name == "" {
			a.Name = fmt.Sprintf("(attribute %d)", i)
		}
		shown = append(shown, jsondoc.Member{Name: validText([]byte(a.Name)), Value: value})
	}
	return shown, nil
}

func (f *file) attribute(ctx context.Context, a hdf5.Attribute) (jsondoc.Value, error) {
	switch {
	case a.Err != nil:
		return nil, a.Err
	case f.netCDF() && a.Type.Class == hdf5.String && len(a.Space.Shape) == 0:
		return charText(a.Data), nil
	case a.Space.Null && !f.netCDF():
		return jsondoc.Value("null"), nil
	}
	item, inner := unwrapArrays(a.Type)
	m, err := f.formOf(item)
	if err != nil {
		return nil, err
	}
	values, err := f.values(ctx, m, a.Data)
	if err != nil {
		return nil, err
	}
	shape := slices.Concat(a.Space.Shape, inner)
	// Without elements, the other lengths could ask for any number of empty lists.
	if f.netCDF() && len(shape) <= 1 || nd.Whole(shape).Empty() {
		shape = flatShape(int64(element.Len(m.typ, values)))
	}
	return nested(shape, func(dst []byte, i int) []byte { return appendValue(dst, m.typ, values, i) }), nil
}

// values returns elements of the file as they are in memory.
func (f *file) values(ctx context.Context, m form, data []byte) (dtype.Values, error) {
	n := len(data) / m.stored.Size
	values := element.Make(m.typ, n)
	switch {
	case m.typ != dtype.String:
		m.convertAll(values.Bytes, data, n)
	case m.stored.Class == hdf5.String:
		for i := range n {
			values.Strings[i] = string(unpadded(m.stored, data[i*m.stored.Size:][:m.stored.Size]))
		}
	default:
		defer f.read()()
		texts, err := f.Variable(ctx, m.stored, data)
		if err != nil {
			return values, err
		}
		for i, text := range texts {
			values.Strings[i] = string(text)
		}
	}
	return values, nil
}

// find returns the attribute of a name, if it has been read.
func find(list []hdf5.Attribute, name string) (hdf5.Attribute, bool) {
	if i := slices.IndexFunc(list, func(a hdf5.Attribute) bool { return a.Name == name && a.Err == nil }); i >= 0 {
		return list[i], true
	}
	return hdf5.Attribute{}, false
}

// decode returns the items of the attribute of a name, or nil if it is absent or of another type.
func decode[T any](ctx context.Context, f *file, list []hdf5.Attribute, name string) ([]T, error) {
	a, ok := find(list, name)
	if !ok {
		return nil, nil
	}
	value, err := f.attribute(ctx, a)
	if err != nil && !errors.As(err, new(refusedType)) {
		return nil, unlessOwnFault(err)
	}
	if !value.IsList() {
		value = jsondoc.ListOf(value)
	}
	var items []T
	if err != nil || value.Decode(&items) != nil {
		return nil, nil //nolint:nilerr // the name may be in use for something else
	}
	return items, nil
}
