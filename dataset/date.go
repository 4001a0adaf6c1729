package dataset

import (
	"errors"
	"fmt"
	"time"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention/calendar"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/jobs/coordinate"
)

// A Date is a day and a time of day in one of the CF calendars, which may have a 30 February.
// It has no time zone: an offset in the units has been taken off. The zero Date is a missing one.
type Date struct {
	// In the calendars standard and julian, the year before 1 is -1. The others have a year 0.
	Year, Month, Day                 int
	Hour, Minute, Second, Nanosecond int
	// Calendar is standard, proleptic_gregorian, julian, noleap, all_leap, 360_day, utc, tai, or
	// the name of one that a coordinate defines itself.
	Calendar string
}

func (d Date) fields() calendar.Date {
	return calendar.Date{Year: d.Year, Month: d.Month, Day: d.Day, Hour: d.Hour, Minute: d.Minute, Second: d.Second, Nanosecond: d.Nanosecond}
}

// IsZero reports whether the date is missing.
func (d Date) IsZero() bool { return d == Date{} }

// String returns the date as in ISO 8601, such as "2023-03-01T06:00:00", or "" if it is missing.
// A condition of [Select] takes that form.
func (d Date) String() string {
	if d.IsZero() {
		return ""
	}
	return d.fields().String()
}

// Time returns the same moment in UTC, so a Julian date becomes a Gregorian one. It fails for a
// missing date, for a leap second, for TAI, and for the calendars of models, whose days never were.
func (d Date) Time() (time.Time, error) {
	if d.IsZero() {
		return time.Time{}, errors.New("the date is missing")
	}
	if c, err := calendar.Named(d.Calendar); err == nil {
		instant, err := c.Instant(d.fields())
		if err != nil {
			return time.Time{}, err
		}
		if t, ok := c.Civil(instant); ok {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%s of the %s calendar is no moment that a time.Time holds", d, d.Calendar)
}

func datesOf(c coding.Coding, stored dtype.Values) ([]Date, error) {
	times, err := (&coordinate.Coordinate{Coding: c, Values: stored}).WithClock()
	if err != nil {
		return nil, err
	}
	in, dates := times.Coding.Clock.Calendar, make([]Date, times.Len())
	for i := range dates {
		if t, ok := times.Coding.Instant(times.Values, i); ok {
			d := in.Date(t)
			dates[i] = Date{d.Year, d.Month, d.Day, d.Hour, d.Minute, d.Second, d.Nanosecond, in.String()}
		} else if !times.Coding.IsMissing(times.Values, i) {
			return nil, fmt.Errorf("the count %s is no date in %q", times.Text(i), c.Units)
		}
	}
	return dates, nil
}
