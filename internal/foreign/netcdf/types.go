package netcdf

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/foreign/hdf5"
)

// A form is how the elements of an HDF5 type are shown.
type form struct {
	typ    dtype.Type
	stored *hdf5.Type
	// asIs says that the file's bytes are those of typ, in the order that bigEndian gives.
	asIs, bigEndian bool
	// convert sets one element of a fixed size, as it is in memory, from the file's.
	convert func(dst, src []byte)
}

// A refusedType is the name of a type that Zarr has no form for.
type refusedType string

func (r refusedType) Error() string { return string(r) }

// unwrapArrays returns the type of the items of an array type and their shape, and any other type as it is.
func unwrapArrays(t *hdf5.Type) (_ *hdf5.Type, shape []int64) {
	for ; t.Class == hdf5.Array; t = t.Base {
		shape = append(shape, t.Shape...)
	}
	return t, shape
}

// formOf takes any type but an array. Its error is a refusedType.
func (f *file) formOf(t *hdf5.Type) (form, error) {
	switch t.Class {
	case hdf5.Integer, hdf5.Bitfield, hdf5.Enum, hdf5.Float, hdf5.Complex:
		typ, err := f.numberType(t)
		return ordered(typ, t, t.BigEndian), err
	case hdf5.Opaque:
		// h5py stores NumPy's times so.
		if code, ok := strings.CutPrefix(t.Tag, "NUMPY:"); ok {
			if typ, err := dtype.Parse(code); err == nil && typ.Size() == t.Size {
				return ordered(typ, t, strings.HasPrefix(code, ">")), nil
			}
		}
		typ, err := dtype.Raw(t.Size)
		return ordered(typ, t, false), refuse(t, err)
	case hdf5.String:
		typ, err := dtype.FixedBytes(t.Size)
		asIs := t.Padding == hdf5.NullPadded || t.Padding == hdf5.NullTerminated && t.Size == 1
		return form{typ: typ, stored: t, asIs: asIs, convert: func(dst, src []byte) { clear(dst[copy(dst, unpadded(t, src)):]) }}, refuse(t, err)
	case hdf5.VarString:
		return form{typ: dtype.String, stored: t}, nil
	case hdf5.Compound:
		return f.compoundForm(t)
	}
	return form{}, refusedType("HDF5 " + t.Class.String())
}

func refuse(t *hdf5.Type, why error) error {
	if why == nil {
		return nil
	}
	return refusedType(fmt.Sprintf("HDF5 %s (%v)", t.Class, why))
}

// ordered returns the form of a type that differs from typ in its byte order at most.
func ordered(typ dtype.Type, t *hdf5.Type, bigEndian bool) form {
	var order element.Order
	if bigEndian {
		order = element.BigEndian(typ)
	}
	return form{typ: typ, stored: t, asIs: true, bigEndian: !order.IsLittle(), convert: order.Swap}
}

func (f *file) numberType(t *hdf5.Type) (dtype.Type, error) {
	family := "uint"
	switch {
	case !t.Standard:
		return dtype.Type{}, refusedType(fmt.Sprintf("HDF5 %s of %d bytes in a layout of its own", t.Class, t.Size))
	case t.Class == hdf5.Enum && isBool(t) && !f.netCDF():
		return dtype.Bool, nil
	case t.Class == hdf5.Float:
		family = "float"
	case t.Class == hdf5.Complex && t.Size == 4:
		return dtype.Parse("complex_float16")
	case t.Class == hdf5.Complex:
		family = "complex"
	case t.Signed && t.Class != hdf5.Bitfield:
		family = "int"
	}
	typ, err := dtype.Parse(fmt.Sprint(family, 8*t.Size))
	return typ, refuse(t, err)
}

// isBool reports whether an enum is the one that h5py writes for NumPy's bool.
func isBool(t *hdf5.Type) bool {
	has := func(name, value string) bool {
		return slices.ContainsFunc(t.Members, func(m hdf5.Member) bool { return m.Name == name && string(m.Value) == value })
	}
	return len(t.Members) == 2 && has("FALSE", "\x00") && has("TRUE", "\x01")
}

