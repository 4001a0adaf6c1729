// Package calendar turns counts of time into dates and back, in each calendar of the CF conventions.
package calendar

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Calendar says which dates there are. Calendars can be compared with ==.
type Calendar struct {
	name   string
	leaps  leapRule
	months [12]int64 // their lengths in a common year
	// For everyFourth: a year that has a leap day, and the month, from 0, that gets it.
	leapYear, leapMonth int64
}

// A leapRule says which years have a leap day.
type leapRule uint8

const (
	never       leapRule = iota
	everyFourth          // as in the Julian calendar
	gregorian
	reformed // Julian until 1582-10-04, which 1582-10-15 follows
)

var usualMonths = [12]int64{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// The calendars that others are made of, or that need a rule of their own.
var (
	Standard  = Calendar{"standard", reformed, usualMonths, 0, 1}
	Proleptic = Calendar{"proleptic_gregorian", gregorian, usualMonths, 0, 1}
	julian    = Calendar{"julian", everyFourth, usualMonths, 0, 1}
	utc       = Calendar{"utc", gregorian, usualMonths, 0, 1}
	noLeap    = Calendar{name: "noleap", months: usualMonths}
	allLeap   = Calendar{name: "all_leap", months: [12]int64{31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}}
	days360   = Calendar{name: "360_day", months: [12]int64{30, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30, 30}}
)

var named = map[string]Calendar{
	"": Standard, "standard": Standard, "gregorian": Standard, "proleptic_gregorian": Proleptic, "julian": julian,
	"noleap": noLeap, "no_leap": noLeap, "365_day": noLeap, "all_leap": allLeap, "366_day": allLeap, "360_day": days360,
	"utc": utc, "tai": {"tai", gregorian, usualMonths, 0, 1},
}

// Named returns the calendar of a name in any case. Without a name it is the standard one.
func Named(name string) (Calendar, error) {
	c, ok := named[strings.ToLower(strings.TrimSpace(name))]
	if !ok {
		return c, fmt.Errorf("the calendar %q has no dates that are known", name)
	}
	return c, nil
}

// Explicit returns a calendar with the given lengths of months. Unless leapYear is nil, that year
// and every fourth from it has one more day in leapMonth, which counts from 1.
func Explicit(name string, months []int64, leapYear *int64, leapMonth int64) (Calendar, error) {
	if len(months) != 12 || slices.Min(months) < 1 || slices.Max(months) > 98 || leapMonth < 1 || leapMonth > 12 {
		return Calendar{}, fmt.Errorf("the calendar %q needs 12 months of 1 to 98 days, and one of them for its leap day", name)
	}
	c := Calendar{name: cmp.Or(name, "explicit"), months: [12]int64(months)}
	if leapYear != nil {
		_, c.leapYear = divide(*leapYear, 4)
		c.leaps, c.leapMonth = everyFourth, leapMonth-1
	}
	return c, nil
}

func (c Calendar) String() string { return c.name }

// Shares reports whether an instant of c is the same moment in d.
func (c Calendar) Shares(d Calendar) bool {
	civil := func(c Calendar) bool { return c == Standard || c == Proleptic }
	return c == d || civil(c) && civil(d)
}

// Civil returns an instant as Go's time. It reports false for the calendars of models, whose days
// never were, for TAI, which no clock shows, and for a leap second.
func (c Calendar) Civil(t Instant) (time.Time, bool) {
	switch c {
	case julian:
		t = t.add(-julianLead*secondsPerDay, 0)
		fallthrough
	case Standard:
		c = Proleptic
	}
	d := c.Date(t)
	if c != Proleptic && c != utc || d.Second == 60 {
		return time.Time{}, false
	}
	return time.Date(d.Year, time.Month(d.Month), d.Day, d.Hour, d.Minute, d.Second, d.Nanosecond, time.UTC), true
}

// hasYearZero reports whether the year before 1 is called 0, and not -1.
func (c Calendar) hasYearZero() bool { return c != Standard && c != julian }

// divide rounds down, so that the rest is never negative.
func divide(n, by int64) (quotient, rest int64) {
	quotient, rest = n/by, n%by
	if rest < 0 {
		return quotient - 1, rest + by
	}
	return quotient, rest
}

// A day is a date without a time. Its month and its day count from 0, and there is a year 0.
type day struct{ year, month, day int64 }

// julianLead is how many days the year 0 begins earlier in the Julian calendar than in the Gregorian.
const julianLead = 2

// reform is the number of 1582-10-15, the first Gregorian day of the standard calendar.
const reform = 578_101

// yearStart returns the days from the start of the year 0 to that of another.
func (c Calendar) yearStart(year int64) (days int64) {
	for _, length := range c.months {
		days += length * year
	}
	multiples := func(of, from int64) int64 {
		n, _ := divide(year-from+of-1, of)
		return n
	}
	switch c.leaps {
	case everyFourth:
		days += multiples(4, c.leapYear)
	case gregorian:
		days += multiples(4, 0) - multiples(100, 0) + multiples(400, 0)
	}
	return days
}

// monthLengths returns those of a year.
func (c Calendar) monthLengths(year int64) [12]int64 {
	months := c.months
	if c.leaps == everyFourth && (year-c.leapYear)%4 == 0 || c.leaps == gregorian && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		months[c.leapMonth]++
	}
	return months
}

// number returns the days from the start of the year 0. A day that does not exist gets another's number.
func (c Calendar) number(d day) int64 {
	if c.leaps == reformed {
		if n := Proleptic.number(d); n >= reform {
			return n
		}
		return julian.number(d) - julianLead
	}
	n, months := c.yearStart(d.year)+d.day, c.monthLengths(d.year)
	for _, length := range months[:d.month] {
		n += length
	}
	return n
}

// dayOf undoes number.
func (c Calendar) dayOf(n int64) (d day) {
	switch {
	case c.leaps == reformed && n >= reform:
		return Proleptic.dayOf(n)
	case c.leaps == reformed:
		return julian.dayOf(n + julianLead)
	}
	const cycle = 400 // years, after which every rule repeats
	d.year, _ = divide(n*cycle, c.yearStart(cycle))
	for d.year++; c.yearStart(d.year) > n; {
		d.year--
	}
	months := c.monthLengths(d.year)
	for d.day = n - c.yearStart(d.year); d.day >= months[d.month]; d.month++ {
		d.day -= months[d.month]
	}
	return d
}
