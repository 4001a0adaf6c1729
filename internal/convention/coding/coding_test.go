package coding

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/convention/calendar"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/proptest"
)

func stored(t dtype.Type, values ...float64) dtype.Values {
	v := element.Make(t, len(values))
	for i, x := range values {
		number.Of(t).Store(v.Bytes, i, number.FloatValue(x), number.Rule{Clamp: true})
	}
	return v
}

func (c Coding) packed(scale, offset float64) Coding {
	c.Packed, c.Scale, c.Offset = true, scale, offset
	return c
}

func (c Coding) marked(marks ...float64) Coding {
	for _, x := range marks {
		c.Marks = append(c.Marks, stored(c.Stored, x))
	}
	return c
}

func (c Coding) in(units string) Coding {
	c.Units = units
	if clock, err := calendar.Standard.Clock(units); err == nil {
		c.Clock = &clock
	}
	return c
}

// texts returns what each element stands for, or "-".
func (c Coding) texts(v dtype.Values) string {
	var all []string
	for i := range element.Len(c.Stored, v) {
		if all = append(all, "-"); !c.IsMissing(v, i) {
			all[i] = string(c.AppendText(nil, v, i))
		}
	}
	return strings.Join(all, " ")
}

func (c Coding) recoded(from Coding, src dtype.Values) string {
	dst := element.Make(c.Stored, element.Len(from.Stored, src))
	err := c.Check(from)
	if err == nil {
		err = c.Recode(dst, from, src)
	}
	if err != nil {
		return err.Error()
	}
	return c.texts(dst)
}

var (
	i16, i32, i64 = Plain(dtype.Int16), Plain(dtype.Int32), Plain(dtype.Int64)
	f32, f64      = Plain(dtype.Float32), Plain(dtype.Float64)
	seconds, _    = dtype.Datetime("s", 1)
)

func TestRecode(t *testing.T) {
	kelvin, days := i16.packed(0.01, 273.15).marked(-32767), "days since 2000-01-01"
	for _, c := range []struct {
		to, from Coding
		values   []float64
		want     string
	}{
		{kelvin, f64.marked(1e20), []float64{1e20, 302.024, math.NaN(), 0}, "- 302.02 - 0"},
		{kelvin, f64, []float64{math.NaN(), 601}, "the value 601 does not fit the packing, which holds -54.53 to 600.82"},
		{kelvin, f64, []float64{-54.52}, "the value -54.52 would be stored as -32767, which marks a missing one"},
		{i16, kelvin, []float64{85}, "274"},
		{i16, kelvin, []float64{86}, "the value 274.01 does not fit in int16"},
		{i16, f32, []float64{math.NaN()}, "a value is missing, and there is no mark for that in int16"},
		{i16.marked(-1), i64.marked(1e18), []float64{1e18, 1e18}, "- -"},
		{f32.in("m s-1"), f32.in("m  s**-1"), []float64{1}, "1"},
		{f32.in("K"), f32.in("degC"), nil, `its units are "degC", and not "K"`},
		{i32.in(days), i32.in("hours since 2000-01-02"), []float64{24}, "2000-01-03T00:00:00"},
		{i32.in(days), i32.in("hours since 2000-01-02"), []float64{25}, "the time 2000-01-03T01:00:00 is no count of days since 2000-01-01 that int32 holds"},
		{f64.in(days), i32.in("minutes since 2020-01-01"), []float64{1}, "2020-01-01T00:01:00"},
		{i32.in("hours since 2000-01-01"), f32.in(days), []float64{9000 + 1.0/24}, "2024-08-22T01:00:00"},
		{i64.in(days), Plain(seconds), []float64{math.MinInt64, 0}, "- 1970-01-01T00:00:00"},
		{Plain(seconds), i64.in(days), []float64{1, math.MinInt64}, "2000-01-02T00:00:00 -"},
		{i32.in(days), i32, nil, `its units "" give no dates, unlike the other's`},
		{Plain(dtype.Complex64), kelvin, []float64{1}, "complex numbers cannot be packed"},
	} {
		if got := c.to.recoded(c.from, stored(c.from.Stored, c.values...)); got != c.want {
			t.Errorf("%v gives %s, want %s", c.values, got, c.want)
		}
	}
}

func TestRecodeTranslatesMarksThatAreNoRealNumbers(t *testing.T) {
	from, to := Plain(dtype.Complex64), Plain(dtype.Complex128)
	from.Marks = []dtype.Values{stored(dtype.Float32, -9, 0)}
	if got := to.recoded(from, stored(dtype.Float32, 1, 2, -9, 0)); got != "1+2j -" {
		t.Errorf("complex numbers give %s", got)
	}
	from, to = Plain(dtype.String), Plain(dtype.String)
	from.Marks, to.Marks = []dtype.Values{{Strings: []string{"NA"}}}, []dtype.Values{{Strings: []string{""}}}
	if got := to.recoded(from, dtype.Values{Strings: []string{"NA", "a"}}); got != "- a" {
		t.Errorf("texts give %s", got)
	}
}

