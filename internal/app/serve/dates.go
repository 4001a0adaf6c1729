package serve

import (
	"context"
	"math"
	"net/url"
	"strconv"

	"github.com/zarr/zarr/internal/convention/calendar"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/jobs/coordinate"
)

const maxTicks = 100

// A tick is a date on the scale of an array's values.
type tick struct {
	Value float64 `json:"value"`
	Label string  `json:"label"`
}

// dates returns about count round dates among the values from low to high of an array of times.
func (s *Server) dates(ctx context.Context, q url.Values) (any, error) {
	h, _, err := s.array(ctx, q.Get("path"))
	if err != nil {
		return nil, err
	}
	c, err := h.coding(ctx, coordinate.Around(h.Node))
	if err != nil {
		return nil, err
	}
	var given [3]float64
	for i, name := range []string{"low", "high", "count"} {
		if given[i], err = strconv.ParseFloat(q.Get(name), 64); err != nil || !number.IsFinite(given[i]) {
			return nil, refuse("%s has to be a number", name)
		}
	}
	if c.Clock == nil {
		return nil, refuse("the array holds no times")
	}
	return dateTicks(*c.Clock, given[0], given[1], int(min(max(given[2], 1), maxTicks))), nil
}

func dateTicks(clock calendar.Clock, low, high float64, count int) []tick {
	ticks := []tick{}
	add := func(value float64, round func(*calendar.Date)) {
		t, ok := clock.At(number.FloatValue(value))
		if !ok {
			return
		}
		date := clock.Calendar.Date(t)
		round(&date)
		t, err := clock.Calendar.Instant(date) // the standard calendar lacks some days
		at, _ := clock.Count(t)
		if x := at.Float(); err == nil && low <= x && x <= high && (len(ticks) == 0 || x > ticks[len(ticks)-1].Value) {
			ticks = append(ticks, tick{x, date.String()})
		}
	}
	// Times at half the least distance of round ones meet all of those.
	gap := (high - low) / float64(count)
	round := rounding(gap * clock.Unit.Seconds())
	for i := range 2*count + 1 {
		add(low+float64(i)*gap/2, round)
	}
	if len(ticks) == 0 {
		add(low, func(*calendar.Date) {})
		add(high, func(*calendar.Date) {})
	}
	return ticks
}

// rounding returns what takes a date back to the last round one, where those are at least some seconds apart.
func rounding(seconds float64) func(*calendar.Date) {
	const day = 24 * 60 * 60
	fields := []struct {
		seconds   float64
		multiples []int
	}{
		{1, []int{1, 5, 15, 30}}, {60, []int{1, 5, 15, 30}}, {3600, []int{1, 3, 6, 12}}, {day, []int{1, 2, 5, 10, 15}},
		{30 * day, []int{1, 2, 3, 6}}, {365 * day, []int{1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}},
	}
	for field, f := range fields {
		for _, multiple := range f.multiples {
			if f.seconds*float64(multiple) >= seconds {
				return func(d *calendar.Date) { truncate(d, field, multiple) }
			}
		}
	}
	return func(*calendar.Date) {}
}

// truncate makes one field of a date, counted from the second up, a multiple, and resets the finer ones.
func truncate(d *calendar.Date, field, multiple int) {
	d.Nanosecond = 0
	if isDay := field == 3; isDay && multiple > 1 {
		d.Day = min(d.Day, 30) // a tick on the 31st would crowd the next
	}
	firsts := []int{0, 0, 0, 1, 1, 0}
	for i, value := range []*int{&d.Second, &d.Minute, &d.Hour, &d.Day, &d.Month, &d.Year}[:field+1] {
		if i < field {
			*value = firsts[i]
		} else {
			*value = firsts[i] + multiple*int(math.Floor(float64(*value-firsts[i])/float64(multiple)))
		}
	}
}
