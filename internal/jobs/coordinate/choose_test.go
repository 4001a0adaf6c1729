package coordinate

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/convention/calendar"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/proptest"
)

func numbers(t dtype.Type, values ...float64) *Coordinate {
	c := &Coordinate{Name: "x", Dimension: "x", Coding: coding.Plain(t), Values: element.Make(t, len(values))}
	for i, x := range values {
		number.Of(t).Store(c.Values.Bytes, i, number.FloatValue(x), number.Rule{})
	}
	return c
}

func steps(first, step float64, count int) (values []float64) {
	for i := range count {
		values = append(values, first+float64(i)*step)
	}
	return values
}

func longitudes(t dtype.Type, values ...float64) *Coordinate {
	c := numbers(t, values...)
	c.Direction = role.Longitude
	return c
}

func times(t dtype.Type, units string, values ...float64) *Coordinate {
	c := numbers(t, values...)
	if clock, err := calendar.Standard.Clock(units); err == nil {
		c.Coding.Clock = &clock
	} else {
		c.Coding.NoClock = err
	}
	return c
}

func datetimes(unit string, scale int, values ...float64) *Coordinate {
	t, _ := dtype.Datetime(unit, scale)
	return numbers(t, values...)
}

// picked returns the values that a condition picks, in brackets unless the axis is dropped, and its notes; or its error.
func picked(c *Coordinate, value string) string {
	conditions, err := Parse("x=" + value)
	if err != nil {
		return err.Error()
	}
	choice, err := c.Choose(conditions[0])
	if err != nil {
		return "error: " + strings.SplitN(err.Error(), ": ", 2)[1]
	}
	picks, err := index.Resolve([]index.Term{choice.Term}, []int64{int64(c.Len())}, []string{"x"})
	if err != nil {
		return err.Error()
	}
	var texts []string
	for i, at := range Positions(picks[0], 0) {
		texts = append(texts, c.Text(int(at)))
		if choice.Turns != nil && choice.Turns[i] != 0 {
			texts[i] += fmt.Sprintf("%+g", choice.Turns[i]*Turn)
		}
	}
	text := fmt.Sprint(texts)
	if picks[0].Dropped {
		text = texts[0]
	}
	return strings.Join(append([]string{text}, choice.Notes...), "; ")
}

func check(t *testing.T, c *Coordinate, cases map[string]string) {
	t.Helper()
	for value, want := range cases {
		if got := picked(c, value); got != want {
			t.Errorf("%s gives\n%s, want\n%s", value, got, want)
		}
	}
}

func TestNumbers(t *testing.T) {
	check(t, numbers(dtype.Float64, 70, 60, math.NaN(), 50, 45), map[string]string{
		"52.5":     "50; x=52.5: the nearest is 50",
		"80":       "70; x=80: the nearest is 70",
		"80.1":     "error: there is no such value among the 4 from 45 to 70",
		"39":       "error: there is no such value among the 4 from 45 to 70",
		"51:59":    "error: there is no such value among the 4 from 45 to 70",
		":":        "[70 60 50 45]",
		"60:60":    "[60]",
		"[50]":     "[50]",
		"[45,60:]": "[45 70 60]",
		"north":    `error: "north" is not a number, or a range such as 35:70`,
		"1:9:2":    `error: "1:9:2" is not a number, or a range such as 35:70`,
		"nan":      `error: "nan" is not a number, or a range such as 35:70`,
	})
	check(t, numbers(dtype.Float32, 52.1), map[string]string{"52.1": "52.1", "52.1:53": "[52.1]", "52.2": "error: there is no such value: the only one is 52.1"})
	check(t, numbers(dtype.Float32), map[string]string{"1": "error: the coordinate has no values"})
	check(t, numbers(dtype.Int8, 3, 3, 1, 3), map[string]string{"3": "[3 3 3]", "0": "1; x=0: the nearest is 1", "1.5:2.9": "error: there is no such value among the 4 from 1 to 3"})
	check(t, numbers(dtype.Bool, 0, 1), map[string]string{"true": "true"})
	// The noise of the greatest level is more than the steps between the least.
	check(t, numbers(dtype.Float64, 1e-5, 2e-5, 4e-5, 1000), map[string]string{"2e-5:3e-5": "[0.00002]"})
}

