package coding

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/nd"
)

// notATime is the bits of NaT.
const notATime = 1 << 63

// hasNaT is true of the types of times, and of counts of time in int64, where xarray writes NaT without a mark.
func (c Coding) hasNaT() bool {
	return c.Clock != nil && c.Numbers == dtype.Int64 || number.IsTime(c.Stored)
}

// nan returns the bytes of NaN, or nil for a type that has none.
func nan(t dtype.Type) []byte {
	f := number.Of(number.Part(t))
	if f == nil || !f.IsFloat {
		return nil
	}
	pattern, ok := f.NaN()
	if !ok {
		return nil
	}
	b := make([]byte, t.Size())
	for i := range len(b) / f.Size {
		number.SetWord(b, f.Size, i, pattern)
	}
	return b
}

// MissingElement returns the bytes that a missing number is written as, or nil if there are none.
func (c Coding) MissingElement() []byte {
	switch {
	case len(c.Marks) > 0:
		return c.Marks[0].Bytes
	case c.hasNaT():
		b := make([]byte, 8)
		number.SetWord(b, 8, 0, notATime)
		return b
	}
	return nan(c.Stored)
}

// IsMarked reports whether element i of src is one of the marks.
func (c Coding) IsMarked(src dtype.Values, i int) bool {
	return slices.ContainsFunc(c.Marks, func(mark dtype.Values) bool {
		if c.Stored.Size() == 0 {
			return mark.Strings[0] == src.Strings[i]
		}
		return element.Same(c.Stored, mark.Bytes, element.At(c.Stored, src, i))
	})
}

// IsMissing reports whether element i of src is marked, NaN or NaT.
func (c Coding) IsMissing(src dtype.Values, i int) bool {
	switch {
	case c.Stored.Kind() == dtype.KindFloat && math.IsNaN(number.Of(c.Stored).Float(src.Bytes, i)):
		return true
	case c.hasNaT() && number.Word(src.Bytes, 8, i) == notATime:
		return true
	case c.Stored.Kind() == dtype.KindComplex:
		re, im := number.Of(c.Stored.Elem()).LoadComplex(element.At(c.Stored, src, i))
		if math.IsNaN(re.Float()) && math.IsNaN(im.Float()) {
			return true
		}
	}
	return c.IsMarked(src, i)
}

// Missing yields, in order, the start and the end of runs that hold all elements for which IsMissing is true.
func (c Coding) Missing(src dtype.Values) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		if f := number.Of(c.Stored); f != nil {
			c.missingNumbers(f, src, yield)
		} else if len(c.Marks) > 0 || c.Stored.Kind() == dtype.KindComplex {
			for i := range element.Len(c.Stored, src) {
				if c.IsMissing(src, i) && !yield(i, i+1) {
					return
				}
			}
		}
	}
}

// missingNumbers finds the bits that may be missing, eight bytes at a time, and then asks about each run of them.
func (c Coding) missingNumbers(f *number.Format, src dtype.Values, yield func(start, end int) bool) {
	var patterns []number.Pattern
	for _, mark := range c.Marks {
		patterns = append(patterns, f.Like(mark.Bytes, 0))
	}
	if b := nan(c.Stored); b != nil {
		patterns = append(patterns, f.Like(b, 0))
	} else if c.hasNaT() {
		patterns = append(patterns, number.Pattern{Mask: math.MaxUint64, Bits: notATime})
	}
	if patterns == nil {
		return
	}
	var last uint64 // the bits of the run before, which most runs repeat
	var asked, missing bool
	for start, end := range number.Runs(src.Bytes, f.Size, patterns) {
		if word := number.Word(src.Bytes, f.Size, start); !asked || word != last {
			last, asked, missing = word, true, c.IsMissing(src, start)
		}
		if missing && !yield(start, end) {
			return
		}
	}
}

// convert sets the elements of dst to missing where those of src are, and leaves the others to present.
// That is called once, and sees another element in the place of each that is missing: a call for each
// run between them would take far longer where they are scattered.
func (c Coding) convert(dst dtype.Values, to dtype.Type, src dtype.Values, missing []byte, present func(dst, src []byte) error) error {
	count := element.Len(c.Stored, src)
	leading, complete := 0, true // leading counts the missing elements before the first that is not
	for start, end := range c.Missing(src) {
		if complete = false; start > leading {
			break
		}
		leading = end
	}
	if complete {
		return present(dst.Bytes, src.Bytes)
	} else if missing == nil {
		return fmt.Errorf("a value is missing, and there is no mark for that in %s", to)
	}
	if leading < count {
		patched, release := element.Scratch(c.Stored, count)
		defer release()
		copy(patched.Bytes, src.Bytes)
		c.fillMissing(patched, c.Stored, src, element.Slice(c.Stored, src, leading, leading+1))
		if err := present(dst.Bytes, patched.Bytes); err != nil {
			return err
		}
	}
	c.fillMissing(dst, to, src, dtype.Values{Bytes: missing})
	return nil
}

// fillMissing sets the elements of dst, which are of type t, to one value where those of src are missing.
func (c Coding) fillMissing(dst dtype.Values, t dtype.Type, src, value dtype.Values) {
	for start, end := range c.Missing(src) {
		nd.Fill(element.Slice(t, dst, start, end), value)
	}
}
