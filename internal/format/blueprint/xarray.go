package blueprint

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/layout"
)

// MissingValue is the attribute in which xarray keeps the value that means "missing" in a
// v3 array. In v2 that is the fill value.
const MissingValue = "_FillValue"

// Convert changes the version of an array from [Of], so that xarray sees the same
// dimensions and missing values. That can change the fill value, but only towards v2.
// An array without dimension names is none of xarray's, and keeps its attributes.
func (a *Spec) Convert(format int) {
	from := a.Format
	a.Format = format
	switch {
	case from == 2 && format == 3:
		a.toV3()
	case from == 3 && format == 2:
		a.toV2()
	}
}

func (a *Spec) toV3() {
	missing := a.Fill
	if names := a.Attributes.Get(layout.V2Dimensions); a.Dimensions == nil && (len(a.Shape) > 0 || !names.IsList()) {
		return
	}
	a.Attributes = a.Attributes.Without(layout.V2Dimensions)
	if missing == nil {
		missing = ParseMissing(a.Type, a.Attributes.Get(MissingValue))
	}
	if missing != nil {
		a.MarkMissing(*missing)
	}
}

// MarkMissing tells xarray which value of a v3 array means "missing".
func (a *Spec) MarkMissing(value dtype.Values) {
	if v := formatMissing(a.Type, value); v != nil {
		a.Attributes = a.Attributes.With(MissingValue, v)
	}
}

func (a *Spec) toV2() {
	if len(a.Shape) > 0 && !slices.ContainsFunc(a.Dimensions, func(name string) bool { return name != "" }) {
		return
	}
	if missing := ParseMissing(a.Type, a.Attributes.Get(MissingValue)); missing != nil {
		a.Fill = missing
		a.Attributes = a.Attributes.Without(MissingValue)
		return
	}
	// NaN is missing anyway. Any other fill value would hide real values.
	var fill [1]float64
	if err := element.ToFloat64(fill[:], a.Type, *a.Fill); err != nil || !math.IsNaN(fill[0]) {
		a.Fill = nil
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

// ParseMissing reads the attribute as xarray writes it, or as a fill value. It returns
// nil if there is none, or it is no value of t.
func ParseMissing(t dtype.Type, v jsondoc.Value) *dtype.Values {
	if v.IsNull() {
		return nil
	}
	if pair := v.List(); t.Kind() == dtype.KindComplex && len(pair) == 2 {
		re, im := ParseMissing(t.Elem(), pair[0]), ParseMissing(t.Elem(), pair[1])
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
