package calendar

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A Period is all that a date stands for, such as a month for "2023-03".
type Period struct {
	Start, End Instant // End is the start of the next
	// Length is that of a day or less, and 0 for a month or a year.
	Length time.Duration
}

// datePattern has a group for each field of a Date, then the zone's sign, hours and minutes.
// A zone needs its sign, except for the "0:00" that some programs put after a whole time.
var datePattern = regexp.MustCompile(`(?i)^([+-]?\d{1,9})(?:[-/](\d\d?)(?:[-/](\d\d?)` +
	`(?:(?:T|_|\s+)(\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d*))?(?:\s+00?(?::00)?)?)?)?)?` +
	`\s*(?:Z|UTC?|GMT)?\s*(?:([+-])(\d\d?)(?::?(\d\d))?)?\s*(?:UTC)?)?)?$`)

// basicPattern is a date without hyphens, and perhaps a time without colons.
var basicPattern = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)(?:[T ](\d\d)(?::?(\d\d)(?::?(\d\d(?:\.\d*)?))?)?)?(\s*(?:Z|UTC|[+-]\d\d(?::?\d\d)?))?$`)

// Period reads a date as ISO 8601 or UDUNITS writes it. Any fields may be left off its end.
func (c Calendar) Period(text string) (p Period, err error) {
	text = strings.Trim(text, " \t\r\n\x00") // C and Fortran programs pad attributes
	if m := basicPattern.FindStringSubmatch(text); m != nil {
		text = strings.TrimRight(fmt.Sprintf("%s-%s-%sT%s:%s:%s", m[1], m[2], m[3], m[4], m[5], m[6]), "T:") + m[7]
	}
	match := datePattern.FindStringSubmatch(text)
	if match == nil {
		return p, fmt.Errorf("%.80q is not a date such as 2023-03-01 or 2023-03-01T06:00", text)
	}
	d, given := Date{Month: 1, Day: 1}, 0
	for i, field := range []*int{&d.Year, &d.Month, &d.Day, &d.Hour, &d.Minute, &d.Second} {
		if match[i+1] != "" {
			*field, _ = strconv.Atoi(match[i+1]) // the pattern admits only what fits
			given++
		}
	}
	fraction := match[7]
	d.Nanosecond, _ = strconv.Atoi((fraction + "000000000")[:9])
	if p.Start, err = c.Instant(d); err != nil {
		return p, err
	}
	p.Length = []time.Duration{0, 0, 24 * time.Hour, time.Hour, time.Minute, time.Duration(math.Pow10(max(9-len(fraction), 0)))}[given-1]
	p.End = c.end(p, d, given)

	hours, _ := strconv.ParseInt(match[9], 10, 64) // what is left out is zero
	minutes, _ := strconv.ParseInt(match[10], 10, 64)
	if hours > 23 || minutes > 59 {
		return p, fmt.Errorf("%q has no time zone that exists", text)
	}
	ahead := hours*3600 + minutes*60
	if match[8] == "-" {
		ahead = -ahead
	}
	p.Start, p.End = p.Start.add(-ahead, 0), p.End.add(-ahead, 0)
	return p, nil
}

// end returns the end of a period that starts at a date of which some fields were given.
func (c Calendar) end(p Period, start Date, given int) Instant {
	switch given {
	case 1:
		start.Month += 12
	case 2:
		start.Month++
	default:
		end := p.Start.add(0, int64(p.Length))
		if p.Length > time.Second && c.Date(end).Second == 60 {
			return end.add(1, 0) // a leap second
		}
		return end
	}
	return c.carrying(start)
}

// Round returns the nearest instant at which a period starts whose length is a day or less.
func (c Calendar) Round(t Instant, length time.Duration) Instant {
	d := c.Date(t)
	past := (time.Duration(d.Hour*3600+d.Minute*60+d.Second)*time.Second + time.Duration(d.Nanosecond)) % length
	if past > length/2 {
		past -= length
	}
	return t.add(0, -int64(past))
}
