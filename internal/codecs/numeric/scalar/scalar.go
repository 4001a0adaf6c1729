// Package scalar computes with the real numbers of a type that is known only at
// run time: exactly with integers, and in the type's own precision with floats.
package scalar

import (
	"math"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
)

// A Format reads and writes the numbers of one type in memory.
type Format struct {
	Type    dtype.Type
	Size    int
	IsFloat bool

	// For floats.
	Bits element.Float
	Max  float64

	// For integers.
	signed   bool
	above    uint // the bits of a uint64 that the type lacks
	greatest uint64
}

// Of returns the format of an integer or float type, and nil for any other.
func Of(t dtype.Type) *Format {
	f := &Format{Type: t, Size: t.Size(), above: uint(64 - t.Bits())}
	switch t.Kind() {
	case dtype.KindInt:
		f.signed, f.greatest = true, math.MaxInt64>>f.above
	case dtype.KindUint:
		f.greatest = math.MaxUint64 >> f.above
	case dtype.KindFloat:
		f.Bits, f.IsFloat = element.FloatOf(t)
		f.Max = f.Bits.Max()
	default:
		return nil
	}
	return f
}

// Text returns number i of src for a message.
func (f *Format) Text(src []byte, i int) string {
	return string(element.AppendText(nil, f.Type, element.Values{Bytes: src}, i))
}
