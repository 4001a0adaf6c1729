package element

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/zarr/zarr/internal/element/number"
)

// IsMark reports whether a fill value is one that was chosen, as to mark what is missing.
// Readers compare with it, so it must not be rounded. Zero is every array's default, and
// is rounded like any other number.
func IsMark(fill []byte) bool {
	return slices.ContainsFunc(fill, func(b byte) bool { return b != 0 })
}

// Same reports whether two elements of t are equal, taking one NaN for another.
func Same(t Type, a, b []byte) bool {
	part := number.Of(number.Part(t))
	if part == nil || !part.IsFloat {
		return bytes.Equal(a, b)
	}
	reA, imA := part.LoadComplex(a)
	reB, imB := part.LoadComplex(b)
	return reA.Equal(reB) && imA.Equal(imB)
}

// A LostMark is a fill value that a codec would give back as another value. The zero
// LostMark stands for one that it keeps.
type LostMark struct {
	fill []byte
	err  error
}

// MarkLost compares a fill value of type t with what encoding and decoding make of it.
func MarkLost(t Type, fill, back []byte) LostMark {
	if !IsMark(fill) || Same(t, fill, back) {
		return LostMark{}
	}
	return LostMark{fill, fmt.Errorf("the fill value %.80s, which unwritten elements hold too, would read back as %.80s", appendJSON(nil, t, fill), appendJSON(nil, t, back))}
}

// Check fails if the fill value is among the elements of src.
func (m LostMark) Check(src []byte) error {
	size := len(m.fill)
	if size == 0 {
		return nil
	}
	// The longest word that divides an element finds those worth comparing.
	word := min(size&-size, 8)
	words := size / word
	for from, to := range number.Runs(src, word, []number.Pattern{{Mask: math.MaxUint64, Bits: number.Word(m.fill, word, 0)}}) {
		for i := (from + words - 1) / words; i*words < to; i++ {
			if bytes.HasPrefix(src[i*size:], m.fill) {
				return m.err
			}
		}
	}
	return nil
}