func TestCommon(t *testing.T) {
	for want, all := range map[string][]Coding{
		"int16 0.01 [-1] ":  {i16.packed(0.01, 0), i16.packed(0.01, 0).marked(-1)},
		"float32 1 [NaN] ":  {i16.packed(0.001, 270).marked(-1), i16.packed(0.002, 280)},
		"float64 1 [] ":     {i16.packed(0.001, 1e5), i16.packed(0.002, 1e5)},
		"float32 1 [] K":    {i16.packed(0, 270).in("K"), i16.packed(0.002, 280)},
		"int16 1 [-32768] ": {Plain(dtype.Int8).marked(-1), Plain(dtype.Uint8)},
		"float64 1 [NaN] m": {i32.marked(-1).in("m"), f32},
		"int64 1 [] hours since 2000-01-01 00:00:00": {i32.in("days since 2000-1-1"), i32.in("days since 2000-2-1 12:00")},
		"float64 1 [] days since 2000-1-1":           {i32.in("days since 2000-1-1"), f32.in("hours since 2001-1-1")},
	} {
		c, err := Common(all)
		var marks []string
		for _, mark := range c.Marks {
			marks = append(marks, string(element.AppendText(nil, c.Stored, mark, 0)))
		}
		if got := fmt.Sprintf("%s %v %v %s", c.Stored, c.Scale, marks, c.Units); err != nil || got != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
	if _, err := Common([]Coding{i64, f32}); err == nil {
		t.Error("a type holds both int64 and float32")
	}
}

func TestDecodeRefusesToRoundAnInteger(t *testing.T) {
	src := dtype.Values{Bytes: buffer.Bytes([]int64{-1, 1<<53 + 1})}
	if err := i64.marked(-1).Decode(element.Make(dtype.Float64, 2), src); err == nil {
		t.Error("2^53+1 is decoded")
	}
}

func TestUnpackedNumbersHaveNoDigitsOfRounding(t *testing.T) {
	for want, c := range map[string]Coding{
		"302.02": i16.packed(0.01, 273.15), "0": i16.packed(0.1, -288.7), "0.0000288700000000001": i16.packed(1e-8, 1e-19),
		"1000000000000.2887": i16.packed(1e-4, 1e12),
	} {
		if got := c.texts(stored(dtype.Int16, 2887)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestScatteredMissingValuesAllocateNoMore(t *testing.T) {
	const n = 20_000
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(i%2*i - 1)
	}
	from, src, room := i16.packed(0.5, 1).marked(-1), stored(dtype.Int16, values...), make([]byte, 0, 64)
	to, dst := i32.packed(0.25, 0).marked(-1), element.Make(dtype.Float64, n)
	hours, days := i16.in("hours since 2000-01-01").marked(-1), f64.in("days since 1900-01-01")
	for name, work := range map[string]func() error{
		"decoding":   func() error { return from.Decode(dst, src) },
		"repacking":  func() error { return to.Recode(dtype.Values{Bytes: dst.Bytes[:4*n]}, from, src) },
		"recounting": func() error { return days.Recode(dst, hours, src) },
		"writing": func() error {
			for i := range n {
				from.AppendText(room, src, i)
				hours.AppendText(room, src, i)
			}
			return nil
		},
	} {
		if count := testing.AllocsPerRun(1, func() { testkit.Must(t, work()) }); count > 100 {
			t.Errorf("%s takes %v allocations", name, count)
		}
	}
}

func TestTextsOfPackingInFloat32(t *testing.T) {
	narrow := func(t dtype.Type, scale, offset float32) Coding {
		return Plain(t).packed(float64(scale), float64(offset))
	}
	for want, c := range map[string]struct {
		Coding
		number float64
	}{
		"280.52":       {narrow(dtype.Int16, 0.01, 0), 28052},
		"287.68":       {narrow(dtype.Int16, 0.01, 512.81), -22513},
		"-0.101276":    {narrow(dtype.Int16, 5.6e-5, -0.101332), 1},
		"52.123456":    {narrow(dtype.Int32, 1e-6, 0), 52123456},
		"5.1":          {narrow(dtype.Int16, 0, 5.1), 7},
		"12.345703125": {narrow(dtype.Int16, 0x1p-10, 0), 12642}, // exact in any type
	} {
		if got := c.texts(stored(c.Stored, c.number)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	proptest.Check(t, 2000, func(t *proptest.T) {
		c := narrow(dtype.Int32, float32(math.Pow(10, -float64(t.IntN(900))/100)), float32(t.IntN(3)*t.IntN(60000))/100)
		n := float64((t.IntN(1<<30) - 1<<29) >> t.IntN(30))
		exact := n*c.Scale + c.Offset
		x, err := strconv.ParseFloat(c.texts(stored(c.Stored, n)), 64)
		if err != nil || math.Abs(x-exact) > 2e-7*math.Abs(exact)+1e-12 || math.Round((x-c.Offset)/c.Scale) != n {
			t.Errorf("%v * %v + %v is written as %v, %v", n, c.Scale, c.Offset, x, err)
		}
	})
}
