package calendar

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	secondsPerDay = 86400
	maxYear       = 999_999_999
	maxSeconds    = 1 << 55 // about as far
)

// An Instant is the time that has passed since the start of a calendar's year 0.
type Instant struct {
	seconds int64
	nanos   int64 // less than a second, and always forward
}

func (t Instant) add(seconds, nanos int64) Instant {
	carry, nanos := divide(t.nanos+nanos, int64(time.Second))
	return Instant{t.seconds + seconds + carry, nanos}
}

// Compare orders two instants.
func (t Instant) Compare(u Instant) int {
	return cmp.Or(cmp.Compare(t.seconds, u.seconds), cmp.Compare(t.nanos, u.nanos))
}

// Since returns the seconds from u to t, rounded.
func (t Instant) Since(u Instant) float64 {
	return float64(t.seconds-u.seconds) + float64(t.nanos-u.nanos)/1e9
}

// A Date is how a calendar writes an instant, without a time zone.
type Date struct {
	Year, Month, Day, Hour, Minute, Second, Nanosecond int
}

// String writes ISO 8601, with the fraction of a second only if there is one.
func (d Date) String() string { return string(d.Append(make([]byte, 0, 32))) }

// Append appends what String returns.
func (d Date) Append(dst []byte) []byte {
	dst = appendPadded(dst, d.Year, 4)
	for i, field := range [...]int{d.Month, d.Day, d.Hour, d.Minute, d.Second} {
		dst = appendPadded(append(dst, "--T::"[i]), field, 2)
	}
	if d.Nanosecond != 0 {
		dst = bytes.TrimRight(appendPadded(append(dst, '.'), d.Nanosecond, 9), "0")
	}
	return dst
}

func appendPadded(dst []byte, n, width int) []byte {
	var room [20]byte
	digits := strconv.AppendInt(room[:0], int64(n), 10)
	if n < 0 {
		dst, digits = append(dst, '-'), digits[1:]
	}
	for range width - len(digits) {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}

// leapMonths lists, as year and month, each month before which UTC had a leap second.
var leapMonths = [][2]int64{
	{1972, 7}, {1973, 1}, {1974, 1}, {1975, 1}, {1976, 1}, {1977, 1}, {1978, 1}, {1979, 1}, {1980, 1}, {1981, 7}, {1982, 7}, {1983, 7}, {1985, 7}, {1988, 1},
	{1990, 1}, {1991, 1}, {1992, 7}, {1993, 7}, {1994, 7}, {1996, 1}, {1997, 7}, {1999, 1}, {2006, 1}, {2009, 1}, {2012, 7}, {2015, 7}, {2017, 1},
}

// dayStart returns the second at which the day of a number begins.
func (c Calendar) dayStart(n int64) int64 {
	if c != utc {
		return n * secondsPerDay
	}
	leaps, _ := slices.BinarySearchFunc(leapMonths, n+1, func(month [2]int64, n int64) int {
		return cmp.Compare(utc.number(day{month[0], month[1] - 1, 0}), n)
	})
	return n*secondsPerDay + int64(leaps)
}

// Date returns the date of an instant.
func (c Calendar) Date(t Instant) Date {
	n, _ := divide(t.seconds, secondsPerDay)
	if c.dayStart(n) > t.seconds {
		n--
	}
	d, seconds := c.dayOf(n), t.seconds-c.dayStart(n)
	if d.year < 1 && !c.hasYearZero() {
		d.year--
	}
	minutes := min(seconds/60, 24*60-1) // a leap second is the 61st of the last minute
	return Date{int(d.year), int(d.month) + 1, int(d.day) + 1, int(minutes / 60), int(minutes % 60), int(seconds - 60*minutes), int(t.nanos)}
}

// Instant returns the instant of a date, which has to be one of the calendar's.
func (c Calendar) Instant(d Date) (t Instant, err error) {
	valid := d.Month >= 1 && d.Month <= 12 && max(d.Year, -d.Year) <= maxYear
	if valid {
		t = c.carrying(d)
	}
	if !valid || c.Date(t) != d {
		return t, fmt.Errorf("the %s calendar has no %s", c, strings.TrimSuffix(d.String(), "T00:00:00"))
	}
	return t, nil
}

// carrying is Instant for a date whose fields may have run over into the next.
func (c Calendar) carrying(d Date) Instant {
	year := int64(d.Year)
	if year < 0 && !c.hasYearZero() {
		year++
	}
	years, month := divide(int64(d.Month)-1, 12)
	start := c.dayStart(c.number(day{year + years, month, int64(d.Day) - 1}))
	return Instant{}.add(start+int64(d.Hour)*3600+int64(d.Minute)*60+int64(d.Second), int64(d.Nanosecond))
}
