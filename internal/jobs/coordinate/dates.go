package coordinate

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/zarr/zarr/internal/convention/calendar"
	"github.com/zarr/zarr/internal/element/number"
)

// dates is a line of counts of time.
type dates struct {
	line
	list bool // so no item is a single value
}

func (d dates) instant(position int64) calendar.Instant {
	t, _ := d.Coding.Clock.At(d.value(position)) // a line has only those that are dates
	return t
}

// match takes a date for all of its period. As in xarray, that is a single value, which drops its
// axis, only if it is a day or less, and no time of the coordinate needs more fields to be written.
func (d dates) match(it item) (m match, err error) {
	period, err := d.Coding.Clock.Calendar.Period(it.text)
	if from, to, isRange := it.ends(); err != nil && isRange {
		return d.between(from, to)
	} else if err != nil && strings.Count(it.text, ":") > 1 && strings.Count(it.text, "-") > 2 {
		return m, fmt.Errorf(`%w; a range with times of day is written with ".."`, err)
	} else if err != nil {
		return m, err
	}
	m, err = d.during(&period, &period)
	m.single = !d.list && len(m.positions) == 1 && period.Length > 0 && d.aligned(period.Length)
	return m, err
}

// aligned reports whether each time is the start of a period of that length.
func (d dates) aligned(length time.Duration) bool {
	return !slices.ContainsFunc(d.sorted, func(position int64) bool {
		t := d.instant(position)
		start := d.Coding.Clock.Calendar.Round(t, length)
		return start != t && d.asStored(start) != t
	})
}

func (d dates) between(from, to string) (match, error) {
	var ends [2]*calendar.Period
	for i, text := range []string{from, to} {
		if text == "" {
			continue
		}
		period, err := d.Coding.Clock.Calendar.Period(text)
		if err != nil {
			return match{}, fmt.Errorf("an end of the range: %w", err)
		}
		ends[i] = &period
	}
	if ends[0] != nil && ends[1] != nil && ends[0].Start.Compare(ends[1].End) >= 0 {
		ends[0], ends[1] = ends[1], ends[0]
	}
	return d.during(ends[0], ends[1])
}

// during picks from the start of one period to the end of another. Either may be nil, for no end.
func (d dates) during(first, last *calendar.Period) (match, error) {
	// search returns the first rank whose time is at least t, or with an order of 1 after it.
	search := func(t calendar.Instant, order int) int {
		t = d.asStored(t)
		return sort.Search(len(d.sorted), func(rank int) bool { return d.instant(d.sorted[rank]).Compare(t) >= order })
	}
	start, end := 0, len(d.sorted)
	if first != nil {
		start = search(first.Start, 0)
	}
	if last != nil {
		end = max(search(last.End, 0), search(last.Start, 1)) // the type may not tell the two apart
	}
	return d.take(start, end)
}

// asStored returns what becomes of an instant in the coordinate's type: in float32 days, one o'clock
// can be some milliseconds before it.
func (d dates) asStored(t calendar.Instant) calendar.Instant {
	f := number.Of(d.Coding.Unpacked())
	if !f.IsFloat {
		return t
	}
	count, _ := d.Coding.Clock.Count(t)
	if stored, ok := d.Coding.Clock.At(number.FloatValue(f.Nearest(count.Float()))); ok {
		return stored
	}
	return t
}
