// Package picture turns an array's values into colours: their places on a scale,
// the range of those, and the colour maps. It draws PNG files, and the viewer
// follows the same rules.
package picture

import (
	"bytes"
	"fmt"
	"math"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
)

// Drawable reports whether values of t lie on a scale.
func Drawable(t dtype.Type) bool {
	return t.Kind() == dtype.KindComplex || element.ToFloat64(nil, t, dtype.Values{}) == nil
}

// Numbers returns the places of values on a scale: NaN for what equals a marker, and the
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