func TestARangeKeepsEndsThatFloat32HasMoved(t *testing.T) {
	var computed []float64
	for i := range 1801 {
		computed = append(computed, float64(float32(i)*float32(0.1)-90))
	}
	c := numbers(dtype.Float64, computed...)
	for i := 0; i < 1790; i += 13 {
		value := fmt.Sprintf("%.1f:%.1f", float64(i)/10-90, float64(i)/10-89)
		if got := picked(c, value); len(strings.Fields(got)) != 11 {
			t.Errorf("%s picks %s", value, got)
		}
	}
}

func TestLongitudes(t *testing.T) {
	check(t, longitudes(dtype.Float32, steps(0, 10, 36)...), map[string]string{
		"-20:10":        "[340-360 350-360 0 10]",
		"-13.4":         "350; x=-13.4: the nearest is 350",
		"-10":           "350",
		"356":           "0; x=356: the nearest is 0",
		"5":             "10; x=5: the nearest is 10",
		"350:370":       "[350 0+360 10+360]",
		"340:":          "[340 350]",
		"1:9":           "error: there is no such value among the 36 from 0 to 350",
		"350:10":        "[350-360 0 10]; x=350:10: this is taken as -10:10; the other way round is 10:350",
		"10:-10":        "[350-360 0 10]; x=10:-10: this is taken as -10:10; the other way round is 10:350",
		"[20,-9:]":      "[20 " + strings.Trim(fmt.Sprint(steps(0, 10, 36)), "["),
		"[20,-10:0,30]": "[20 350-360 0 30]",
	})
	check(t, longitudes(dtype.Int16, steps(-180, 10, 36)...), map[string]string{
		"170:190":  "[170 -180+360 -170+360]",
		"170:-170": "[170 -180+360 -170+360]; x=170:-170: this is taken as 170:190; the other way round is -170:170",
		"340:350":  "[-20+360 -10+360]",
		"180":      "-180",
	})
	check(t, longitudes(dtype.Float64, steps(350, -10, 36)...), map[string]string{"-20:10": "[10 0 350-360 340-360]"})
	check(t, longitudes(dtype.Float64, 0, 90, 180, 270, 360), map[string]string{
		"-90:90": "[270-360 0 90]", "270:450": "[270 360 90+360]", "0:360": "[0 90 180 270 360]", "0": "0", "360": "360",
	})
	for _, region := range [][]float64{{340, 350, 0, 10}, {0, 10, 340, 350}} {
		check(t, longitudes(dtype.Float64, region...), map[string]string{
			"-180:180": "[340-360 350-360 0 10]",
			"20":       "10; x=20: the nearest is 10",
			"-30":      "340; x=-30: the nearest is 340",
			"21":       "error: there is no such value among the 4 from 340 to 10",
			"180":      "error: there is no such value among the 4 from 340 to 10",
		})
	}
	check(t, longitudes(dtype.Float64, 0, 1, 30, 31), map[string]string{"14": "1; x=14: the nearest is 1"})
	check(t, longitudes(dtype.Float32, 350.1), map[string]string{"-9.9": "350.1", "-9.9:0": "[350.1-360]", "-9": "error: there is no such value: the only one is 350.1"})
	stations := longitudes(dtype.Float64, 13, 355, 2, 100, 8)
	stations.Name = "lon"
	check(t, stations, map[string]string{"0:20": "[13 2 8]", "-10:20": "[13 355-360 2 8]"})
}

func TestARangeOfLongitudesIsTheSameFromAnyMeridian(t *testing.T) {
	proptest.Check(t, 100, func(t *proptest.T) {
		tenths := []int64{1, 3, 25, 100}[t.IntN(4)]
		step, count := float64(tenths)/10, int(3600/tenths)
		c := longitudes([]dtype.Type{dtype.Float32, dtype.Float64}[t.IntN(2)], steps(float64(t.Between(-int64(count), 0))*step, step, count)...)
		first, length := t.Between(-int64(count), int64(count)), t.Between(1, int64(count)-1)
		conditions, _ := Parse(fmt.Sprintf("x=%.1f:%.1f", float64(first)*step, float64(first+length-1)*step))
		choice, err := c.Choose(conditions[0])
		testkit.Must(t, err)
		part, turned := c.at(choice.match.positions), element.Make(dtype.Float64, len(choice.match.positions))
		AddTurns(coding.Plain(dtype.Float64), turned, c.Coding, part.Values, func(i int) float64 { return choice.match.turns[i] })
		if got := buffer.As[float64](turned.Bytes); !slices.EqualFunc(got, steps(float64(first)*step, step, int(length)), func(x, y float64) bool { return math.Abs(x-y) < 1e-4 }) {
			t.Fatalf("%s picks %d from %v to %v", conditions[0], len(got), got[0], got[len(got)-1])
		}
	})
}

