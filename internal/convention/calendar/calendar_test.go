package calendar

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/proptest"
)

func mustClock(t testing.TB, name, units string) Clock {
	t.Helper()
	c, err := Named(name)
	testkit.Must(t, err)
	clock, err := c.Clock(units)
	testkit.Must(t, err)
	return clock
}

func (k Clock) text(count float64) string {
	t, ok := k.At(number.FloatValue(count))
	if !ok {
		return "none"
	}
	return k.Calendar.Date(t).String()
}

func TestUnitsAsTheyAreSpelled(t *testing.T) {
	for units, want := range map[string]string{ // of the count 1
		"hours since 1-1-1 00:00:0.0":                   "0001-01-01T01:00:00",
		"Hours Since 1900-01-01 00:00:00.0 0:00":        "1900-01-01T01:00:00",
		"  DAYS   SINCE   1990-1-1  0:0:0  ":            "1990-01-02T00:00:00",
		"days since 1990-01-01\x00":                     "1990-01-02T00:00:00",
		"day since 1990":                                "1990-01-02T00:00:00",
		"d since 1990-02":                               "1990-02-02T00:00:00",
		"days since 1990/02/03 04":                      "1990-02-04T04:00:00",
		"minutes since 2000-01-01_12:00:00":             "2000-01-01T12:01:00",
		"seconds since 1970-01-01T00:00:00Z":            "1970-01-01T00:00:01",
		"seconds since 1970-01-01t00:00:00z":            "1970-01-01T00:00:01",
		"secs since 1970-01-01 00:00:00 UTC":            "1970-01-01T00:00:01",
		"s since 1970-01-01 UTC":                        "1970-01-01T00:00:01",
		"s since 1970-01-01 00:00:00 GMT+2":             "1969-12-31T22:00:01",
		"seconds since 1992-10-8 15:15:42.5 -6:00":      "1992-10-08T21:15:43.5",
		"seconds since 1992-10-08 09:15:42.5-06":        "1992-10-08T15:15:43.5",
		"hours since 2026-6-10 0:0:0+3":                 "2026-06-09T22:00:00",
		"hours since 2026-06-10 00:00:00 +0545":         "2026-06-09T19:15:00",
		"hours since 19790101":                          "1979-01-01T01:00:00",
		"hours since 19790101T0630Z":                    "1979-01-01T07:30:00",
		"hours since 19790101T063015.5+01":              "1979-01-01T06:30:15.5",
		"weeks after 2000-01-01":                        "2000-01-08T00:00:00",
		"ms since 2000-01-01":                           "2000-01-01T00:00:00.001",
		"nanoseconds since 2000-01-01 0:0:0.0000000019": "2000-01-01T00:00:00.000000002",
		"days since 1582-10-04":                         "1582-10-15T00:00:00",
		"days since -1-12-31":                           "0001-01-01T00:00:00",
		"days since -4713-01-01 12:00":                  "-4713-01-02T12:00:00",
	} {
		if got := mustClock(t, "", units).text(1); got != want {
			t.Errorf("%q gives %s, want %s", units, got, want)
		}
	}
}

func TestUnitsThatGiveNoDates(t *testing.T) {
	for units, want := range map[string]string{
		"days":                               "do not count from a date",
		"days since the start":               "do not count from a date",
		"months since 2000-01-01":            "months have no one length in the standard calendar",
		"years since 2000-01-01":             "years have no one length",
		"metres since 2000-01-01":            `"metres" is not a unit of time`,
		"days since 2001-02-29":              "the standard calendar has no 2001-02-29",
		"days since 1582-10-10":              "has no 1582-10-10",
		"days since 0-1-1":                   "has no 0000-01-01",
		"days since 2000-13-01":              "has no 2000-13-01",
		"days since 2016-12-31 23:59:60":     "has no 2016-12-31T23:59:60",
		"days since 2000-01-01 00:00 +24:00": "no time zone that exists",
		"days since 2000-01-01 00:00 EST":    "is not a date",
	} {
		if _, err := Standard.Clock(units); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", units, err, want)
		}
	}
	if _, err := Named("none"); err == nil {
		t.Error("the calendar none has dates")
	}
}

