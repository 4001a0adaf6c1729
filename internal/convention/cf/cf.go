// Package cf holds the CF conventions, and the way in which xarray stores them in Zarr.
package cf

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd/index"
)

// Convention answers the questions of package convention.
type Convention struct{}

// Caption says "packed values" where the attribute has the units of the unpacked ones.
func (Convention) Caption(n *meta.Node) (title, units string) {
	attrs := n.Attributes()
	for _, name := range []string{"long_name", "title", "standard_name"} {
		if text, ok := attrs.Get(name).Text(); ok {
			return text, unitsOf(attrs)
		}
	}
	return "", unitsOf(attrs)
}

func unitsOf(attrs jsondoc.Object) string {
	if !attrs.Get("scale_factor").IsNull() || !attrs.Get("add_offset").IsNull() {
		return "packed values"
	}
	units, _ := attrs.Get("units").Text()
	return units
}

// Coordinate returns the path of the other array in the group that has the dimension's name.
func (Convention) Coordinate(path, dimension string) string {
	folder, name := meta.Split(path)
	if path == "" || dimension == "" || dimension == name {
		return ""
	}
	return meta.Join(folder, dimension)
}

// Select leaves each array of a group the terms that name one of its dimensions.
func (Convention) Select(groups []*meta.Node, arrays []*layout.Layout, selections [][]index.Term) error {
	for i, l := range arrays {
		selections[i] = slices.DeleteFunc(selections[i], func(t index.Term) bool {
			return len(groups) > 0 && !slices.Contains(l.DimensionNames, t.Name)
		})
	}
	return nil
}

// Label shows times as dates.
func (Convention) Label(n *meta.Node, values []float64, labels []string) {
	calendar, _ := n.Attributes().Get("calendar").Text()
	clock, ok := parseClock(unitsOf(n.Attributes()), calendar)
	if !ok {
		return
	}
	for i, count := range values {
		if date, ok := clock.date(count); ok {
			labels[i] = date
		}
	}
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
