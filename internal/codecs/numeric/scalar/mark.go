package scalar

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
)

// IsMark reports whether a fill value is one that was chosen, as to mark what is missing.
// Readers compare with it, so it must not be rounded. Zero is every array's default, and
// is rounded like any other number.
func IsMark(fill []byte) bool {
	return slices.ContainsFunc(fill, func(b byte) bool { return b != 0 })
}

// Same reports whether two elements of t are equal, taking one NaN for another.
func Same(t dtype.Type, a, b []byte) bool {
	if t.Kind() == dtype.KindComplex {
		half := len(a) / 2
		return Same(t.Elem(), a[:half], b[:half]) && Same(t.Elem(), a[half:], b[half:])
	}
	if f := Of(t); f != nil && f.IsFloat {
		x, y := f.Float(a, 0), f.Float(b, 0)
		return x == y || math.IsNaN(x) && math.IsNaN(y)
	}
	return bytes.Equal(a, b)
}

// A LostMark is a fill value that a codec would give back as another value. The zero
// LostMark stands for one that it keeps.
type LostMark struct {
	fill []byte
	err  error
}

// MarkLost compares a fill value of type t with what encoding and decoding make of it.
func MarkLost(t dtype.Type, fill, back []byte) LostMark {
	if !IsMark(fill) || Same(t, fill, back) {
		return LostMark{}
	}
	text := func(b []byte) []byte { return element.AppendJSON(nil, t, element.Values{Bytes: b}, 0) }
	return LostMark{fill, fmt.Errorf("the fill value %.80s, which unwritten elements hold too, would read back as %.80s", text(fill), text(back))}
}

// Check fails if the fill value is among the elements of src.
func (m LostMark) Check(src []byte) error {
	for size := len(m.fill); size > 0 && len(src) >= size; src = src[size:] {
		if src[size-1] == m.fill[size-1] && bytes.Equal(src[:size], m.fill) {
			return m.err
		}
	}
	return nil
}