// unpadded returns the text of a string of a fixed length.
func unpadded(t *hdf5.Type, src []byte) []byte {
	switch t.Padding {
	case hdf5.SpacePadded:
		return bytes.TrimRight(src, " ")
	case hdf5.NullTerminated:
		src, _, _ = bytes.Cut(src, []byte{0})
	}
	return bytes.TrimRight(src, "\x00")
}

// compoundForm packs the fields in their order, and makes them little-endian, which is all that other readers take.
func (f *file) compoundForm(t *hdf5.Type) (form, error) {
	if typ, ok := complexType(t); ok && !f.netCDF() {
		return ordered(typ, t, t.Fields[0].Type.BigEndian), nil
	}
	fields, parts := make([]dtype.Field, len(t.Fields)), make([]form, len(t.Fields))
	for i, field := range t.Fields {
		item, shape := unwrapArrays(field.Type)
		if last := len(shape) - 1; f.netCDF() && item.Class == hdf5.String && item.Size == 1 && last >= 0 {
			item, shape = &hdf5.Type{Class: hdf5.String, Size: int(shape[last]), Padding: hdf5.NullPadded}, shape[:last]
		}
		var err error
		if parts[i], err = f.formOf(item); err != nil || parts[i].typ.Size() == 0 {
			return form{}, refusedType(fmt.Sprintf("HDF5 compound that holds an %v", cmp.Or(err, error(refusedType("HDF5 "+item.Class.String())))))
		}
		fields[i] = dtype.Field{Name: validText([]byte(field.Name)), Type: parts[i].typ}
		for _, length := range shape {
			fields[i].Shape = append(fields[i].Shape, int(length))
		}
	}
	typ, err := dtype.Struct(fields...)
	if err != nil {
		return form{}, refuse(t, err)
	}
	if typ.Size() > t.Size {
		return form{}, refusedType("HDF5 compound whose fields overlap")
	}
	fields = typ.Fields()
	asIs := typ.Size() == t.Size
	for i, part := range parts {
		asIs = asIs && part.asIs && !part.bigEndian && fields[i].Offset == t.Fields[i].Offset
	}
	return form{typ: typ, stored: t, asIs: asIs, convert: func(dst, src []byte) {
		for i, part := range parts {
			part.convertAll(dst[fields[i].Offset:], src[t.Fields[i].Offset:], fields[i].Len())
		}
	}}, nil
}

// complexType recognizes the compound that h5py writes for a complex number.
func complexType(t *hdf5.Type) (dtype.Type, bool) {
	if len(t.Fields) != 2 || t.Size != 8 && t.Size != 16 {
		return dtype.Type{}, false
	}
	for i, name := range []string{"r", "i"} {
		field := t.Fields[i]
		if field.Name != name || field.Offset != i*t.Size/2 || field.Type.Class != hdf5.Float || !field.Type.Standard ||
			field.Type.Size != t.Size/2 || field.Type.BigEndian != t.Fields[0].Type.BigEndian {
			return dtype.Type{}, false
		}
	}
	if t.Size == 8 {
		return dtype.Complex64, true
	}
	return dtype.Complex128, true
}

func (m form) convertAll(dst, src []byte, n int) {
	to, from := m.typ.Size(), m.stored.Size
	for i := range n {
		m.convert(dst[i*to:][:to], src[i*from:][:from])
	}
}

// convertInPlace returns the elements in data as they are in memory, and overwrites data with them.
func (m form) convertInPlace(data []byte) []byte {
	to, from := m.typ.Size(), m.stored.Size
	n, one := len(data)/from, make([]byte, to)
	for i := range n {
		m.convert(one, data[i*from:][:from])
		copy(data[i*to:], one)
	}
	return data[:n*to]
}
