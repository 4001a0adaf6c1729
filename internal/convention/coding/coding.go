// Package coding says how stored numbers stand for values: packed, marked as missing, or
// counted from a date. It turns them into those values, and into the numbers of another coding.
// Which attributes say so is left to the conventions.
package coding

import (
	"math"
	"slices"
	"time"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention/calendar"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
)

// A Coding is that of one array.
type Coding struct {
	Stored dtype.Type
	// Numbers is what the stored bytes are taken for: Stored, or its twin with or without a sign.
	Numbers dtype.Type
	// A packed number stands for number*Scale + Offset. A field that is constant may have a Scale of 0.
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

// numpyUnits has those of NumPy's units of time that a clock can count.
var numpyUnits = map[string]time.Duration{
	"W": 7 * 24 * time.Hour, "D": 24 * time.Hour, "h": time.Hour, "m": time.Minute, "s": time.Second,
	"ms": time.Millisecond, "us": time.Microsecond, "ns": time.Nanosecond,
}

var unixEpoch, _ = calendar.Proleptic.Instant(calendar.Date{Year: 1970, Month: 1, Day: 1})

// Plain returns the coding in which elements stand for themselves.
func Plain(t dtype.Type) Coding {
	c := Coding{Stored: t, Numbers: t, Scale: 1}
	name, scale := t.Unit()
	if unit := numpyUnits[name]; t.Kind() == dtype.KindDatetime && unit > 0 && time.Duration(scale) < math.MaxInt64/unit {
		if unit *= time.Duration(scale); unit%time.Second == 0 || time.Second%unit == 0 {
			c.Clock = &calendar.Clock{Calendar: calendar.Proleptic, Epoch: unixEpoch, Unit: unit}
		}
	}
	return c
}

// Changes reports whether [Coding.Decode] gives anything but the stored elements.
func (c Coding) Changes() bool {
	return c.Packed || c.Numbers != c.Stored || number.IsReal(number.Part(c.Stored)) && slices.ContainsFunc(c.Marks, func(mark dtype.Values) bool {
		b := nan(c.Stored)
		return b == nil || !element.Same(c.Stored, mark.Bytes, b)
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
