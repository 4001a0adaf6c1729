// Package coding says how stored numbers stand for values: packed, marked as missing, or
// counted from a date. It turns them into those values, and into the numbers of another coding.
// Which attributes say so is left to the conventions.
package coding

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention/calendar"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/nd"
)

// A Coding is that of one array.
type Coding struct {
	Stored dtype.Type
	// Numbers is what the stored bytes are taken for: Stored, or its twin with or without a sign.
	Numbers dtype.Type
	// A packed number stands for number*Scale + Offset.
	Packed        bool
	Scale, Offset float64
	// Marks are the stored elements that stand for a missing value, beside NaN and NaT.
	// A missing value is written as the first.
	Marks []dtype.Values
	// Units are those of the unpacked numbers, or "".
	Units string
	// Clock is set if the unpacked numbers count time from a date, as those of a datetime type do too.
	Clock *calendar.Clock
	// NoClock says why there is none although the units have that form.
	NoClock error
}

// Plain returns the coding in which elements stand for themselves.
func Plain(t dtype.Type) Coding {
	c := Coding{Stored: t, Numbers: t, Scale: 1}
	if unit, scale := t.Unit(); t.Kind() == dtype.KindDatetime {
		clock, err := calendar.Proleptic.Clock(unit + " since 1970-01-01")
		if unit == "m" || unit == "W" {
			clock, err = calendar.Proleptic.Clock(map[string]string{"m": "minutes", "W": "weeks"}[unit] + " since 1970-01-01")
		}
		if err == nil && scale == 1 {
			c.Clock = &clock
		}
	}
	return c
}

// Changes reports whether [Coding.Decode] gives anything but the stored elements.
func (c Coding) Changes() bool {
	return c.Packed || c.Numbers != c.Stored || number.IsReal(number.Part(c.Stored)) && slices.ContainsFunc(c.Marks, func(mark dtype.Values) bool {
		return !c.isNaN(mark.Bytes, 0)
	})
}

// Unpacked returns the type of the values that are not missing.
func (c Coding) Unpacked() dtype.Type {
	if c.Packed {
		return dtype.Float64
	}
	return c.Numbers
}

// Decoded returns the type that holds the values and NaN, as xarray chooses it.
func (c Coding) Decoded() dtype.Type {
	switch t := c.Unpacked(); {
	case len(c.Marks) == 0 || t.Kind() != dtype.KindInt && t.Kind() != dtype.KindUint:
		return t
	case t.Size() <= 2:
		return dtype.Float32
	}
	return dtype.Float64
}

// Decode sets dst, of the type [Coding.Decoded], to the values of src, with NaN where one is
// marked as missing. Times stay counts. It fails for an integer that no float holds.
func (c Coding) Decode(dst, src dtype.Values) error {
	if !c.Changes() {
		return element.Copy(dst, src)
	}
	to := c.Decoded()
	return c.convert(dst, to, src, nan(to), func(dst, src []byte) error {
		if c.Packed {
			unpack := number.Conversion{From: number.Of(c.Numbers), Formula: c.formula(), To: number.Of(to)}
			return unpack.Run(dst, src, func(int, float64) error { return nil }) // an infinity says it best
		}
		return element.Convert(to, dtype.Values{Bytes: dst}, c.Numbers, dtype.Values{Bytes: src})
	})
}

func (c Coding) formula() number.Formula {
	if !c.Packed {
		return number.Formula{}
	}
	return number.Formula{Op: number.MultiplyAdd, Scale: c.Scale, Offset: c.Offset, In: number.Of(dtype.Float64)}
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

// convert sets the elements of dst to missing where those of src are, and leaves each run between them to present.
func (c Coding) convert(dst dtype.Values, to dtype.Type, src dtype.Values, missing []byte, present func(dst, src []byte) error) error {
	in, out, at := c.Stored.Size(), to.Size(), 0
	for start, end := range c.Missing(src) {
		if missing == nil {
			return fmt.Errorf("a value is missing, and there is no mark for that in %s", to)
		}
		if at < start {
			if err := present(dst.Bytes[at*out:start*out], src.Bytes[at*in:start*in]); err != nil {
				return err
			}
		}
		nd.Fill(element.Slice(to, dst, start, end), dtype.Values{Bytes: missing})
		at = end
	}
	if at*in == len(src.Bytes) {
		return nil
	}
	return present(dst.Bytes[at*out:], src.Bytes[at*in:])
}

func (c Coding) isNaN(src []byte, i int) bool {
	f := number.Of(c.Stored)
	return f != nil && (f.IsFloat && math.IsNaN(f.Float(src, i)) || number.IsTime(c.Stored) && number.Word(src, 8, i) == 1<<63)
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
	return c.isNaN(src.Bytes, i) || c.IsMarked(src, i)
}

// Missing yields, in order, the start and the end of runs that hold all elements for which IsMissing is true.
func (c Coding) Missing(src dtype.Values) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for start, end := range c.candidates(src) {
			if c.IsMissing(src, start) && !yield(start, end) {
				return
			}
		}
	}
}

// candidates yields runs of equal elements, among which are all that are missing.
func (c Coding) candidates(src dtype.Values) iter.Seq2[int, int] {
	f := number.Of(c.Stored)
	if f == nil {
		return func(yield func(start, end int) bool) {
			for i := 0; len(c.Marks) > 0 && i < element.Len(c.Stored, src) && yield(i, i+1); {
				i++
			}
		}
	}
	var patterns []number.Pattern
	for _, mark := range c.Marks {
		patterns = append(patterns, f.Like(mark.Bytes, 0))
	}
	if b := nan(c.Stored); b != nil {
		patterns = append(patterns, f.Like(b, 0))
	} else if number.IsTime(c.Stored) {
		patterns = append(patterns, number.Pattern{Mask: math.MaxUint64, Bits: 1 << 63})
	}
	if patterns == nil {
		return func(func(int, int) bool) {}
	}
	return number.Runs(src.Bytes, f.Size, patterns)
}

// HasNumbers reports whether [Coding.Number] can be called.
func (c Coding) HasNumbers() bool { return number.Of(c.Numbers) != nil }

// Number returns element i of src unpacked, whether or not it is missing.
func (c Coding) Number(src dtype.Values, i int) number.Value {
	v := number.Of(c.Numbers).Load(src.Bytes, i)
	if !c.Packed {
		return v
	}
	return number.FloatValue(float64(v.Float()*c.Scale) + c.Offset) // the conversion keeps the two from fusing
}

// Instant returns the time of element i of src. It reports false if that is missing or has none.
func (c Coding) Instant(src dtype.Values, i int) (calendar.Instant, bool) {
	if c.Clock == nil || c.IsMissing(src, i) {
		return calendar.Instant{}, false
	}
	return c.Clock.At(c.Number(src, i))
}