func TestCounts(t *testing.T) {
	for _, c := range []struct {
		calendar, units string
		count           float64
		want            string
	}{
		{"NoLeap ", "days since 2000-01-01", 425, "2001-03-02T00:00:00"},
		{"standard", "days since 1-1-1", 738000 + 1.0/24, "2021-07-28T01:00:00"},
		{"standard", "days since 1-1-1", -738000 - 1.0/24, "-2021-06-19T23:00:00"},
		{"standard", "milliseconds since 2000-1-1", 1000.001, "2000-01-01T00:00:01.000001"},
		{"standard", "days since 2000-1-1", math.NaN(), "none"},
		{"standard", "days since 2000-1-1", 9.969209968386869e36, "none"},
		{"standard", "ns since 2000-1-1", 1e19, "none"},
		{"proleptic_gregorian", "days since 1-1-1", -1, "0000-12-31T00:00:00"},
		{"julian", "days since 1-1-1", -1, "-0001-12-31T00:00:00"},
		{"utc", "seconds since 2016-12-31 23:59:58", 2, "2016-12-31T23:59:60"},
		{"utc", "seconds since 2016-12-31 23:59:58", 3, "2017-01-01T00:00:00"},
		{"utc", "seconds since 2016-12-31 23:59:60", -60, "2016-12-31T23:59:00"},
		{"tai", "seconds since 2016-12-31 23:59:58", 2, "2017-01-01T00:00:00"},
		// 27 leap seconds lie between these dates.
		{"utc", "days since 1972-01-01", 19724, "2025-12-31T23:59:33"},
		{"tai", "days since 1972-01-01", 19724, "2026-01-01T00:00:00"},
	} {
		if got := mustClock(t, c.calendar, c.units).text(c.count); got != c.want {
			t.Errorf("%v gives %s", c, got)
		}
	}
}

var paleoMonths = []int64{34, 31, 32, 30, 29, 27, 28, 28, 28, 32, 32, 34}

func TestExplicitCalendars(t *testing.T) {
	plain, err := Explicit("126 kyr B.P.", paleoMonths, nil, 2)
	testkit.Must(t, err)
	leaping, err := Explicit("", paleoMonths, new(int64(-3)), 12)
	testkit.Must(t, err)
	for _, c := range []struct {
		calendar Calendar
		count    float64
		want     string
	}{
		{plain, 33, "0001-01-34"}, {plain, 34, "0001-02-01"}, {plain, 365, "0002-01-01"}, {plain, -1, "0000-12-34"},
		{leaping, 365, "0001-12-35"}, {leaping, 366 + 365, "0003-01-01"}, {leaping, 4*365 + 1 + 365, "0005-12-35"},
	} {
		clock, err := c.calendar.Clock("days since 1-1-1")
		if got := clock.text(c.count); err != nil || got != c.want+"T00:00:00" {
			t.Errorf("day %v of %s is %s, %v; want %s", c.count, c.calendar, got, err, c.want)
		}
	}
	for _, months := range [][]int64{nil, paleoMonths[1:], append([]int64{0}, paleoMonths[1:]...)} {
		if _, err := Explicit("", months, nil, 2); err == nil {
			t.Errorf("the months %v are taken", months)
		}
	}
}

func randomCalendar(d proptest.Dice) Calendar {
	explicit, _ := Explicit("", paleoMonths, new(d.Between(-5, 5)), d.Between(1, 12))
	return oneOf(d, Standard, Proleptic, julian, utc, noLeap, allLeap, days360, explicit)
}

func TestAWrittenDateIsReadBack(t *testing.T) {
	proptest.Check(t, 3000, func(t *proptest.T) {
		c, reach := randomCalendar(t.Dice), oneOf[int64](t.Dice, 5, 1e9, 1e11, 1e16)
		near := oneOf(t.Dice, 0, reform*secondsPerDay, utc.carrying(Date{Year: 2017, Month: 1, Day: 1}).seconds)
		want := Instant{near + t.Between(-reach, reach), oneOf(t.Dice, 0, t.Int64N(1e9))}
		if p, err := c.Period(c.Date(want).String()); err != nil || p.Start != want {
			t.Fatalf("%s in %s is %v, %v; want %v", c.Date(want), c, p.Start, err, want)
		}
	})
}

