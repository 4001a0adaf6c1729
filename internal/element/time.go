package element

import (
	"fmt"
	"math"
	"math/bits"
	"strings"
	"time"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element/number"
)

const (
	attosPerSecond = 1e18
	attosPerNano   = 1e9

	// The calendar ends some 170 million years from now, so that a count of
	// months fits an int on every processor.
	maxMonths  = 2e9
	maxSeconds = maxMonths / 12 * 365 * 86400
)

// A clock is the step of a datetime or timedelta: step months, or step/perSecond
// seconds. The generic unit has a step of 0.
type clock struct {
	step      uint64
	perSecond uint64
	months    bool
	calendar  bool // it counts from 1970, so that months have a length
}

// An instant is a span of time, or the moment that long after 1970.
type instant struct {
	seconds int64
	attos   uint64 // less than a second, and always forward
}

func clockOf(t Type) clock {
	unit, scale := t.Unit()
	c := clock{step: uint64(scale), perSecond: 1, calendar: t.Kind() == dtype.KindDatetime}
	switch unit {
	case "generic":
		c.step = 0
	case "Y":
		c.step *= 12
		c.months = true
	case "M":
		c.months = true
	case "W":
		c.step *= 7 * 86400
	case "D":
		c.step *= 86400
	case "h":
		c.step *= 3600
	case "m":
		c.step *= 60
	case "ms", "us", "ns", "ps", "fs", "as":
		for range 1 + strings.IndexByte("munpfa", unit[0]) {
			c.perSecond *= 1000
		}
	}
	return c
}

// absolute reports whether a count stands for a known number of seconds.
func (c clock) absolute() bool { return c.step != 0 && (c.calendar || !c.months) }

// ticks returns count steps in whole seconds or months, and the rest.
func (c clock) ticks(count int64) (instant, bool) {
	n := number.IntOf(count)
	hi, lo := bits.Mul64(n.Abs, c.step)
	if hi >= c.perSecond || c.step == 0 {
		return instant{}, false
	}
	whole, rest := bits.Div64(hi, lo, c.perSecond)
	i := instant{int64(whole), rest * (attosPerSecond / c.perSecond)}
	if n.Negative {
		i = i.negated()
	}
	return i, whole <= math.MaxInt64
}

func (i instant) negated() instant {
	if i.attos == 0 {
		return instant{-i.seconds, 0}
	}
	return instant{-i.seconds - 1, attosPerSecond - i.attos}
}

// steps is the inverse of ticks, where that is exact.
func (c clock) steps(i instant) (int64, bool) {
	negative := i.seconds < 0
	if negative {
		i = i.negated()
	}
	tick := attosPerSecond / c.perSecond
	hi, lo := bits.Mul64(uint64(i.seconds), c.perSecond)
	lo, carry := bits.Add64(lo, i.attos/tick, 0)
	hi += carry
	if hi >= c.step || i.attos%tick != 0 {
		return 0, false
	}
	count, rest := bits.Div64(hi, lo, c.step)
	ok := rest == 0 && count <= math.MaxInt64
	if negative {
		count = -count
	}
	return int64(count), ok
}

func (c clock) instant(count int64) (instant, bool) {
	i, ok := c.ticks(count)
	if !c.months {
		return i, ok
	}
	if !ok || !c.calendar || i.seconds < -maxMonths || i.seconds > maxMonths {
		return instant{}, false
	}
	return instantOf(time.Date(1970, time.Month(1+i.seconds), 1, 0, 0, 0, 0, time.UTC)), true
}

func (c clock) count(i instant) (int64, bool) {
	if !c.months {
		return c.steps(i)
	}
	t, ok := i.time()
	year, month, day := t.Date()
	if !ok || !c.calendar || day != 1 || i.seconds%86400 != 0 || i.attos != 0 {
		return 0, false
	}
	return c.steps(instant{seconds: int64(year-1970)*12 + int64(month-1)})
}

// recount returns a count of from's steps as one of c's, where that is exact.
func (c clock) recount(count int64, from clock) (int64, bool) {
	if count == dtype.NaT || c == from {
		return count, true
	}
	split, join := from.instant, c.count
	if c.months && from.months {
		split, join = from.ticks, c.steps
	}
	i, ok := split(count)
	count, exact := join(i)
	return count, ok && exact
}

func instantOf(t time.Time) instant {
	return instant{t.Unix(), uint64(t.Nanosecond()) * attosPerNano}
}

// time drops what is less than a nanosecond.
func (i instant) time() (time.Time, bool) {
	return time.Unix(i.seconds, int64(i.attos/attosPerNano)).UTC(), -maxSeconds <= i.seconds && i.seconds <= maxSeconds
}

// appendDatetime writes NaT, or ISO 8601 down to the unit, as NumPy does. It reports false
// for a timedelta, and for a moment that the calendar lacks.
func appendDatetime(dst []byte, t Type, count int64) ([]byte, bool) {
	if count == dtype.NaT {
		return append(dst, "NaT"...), true
	}
	if t.Kind() != dtype.KindDatetime {
		return dst, false
	}
	c := clockOf(t)
	i, ok := c.instant(count)
	moment, inRange := i.time()
	if !ok || !inRange {
		return dst, false
	}
	layout := "2006-01-02T15:04:05"
	switch unit, _ := t.Unit(); unit {
	case "Y":
		layout = "2006"
	case "M":
		layout = "2006-01"
	case "W", "D":
		layout = time.DateOnly
	case "h", "m": // many programs cannot read an hour alone
		layout = "2006-01-02T15:04"
	}
	dst = moment.AppendFormat(dst, layout)
	if c.perSecond > 1 {
		point := len(dst)
		dst = fmt.Append(dst, c.perSecond+i.attos/(attosPerSecond/c.perSecond))
		dst[point] = '.' // over the 1 that kept the leading zeros
	}
	return dst, true
}

// parseDatetime reads ISO 8601. A time without a zone is in UTC.
func parseDatetime(text string) (instant, bool) {
	text = strings.Replace(text, " ", "T", 1)
	var attos uint64
	if head, tail, ok := strings.Cut(text, "."); ok {
		zone := strings.TrimLeft(tail, "0123456789")
		digits := tail[:len(tail)-len(zone)]
		if digits == "" || len(digits) > 18 || strings.Count(head, ":") != 2 {
			return instant{}, false
		}
		for _, digit := range digits + strings.Repeat("0", 18-len(digits)) {
			attos = 10*attos + uint64(digit-'0')
		}
		text = head + zone
	}
	for _, layout := range []string{"2006-01", time.DateOnly, "2006-01-02T15", "2006-01-02T15:04", "2006-01-02T15:04:05", "2006"} {
		for _, zone := range []string{"", "Z07:00"} {
			if t, err := time.Parse(layout+zone, text); err == nil && t.Nanosecond() == 0 {
				return instant{t.Unix(), attos}, true
			}
		}
	}
	return instant{}, false
}
