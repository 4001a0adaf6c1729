package cf

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"math"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/layout"
)

// fillValue is the attribute in which xarray keeps the value that means "missing" in a
// v3 array. In v2 that is the fill value.
const fillValue = "_FillValue"

// maxMarks bounds a list of marks, with each of which every element is compared.
const maxMarks = 256

// marks returns the values of _FillValue and missing_value, and a v2 fill value in one of xarray's
// arrays. They may be written as numbers of the stored type, or of the one that it is taken for.
func marks(l *layout.Layout, numbers dtype.Type) (all []dtype.Values, err error) {
	attrs := l.Node.Attributes()
	if l.Node.Format == 2 && !l.NullFill && attrs.Get(layout.V2Dimensions) != nil {
		all = append(all, l.Fill)
	}
	for _, name := range []string{fillValue, missingValue} {
		attribute := attrs.Get(name)
		items := attribute.List()
		if items == nil || l.Type.Kind() == dtype.KindComplex && parseMissing(l.Type, attribute) != nil {
			items = []jsondoc.Value{attribute}
		}
		if len(items) > maxMarks {
			return all, fault.FixedLimit("the number of values in "+name, maxMarks)
		}
		for _, item := range items {
			// A mark that the type cannot hold equals no element.
			mark := cmp.Or(parseMissing(l.Type, item), parseMissing(numbers, item))
			if name == missingValue && element.IsText(l.Type) {
				mark = parseText(l.Type, item)
			}
			if mark != nil && !slices.ContainsFunc(all, func(known dtype.Values) bool { return sameElement(l.Type, known, *mark) }) {
				all = append(all, *mark)
			}
		}
		// Any scalar that xarray is to open has its attribute, so there a fill value of zero is just the usual one.
		if name == fillValue && len(l.Shape) == 0 && l.Type.Size() > 0 {
			all = slices.DeleteFunc(all, func(mark dtype.Values) bool { return !element.IsMark(mark.Bytes) })
		}
	}
	return all, nil
}

// parseText reads a missing_value of texts, which unlike a fill value of bytes is not in base64.
func parseText(t dtype.Type, v jsondoc.Value) *dtype.Values {
	text, ok := v.Text()
	value := element.Make(t, 1)
	if !ok || element.Convert(t, value, dtype.String, dtype.Values{Strings: []string{text}}) != nil {
		return nil
	}
	return &value
}

// MarkFillMissing sets _FillValue in v3.
func (Convention) MarkFillMissing(a *blueprint.Spec) {
	if a.Format == 3 {
		markMissing(a, *a.Fill)
	}
}

func markMissing(a *blueprint.Spec, value dtype.Values) {
	if v := formatMissing(a.Type, value); v != nil {
		a.Attributes = a.Attributes.With(fillValue, v)
	}
}

// formatMissing returns the attribute, or nil for a type of which xarray reads none.
func formatMissing(t dtype.Type, value dtype.Values) jsondoc.Value {
	packed := func(t dtype.Type, b []byte) string {
		var x [1]float64
		_ = element.ToFloat64(x[:], t, dtype.Values{Bytes: b}) // t is a float
		bits := math.Float64bits(x[0])
		if math.IsNaN(x[0]) {
			bits = 0x7ff8 << 48
		}
		return base64.StdEncoding.EncodeToString(binary.LittleEndian.AppendUint64(nil, bits))
	}
	switch t.Kind() {
	case dtype.KindBool, dtype.KindInt, dtype.KindUint:
		return element.AppendJSON(nil, t, value, 0)
	case dtype.KindFloat:
		return jsondoc.Of(packed(t, value.Bytes))
	case dtype.KindComplex:
		half := t.Size() / 2
		return jsondoc.Of([]string{packed(t.Elem(), value.Bytes[:half]), packed(t.Elem(), value.Bytes[half:])})
	}
	return nil
}

// parseMissing reads the attribute as xarray writes it, where a float of any width is base64
// of a float64, or as a fill value. It returns nil if there is none, or it is no value of t.
func parseMissing(t dtype.Type, v jsondoc.Value) *dtype.Values {
	if v.IsNull() {
		return nil
	}
	if pair := v.List(); t.Kind() == dtype.KindComplex && len(pair) == 2 {
		re, im := parseMissing(t.Elem(), pair[0]), parseMissing(t.Elem(), pair[1])
		if re == nil || im == nil {
			return nil
		}
		return &dtype.Values{Bytes: slices.Concat(re.Bytes, im.Bytes)}
	}
	value, err := element.ParseFill(t, v, 3, element.Order{})
	text, _ := v.Text()
	if b, bad := base64.StdEncoding.DecodeString(text); t.Kind() == dtype.KindFloat && bad == nil && len(b) == 8 {
		value, err = element.Scalar(t, math.Float64frombits(binary.LittleEndian.Uint64(b)))
	}
	if err != nil {
		return nil
	}
	return &value
}
