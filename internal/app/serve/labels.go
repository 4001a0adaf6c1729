package serve

import (
	"context"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/scan"
)

// labels returns some elements of a one-dimensional array, with CF's times as dates.
func (s *Server) labels(ctx context.Context, q url.Values) (any, error) {
	a, err := s.array(ctx, q.Get("path"))
	if err != nil {
		return nil, err
	}
	at, err := integers(q, "at")
	if err != nil {
		return nil, err
	}
	if len(a.Shape) != 1 || len(at) == 0 || len(at) > maxTexts || slices.Max(at) >= a.Shape[0] {
		return nil, refuse("labels are from 1 to %d positions of an array with one dimension", maxTexts)
	}
	picks, _, err := a.Select([]index.Term{{Kind: index.Points, Coords: [][]int64{at}}})
	if err != nil {
		return nil, err
	}
	m := newMeter(a)
	chunks, length := m.along(0, slices.Min(at), slices.Max(at), int64(len(at)))
	c := cost{chunks, length * m.itemSize}
	if !c.within(1) {
		return nil, refuse("the chunks of the coordinate are too large")
	}
	var labels []string
	err = s.reading.ReadWhole(ctx, scan.Select(a, picks), int64(c.Bytes), func(values dtype.Values) error {
		labels = texts(a.Type, values)
		calendar, _ := a.Node.Attributes().Get("calendar").Text()
		counts := make([]float64, len(labels))
		if clock, ok := parseClock(unitsOf(a.Node), calendar); ok && element.ToFloat64(counts, a.Type, values) == nil {
			for i, count := range counts {
				if date, ok := clock.date(count); ok {
					labels[i] = date
				}
			}
		}
		return nil
	})
	return labels, err
}

// A clock counts units from an epoch, in the Gregorian calendar.
type clock struct {
	epoch time.Time
	unit  time.Duration

	// since is the first year that the calendar is Gregorian in.
	since int
}

var cfUnits = regexp.MustCompile(`^(\w+?)s? since (\d{1,4})-(\d\d?)-(\d\d?)(?:[ T](\d\d?):(\d\d?)(?::(\d\d?)(?:\.0*)?)?)? ?(?:Z|UTC|\+00:?00)?$`)

// parseClock reads units such as "days since 2025-01-01". Other calendars and time
// zones are left as counts, rather than shown as a wrong date.
func parseClock(units, calendar string) (c clock, ok bool) {
	match := cfUnits.FindStringSubmatch(strings.TrimSpace(units))
	if match == nil {
		return c, false
	}
	var f [6]int
	for i := range f {
		f[i], _ = strconv.Atoi(match[2+i]) // what is left out is zero
	}
	c.epoch = time.Date(f[0], time.Month(f[1]), f[2], f[3], f[4], f[5], 0, time.UTC)
	c.unit = map[string]time.Duration{
		"day": 24 * time.Hour, "hour": time.Hour, "minute": time.Minute, "second": time.Second,
		"millisecond": time.Millisecond, "microsecond": time.Microsecond, "nanosecond": time.Nanosecond,
	}[strings.ToLower(match[1])]
	c.since, ok = map[string]int{"": 1583, "standard": 1583, "gregorian": 1583, "proleptic_gregorian": 1}[strings.ToLower(calendar)]
	return c, ok && c.unit != 0 && f[0] >= c.since && int(c.epoch.Month()) == f[1]
}

// date returns the time of a count, to the millisecond and without trailing zeros.
func (c clock) date(count float64) (string, bool) {
	ms := math.Round(count * (float64(c.unit) / float64(time.Millisecond)))
	if !(math.Abs(ms) < 1e15) {
		return "", false
	}
	t := time.UnixMilli(c.epoch.UnixMilli() + int64(ms)).UTC()
	text := t.Format("2006-01-02 15:04:05.999")
	return strings.TrimSuffix(strings.TrimSuffix(text, ":00"), " 00:00"), t.Year() >= c.since
}
