// Package picture turns an array's values into colours: their places on a scale,
// the range of those, and the colour maps. It draws PNG files, and the viewer
// follows the same rules.
package picture

import (
	"fmt"
	"math"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/element"
)

// Drawable reports whether values of t lie on a scale.
func Drawable(t dtype.Type) bool {
	return t.Kind() == dtype.KindComplex || element.ToFloat64(nil, t, dtype.Values{}) == nil
}

// Numbers returns the places of stored values on a scale: unpacked, NaN where they are missing,
// and the magnitude of a complex number.
func Numbers(c coding.Coding, values dtype.Values) ([]float64, error) {
	t := c.Numbers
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
	if c.Packed {
		for i := range numbers {
			numbers[i] = float64(numbers[i]*c.Scale) + c.Offset // the conversion keeps the two from fusing
		}
	}
	for start, end := range c.Missing(values) {
		for i := start; i < end; i++ {
			numbers[i] = math.NaN()
		}
	}
	return numbers, nil
}