func TestDates(t *testing.T) {
	check(t, times(dtype.Int64, "hours since 2023-03-01", 0, 6, math.MinInt64, 24), map[string]string{
		"2023-03-01":                  "[2023-03-01T00:00:00 2023-03-01T06:00:00]",
		"2023-03-01T07:00+01:00":      "2023-03-01T06:00:00",
		"2023-03-02:2023-03-01T06":    "[2023-03-01T06:00:00 2023-03-02T00:00:00]",
		"[2023-03-02,20230301T0600]":  "[2023-03-02T00:00:00 2023-03-01T06:00:00]",
		"2031":                        "error: there is no such value among the 3 from 2023-03-01T00:00:00 to 2023-03-02T00:00:00",
		"2023-02-29":                  "error: the standard calendar has no 2023-02-29",
		"2023:2023-13":                "error: an end of the range: the standard calendar has no 2023-13-01",
		"2023-03-01T06:00:2023-03-02": `error: "2023-03-01T06:00:2023-03-02" is not a date such as 2023-03-01 or 2023-03-01T06:00; a range with times of day is written with ".."`,
	})
	check(t, times(dtype.Float64, "months since 2000-01-01", 0, 1), map[string]string{
		"1":       "1",
		"2000-02": `error: "2000-02" is not a number, or a range such as 35:70; months have no one length in the standard calendar`,
	})
	check(t, datetimes("ns", 1, 0, 86400e9), map[string]string{"1970-01-02": "1970-01-02T00:00:00.000000000"})
	check(t, datetimes("m", 15, 0, 1, 4), map[string]string{"1970-01-01T00": "[1970-01-01T00:00 1970-01-01T00:15]"})
	check(t, datetimes("M", 1, 0, 1, 12), map[string]string{"1970": "[1970-01 1970-02]", "1971-01": "[1971-01]"})
}

func TestEachHourIsFoundInFloat32Days(t *testing.T) {
	c := times(dtype.Float32, "days since 2000-01-01", steps(8000, 1.0/24, 24)...)
	for hour := range 24 {
		if got := picked(c, fmt.Sprintf("2021-11-26T%02d:00", hour)); got != c.Text(hour) {
			t.Errorf("hour %d is %s, want %s", hour, got, c.Text(hour))
		}
	}
}

func names(all ...string) *Coordinate {
	return &Coordinate{Name: "x", Dimension: "x", Coding: coding.Plain(dtype.String), Values: dtype.Values{Strings: all}}
}

func TestTexts(t *testing.T) {
	check(t, names("Oslo", "a:b", "", "New York", "Oslo", "500"), map[string]string{
		" New York ":    "New York",
		"a:b":           "a:b",
		"500":           "500",
		`[""]`:          "[]",
		"Oslo":          "[Oslo Oslo]",
		"New York:":     "[New York Oslo 500]",
		"a:b..New York": "[a:b  New York]",
		`"Oslo:500"`:    `error: there is no such text among "Oslo", "a:b", "", "New York", "500"`,
	})
}

func TestALongListTakesFewLooksAtEachValue(t *testing.T) {
	const n = 4000
	l, err := newLine(numbers(dtype.Float64, steps(n, -0.01, n)...))
	testkit.Must(t, err)
	looks, value := 0, l.value
	l.value = func(position int64) number.Value { looks++; return value(position) }
	for _, m := range []matcher{l, newCircle(l)} {
		looks = 0
		_, err := m.match(item{text: strconv.Itoa(n - 7)})
		if err != nil || looks > 200 {
			t.Errorf("%T looks at %d values for one item: %v", m, looks, err)
		}
	}
}
