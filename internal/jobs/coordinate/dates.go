package coordinate

import (
	"fmt"
	"strings"

	"github.com/zarr/zarr/internal/convention/calendar"
	"github.com/zarr/zarr/internal/element/number"
)

// matchDates takes a date for all of its period. As in xarray, that is a single value, which drops its
// axis, only if it is a day or less, and no time of the coordinate needs more fields to be written.
func (c *Coordinate) matchDates(it item) (m match, err error) {
	dates := c.Coding.Clock.Calendar
	period, err := dates.Period(it.text)
	if from, to, isRange := it.ends(); err != nil && isRange {
		return c.matchBetween(from, to)
	} else if err != nil && strings.Count(it.text, ":") > 1 {
		return m, fmt.Errorf(`%w; a range with times of day is written with ".."`, err)
	} else if err != nil {
		return m, err
	}
	if m.positions = c.during(&period, &period); m.positions == nil {
		return m, c.outside()
	}
	m.single = len(m.positions) == 1 && period.Length > 0 && c.where(func(i int) bool {
		t, ok := c.Coding.Instant(c.Values, i)
		return ok && !dates.Aligned(t, period.Length)
	}) == nil
	return m, nil
}

func (c *Coordinate) matchBetween(from, to string) (m match, err error) {
	var ends [2]*calendar.Period
	for i, text := range []string{from, to} {
		if text == "" {
			continue
		}
		period, err := c.Coding.Clock.Calendar.Period(text)
		if err != nil {
			return m, fmt.Errorf("an end of the range: %w", err)
		}
		ends[i] = &period
	}
	if ends[0] != nil && ends[1] != nil && ends[0].Start.Compare(ends[1].End) >= 0 {
		ends[0], ends[1] = ends[1], ends[0]
	}
	if m.positions = c.during(ends[0], ends[1]); m.positions == nil {
		return m, c.outside()
	}
	return m, nil
}

// during returns the positions from the start of one period to the end of another. Either may be nil, for no end.
func (c *Coordinate) during(first, last *calendar.Period) []int64 {
	var start, end, lastStart calendar.Instant
	if first != nil {
		start = c.asStored(first.Start)
	}
	if last != nil {
		lastStart, end = c.asStored(last.Start), c.asStored(last.End)
	}
	return c.where(func(i int) bool {
		t, ok := c.Coding.Instant(c.Values, i)
		return ok && (first == nil || t.Compare(start) >= 0) && (last == nil || t.Compare(end) < 0 || t == lastStart)
	})
}

// asStored returns what becomes of an instant in the coordinate's type: in float32 days, one o'clock
// can be some milliseconds before it.
func (c *Coordinate) asStored(t calendar.Instant) calendar.Instant {
	f := number.Of(c.Coding.Unpacked())
	if !f.IsFloat {
		return t
	}
	count, _ := c.Coding.Clock.Count(t)
	if stored, ok := c.Coding.Clock.At(number.FloatValue(f.Nearest(count.Float()))); ok {
		return stored
	}
	return t
}
