// Package picture turns an array's values into colours: which of them are missing,
// what range the rest have, and the colour maps. It draws PNG files, and the viewer
// follows the same rules.
package picture

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/layout"
)

// Drawable reports whether values of t lie on a scale.
func Drawable(t dtype.Type) bool {
	return t.Kind() == dtype.KindComplex || element.ToFloat64(nil, t, dtype.Values{}) == nil
}

// Markers returns the elements that stand for a missing value, beside NaN and NaT. As
// in xarray, they are a v2 fill value and the attributes _FillValue and missing_value.
func Markers(l *layout.Layout) []dtype.Values {
	var markers []dtype.Values
	if l.Node.Format == 2 && !l.NullFill {
		markers = append(markers, l.Fill)
	}
	for _, name := range []string{"_FillValue", "missing_value"} {
		attribute := l.Node.Attributes().Get(name)
		items := attribute.List()
		if items == nil && !attribute.IsNull() {
			items = []jsondoc.Value{attribute}
		}
		for _, item := range items {
			// A marker that the type cannot hold equals no element.
			if marker, err := parseMarker(l.Type, item); err == nil {
				markers = append(markers, marker)
			}
		}
	}
	return markers
}

func parseMarker(t dtype.Type, v jsondoc.Value) (dtype.Values, error) {
	// xarray writes a float of any width as base64 of a float64.
	text, _ := v.Text()
	if raw, err := base64.StdEncoding.DecodeString(text); err == nil && len(raw) == 8 && t.Kind() == dtype.KindFloat {
		return element.Scalar(t, math.Float64frombits(binary.LittleEndian.Uint64(raw)))
	}
	return element.ParseFill(t, v, 3, element.Order{})
}

// Numbers returns the places of values on a scale: NaN for what is missing, and the
// magnitude of a complex number.
func Numbers(t dtype.Type, values dtype.Values, markers []dtype.Values) ([]float64, error) {
	numbers := make([]float64, element.Len(t, values))
	if t.Kind() == dtype.KindComplex {
		parts := make([]float64, 2*len(numbers))
		if err := element.ToFloat64(parts, t.Elem(), values); err != nil {
			return nil, err
		}
		for i := range numbers {
			numbers[i] = math.Hypot(parts[2*i], parts[2*i+1])
		}
	} else if err := element.ToFloat64(numbers, t, values); err != nil {
		return nil, fmt.Errorf("values of %s cannot be drawn", t)
	}
	size := t.Size()
	for _, marker := range markers {
		place, err := Numbers(t, marker, nil)
		if err != nil {
			return nil, err
		}
		for i, x := range numbers {
			// Two large integers can share a float64, so their bytes decide.
			if x == place[0] && (x == 0 || bytes.Equal(values.Bytes[i*size:][:size], marker.Bytes)) {
				numbers[i] = math.NaN()
			}
		}
	}
	return numbers, nil
}