func TestACommonClockKeepsWholeCountsWhole(t *testing.T) {
	proptest.Check(t, 500, func(t *proptest.T) {
		var clocks []Clock
		for range 3 {
			clocks = append(clocks, mustClock(t, "", oneOf(t.Dice, "weeks", "days", "hours", "s", "ms")+" since "+randomEpoch(t.Dice)))
		}
		common := Common(clocks)
		if written := mustClock(t, "", common.String()); written != common {
			t.Fatalf("%s is read as %s", common, written)
		}
		for _, clock := range clocks {
			want, _ := clock.At(number.IntOf(t.Between(-1e5, 1e5)).Value())
			count, whole := common.Count(want)
			if got, _ := common.At(count); !whole || got != want {
				t.Fatalf("%s has no whole count of %s", common, Standard.Date(want))
			}
		}
	})
}

func TestPeriods(t *testing.T) {
	for _, c := range [][3]string{
		{"standard", "2023", "2024-01-01T00:00:00"}, {"standard", "2023-12", "2024-01-01T00:00:00"}, {"standard", "-1", "0001-01-01T00:00:00"},
		{"standard", "1582-10-04", "1582-10-15T00:00:00"}, {"360_day", "2023-02-30", "2023-03-01T00:00:00"},
		{"standard", "2023-03-01T06", "2023-03-01T07:00:00"}, {"standard", "2023-03-01 06:59+01:00", "2023-03-01T06:00:00"},
		{"standard", "2023-03-01T06:00:00.25", "2023-03-01T06:00:00.26"},
		{"utc", "2016-12-31", "2017-01-01T00:00:00"}, {"utc", "2016-12-31T23:59:59", "2016-12-31T23:59:60"},
	} {
		p, err := named[c[0]].Period(c[1])
		if got := named[c[0]].Date(p.End).String(); err != nil || got != c[2] {
			t.Errorf("%v ends at %s, %v", c, got, err)
		}
	}
}

func TestCivilTime(t *testing.T) {
	for _, c := range [][3]string{
		{"standard", "2024-02-29T06:00:00.5", "2024-02-29T06:00:00.5Z"}, {"standard", "1582-10-04", "1582-10-14T00:00:00Z"},
		{"julian", "1917-10-25T12", "1917-11-07T12:00:00Z"}, {"utc", "2017-01-01", "2017-01-01T00:00:00Z"},
		{"utc", "2016-12-31T23:59:60", ""}, {"tai", "2017", ""}, {"noleap", "2017", ""}, {"360_day", "2017", ""},
	} {
		p, _ := named[c[0]].Period(c[1])
		if got, ok := named[c[0]].Civil(p.Start); ok != (c[2] != "") || ok && got.Format(time.RFC3339Nano) != c[2] {
			t.Errorf("%v gives %v, %v", c, got, ok)
		}
	}
}

func TestCountingAndWritingAllocateNothing(t *testing.T) {
	from, to := mustClock(t, "", "hours since 1900-01-01"), mustClock(t, "", "days since 2000-01-01")
	fine, room := mustClock(t, "", "ns since 1970-01-01"), make([]byte, 0, 64)
	if n := testing.AllocsPerRun(10, func() {
		at, _ := from.At(number.FloatValue(1_000_001))
		to.Count(at)
		fine.Count(at)
		Standard.Date(at).Append(room)
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzUnits(f *testing.F) {
	for _, seed := range []string{"hours since 1-1-1 00:00:0.0", "s since 1992-10-8T15:15:42.5 -6:00", "ns @ 19790101T0630Z", "months since -999999999-1"} {
		f.Add("standard", seed, 1.5)
		f.Add("360_day", seed, -1e15)
		f.Add("utc", seed, 0.0)
	}
	f.Fuzz(func(t *testing.T, name, units string, count float64) {
		c, err := Named(name)
		if err != nil {
			return
		}
		clock, err := c.Clock(units)
		if err != nil {
			return
		}
		at, ok := clock.At(number.FloatValue(count))
		if d := c.Date(at); ok && max(d.Year, -d.Year) <= maxYear {
			if p, err := c.Period(d.String()); err != nil || p.Start != at || p.End.Compare(at) <= 0 {
				t.Errorf("%s is read as %v, %v", d, p, err)
			}
		}
	})
}
