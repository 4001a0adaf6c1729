package serve

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/calendar"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/store"
)

type attrs = map[string]any

func along(dimension string, length int64, t dtype.Type, attributes attrs) zarr.ArraySpec {
	return zarr.ArraySpec{Shape: []int64{length}, DataType: t, DimensionNames: []string{dimension}, Attributes: attributes}
}

func TestValuesAreWhatTheNumbersMean(t *testing.T) {
	st := storeOf(t, map[string]string{"zarr.json": v3Group})
	create[int16](t, st, "sst", along("time", 2, dtype.Int16, attrs{"scale_factor": 0.01, "add_offset": 273.15, "missing_value": -1}), 2887, -1)
	create[int8](t, st, "flag", along("time", 2, dtype.Int8, attrs{"_Unsigned": "true"}), -56, 1)
	create[int8](t, st, "bad", along("time", 2, dtype.Int8, attrs{"scale_factor": "large"}), 3, 4)
	create[int32](t, st, "time", along("time", 2, dtype.Int32, attrs{"units": "days since 2000-01-01", "calendar": "noleap", "bounds": "edges"}), 59, 425)
	create[int32](t, st, "edges", zarr.ArraySpec{Shape: []int64{2, 2}, DataType: dtype.Int32, DimensionNames: []string{"time", "nv"}}, 59, 60, 425, 426)
	create[int16](t, st, "lat", along("lat", 2, dtype.Int16, attrs{"scale_factor": 0.25}), 210, 209)
	s := start(t, st, Config{})

	const both = "&start=0&count=2&step=1"
	for query, want := range map[string]string{
		"path=sst" + both:                         `["302.02" ""]`,
		"path=sst&raw" + both:                     `["2887" "-1"]`,
		"path=flag" + both:                        `["200" "1"]`,
		"path=bad&raw" + both:                     `["3" "4"]`,
		"path=time" + both:                        `["2000-03-01T00:00:00" "2001-03-02T00:00:00"]`,
		"path=time&raw" + both:                    `["59" "425"]`,
		"path=edges&start=1,0&count=1,2&step=1,1": `["2001-03-02T00:00:00" "2001-03-03T00:00:00"]`,
	} {
		if got := s.texts(query); got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
	if _, got := s.numbers("path=flag" + both); got != "[200 1]" {
		t.Errorf("numbers without a sign are drawn as %s", got)
	}
	if a, err := s.try(t.Context(), "GET", "/api/numbers?path=bad"+both); err != nil || a.status == 200 || !strings.Contains(a.body, "scale_factor") || !ask[description](s, "node?path=bad").Coded {
		t.Errorf("packing that cannot be undone gets %d %q, %v", a.status, a.body, err)
	}
	if d := ask[description](s, "node?path=edges"); d.Calendar != "noleap" || !d.Axes[0].Dated {
		t.Errorf("the bounds have the calendar %q and the axes %v", d.Calendar, d.Axes)
	}
	if got := ask[[]string](s, "labels?path=lat&at=1,0"); !slices.Equal(got, []string{"52.25", "52.5"}) {
		t.Errorf("the packed latitudes are %q", got)
	}
	if got, want := ask[course](s, "course?path=lat"), (course{Leftwards: true, First: 52.5, Step: -0.25}); got != want {
		t.Errorf("the packed latitudes run as %+v", got)
	}
}

func TestOddCoordinates(t *testing.T) {
	st := storeOf(t, map[string]string{
		"zarr.json": v3Group,
		"station/zarr.json": `{"zarr_format":3,"node_type":"array","shape":[2,4],"data_type":{"name":"null_terminated_bytes","configuration":{"length_bytes":1}},
			"fill_value":"","dimension_names":["station","letters"],"chunk_grid":{"name":"regular","configuration":{"chunk_shape":[2,4]}},
			"chunk_key_encoding":{"name":"default"},"codecs":["bytes"]}`,
		"station/c/0/0":     "BernUlm\x00",
		"unknown/zarr.json": strings.Replace(v3Array, "uint8", "quaternion", 1),
		"broken/zarr.json":  "{",
	})
	create[int8](t, st, "g/a", zarr.ArraySpec{Shape: []int64{2, 2, 2}, DataType: dtype.Int8, DimensionNames: []string{"station", "unknown", "broken"}})
	s := start(t, st, Config{})
	d := ask[description](s, "node?path=g/a")
	if got := ask[[]string](s, "labels?at=1,0&path="+d.Axes[0].Coordinate); !slices.Equal(got, []string{"Ulm", "Bern"}) {
		t.Errorf("the stations of the group above are %q", got)
	}
	if !strings.Contains(d.Axes[2].Failure, "broken/zarr.json") {
		t.Errorf("the broken coordinate is described as %+v", d.Axes[2])
	}
}

func TestFailedSearchIsReportedAndNotKept(t *testing.T) {
	var failing atomic.Bool
	st := &spy{Store: storeOf(t, map[string]string{"zarr.json": v3Group}), instead: func(_ context.Context, key string) (*store.Object, error) {
		if failing.Load() && strings.HasPrefix(key, "time/") {
			return nil, errors.New("the line is down")
		}
		return nil, nil
	}}
	create[int32](t, st, "time", along("time", 1, dtype.Int32, attrs{"units": "days since 2000-01-01", "bounds": "edges"}), 0)
	create[int32](t, st, "edges", zarr.ArraySpec{Shape: []int64{1, 2}, DataType: dtype.Int32, DimensionNames: []string{"time", "nv"}}, 0, 1)
	s := start(t, st, Config{})
	const window = "path=edges&start=0,1&count=1,1&step=1,1"

	failing.Store(true)
	if a := ask[description](s, "node?path=edges").Axes[0]; !strings.Contains(a.Failure, "the line is down") {
		t.Errorf("the axis is described as %+v", a)
	}
	s.expect(502, "GET", "/api/texts?"+window)
	failing.Store(false)
	if got := s.texts(window); got != `["2000-01-02T00:00:00"]` {
		t.Errorf("afterwards the bound is %s", got)
	}
	if a := ask[description](s, "node?path=edges").Axes[0]; a.Failure != "" || a.Coordinate != "time" {
		t.Errorf("afterwards the axis is described as %+v", a)
	}
}

func TestNothingIsReadAboveTheStore(t *testing.T) {
	st := &spy{Store: storeOf(t, map[string]string{"zarr.json": v3Group, "g/zarr.json": v3Group})}
	create[int32](t, st, "time", along("time", 2, dtype.Int32, nil), 1, 2)
	create[int8](t, st, "g/a", zarr.ArraySpec{Shape: []int64{2, 2}, DataType: dtype.Int8, DimensionNames: []string{"time", "nv"}})
	for folder, path := range map[string]string{"g": "a", "g/a": ""} {
		st.take()
		s := start(t, store.Sub(st, folder), Config{})
		if a := ask[description](s, "node?path="+path).Axes[0]; a != (axis{}) {
			t.Errorf("serving %s, the axis is %+v", folder, a)
		}
		s.numbers("start=0,0&count=2,2&step=1,1&path=" + path)
		if above := slices.DeleteFunc(st.take(), func(get string) bool { return strings.HasPrefix(get, folder+"/") }); len(above) > 0 {
			t.Errorf("serving %s has read %q", folder, above)
		}
	}
}

func TestBackgroundOfAnImageIsNotMissing(t *testing.T) {
	objects := map[string]string{".zgroup": `{"zarr_format":2}`}
	for group, attributes := range map[string]string{"image": `{"multiscales":[{"version":"0.4","datasets":[{"path":"0"}]}]}`, "dataset": "{}"} {
		objects[group+"/.zgroup"], objects[group+"/.zattrs"] = `{"zarr_format":2}`, attributes
		objects[group+"/0/.zarray"] = `{"zarr_format":2,"shape":[1,1],"chunks":[1,1],"dtype":"|u1","fill_value":0,"order":"C","compressor":null,"filters":null}`
		objects[group+"/0/.zattrs"] = `{"_ARRAY_DIMENSIONS":["y","x"]}`
	}
	s := start(t, storeOf(t, objects), Config{})
	for path, want := range map[string]string{"image/0": "[0]", "dataset/0": "[NaN]"} {
		if _, got := s.numbers("start=0,0&count=1,1&step=1,1&path=" + path); got != want {
			t.Errorf("the fill value of %s is drawn as %s", path, got)
		}
	}
}

func TestOpeningAxes(t *testing.T) {
	// Each axis is 10 long, or as long as the number after its name.
	for dimensions, want := range map[string]string{
		"time lat lon":        "lat lon time",
		"time lon lat":        "lat lon time",
		"lat lon time":        "lat lon time",
		"lon3 time lat2":      "lat2 lon3 time",
		"lon lat depth time1": "lat lon depth",
		"time depth lat lon1": "depth lat time",
		"lat depth":           "depth lat lat",
		"time depth":          "depth time time",
		"lon time":            "time lon time",
		"time station":        "time station time",
		"row column time":     "row column time",
		"time depth a b":      "a b time",
		"a b c":               "b c a",
		"a b c3":              "a b b",
	} {
		names := strings.Fields(dimensions)
		shape, axes := make([]int64, len(names)), make([]axis, len(names))
		for i, text := range names {
			name := strings.TrimRight(text, "0123456789")
			if _, err := fmt.Sscan(text[len(name):], &shape[i]); err != nil {
				shape[i] = 10
			}
			axes[i].direction = convention.Direction(name, nil)
		}
		if y, x, along := openingAxes(shape, axes); strings.Join([]string{names[y], names[x], names[along]}, " ") != want {
			t.Errorf("(%s) opens with the axes %d, %d and %d, not %s", dimensions, y, x, along, want)
		}
	}
}

func TestCourse(t *testing.T) {
	for _, c := range []struct {
		direction role.Direction
		values    []float64
		want      course
	}{
		{role.Latitude, []float64{-10, 0, 10}, course{Upwards: true, First: -10, Step: 10}},
		{role.Longitude, []float64{20, 10, 0}, course{Leftwards: true, First: 20, Step: -10}},
		{role.Longitude, []float64{350, 0, 10}, course{Upwards: true}},
		{role.Longitude, []float64{0, 350, 340}, course{Leftwards: true}},
		{role.Down, []float64{0, 10, 500}, course{}},
		{role.Down, []float64{1000, 850, 500}, course{Upwards: true}},
		{role.Up, []float64{2, 10, 100}, course{Upwards: true}},
		{role.Unknown, []float64{9, 4, 1}, course{}},
	} {
		if got := courseOf(c.direction, []float64{0, 1, 2}, c.values); got != c.want {
			t.Errorf("%v in the direction %d: got %+v, want %+v", c.values, c.direction, got, c.want)
		}
	}
}

func TestDateTicks(t *testing.T) {
	for _, c := range []struct {
		calendar, units string
		low, high       float64
		want            string
	}{
		{"noleap", "days since 2000-01-01", 365, 729, "365=2001-01-01 455=2001-04-01 546=2001-07-01 638=2001-10-01"},
		{"360_day", "days since 2000-01-01", 57, 61, "57=2000-02-28 58=2000-02-29 59=2000-02-30 60=2000-03-01 61=2000-03-02"},
		{"standard", "hours since 2000-01-01", 5, 25, "6=2000-01-01T06 12=2000-01-01T12 18=2000-01-01T18 24=2000-01-02"},
		{"standard", "days since 2000-01-01", 2.5, 2.5, "2.5=2000-01-03T12"},
		{"standard", "days since 2000-01-01", -1e308, 1e308, ""},
	} {
		dates, err := calendar.Named(c.calendar)
		check(t, err)
		clock, err := dates.Clock(c.units)
		check(t, err)
		var got []string
		for _, tick := range dateTicks(clock, c.low, c.high, 5) {
			got = append(got, fmt.Sprint(tick.Value, "=", strings.TrimSuffix(strings.TrimSuffix(tick.Label, ":00:00"), "T00")))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("from %v to %v %s: got %s, want %s", c.low, c.high, c.units, got, c.want)
		}
	}
}

func TestCurvedGridHasNorthUp(t *testing.T) {
	st := storeOf(t, map[string]string{"zarr.json": v3Group})
	grid := func(units string) zarr.ArraySpec {
		return zarr.ArraySpec{Shape: []int64{2, 2}, DataType: dtype.Float32, DimensionNames: []string{"i", "j"}, Attributes: attrs{"units": units}}
	}
	// North lies along j, and east against i, across the seam.
	create[float32](t, st, "phi", grid("degrees_north"), 50, 54, 51, 55)
	create[float32](t, st, "lambda", grid("degrees_east"), 2, 3, 358, 359)
	create[int8](t, st, "a", zarr.ArraySpec{
		Shape: []int64{2, 2, 9}, DataType: dtype.Int8, DimensionNames: []string{"i", "j", "member"}, Attributes: attrs{"coordinates": "absent lambda phi"},
	})
	d := ask[description](start(t, st, Config{}), "node?path=a")
	if i, j := d.Axes[0].Course, d.Axes[1].Course; d.Opening != [3]int{1, 0, 2} || i == nil || j == nil || !i.Leftwards || !j.Upwards {
		t.Errorf("it opens with the axes %v, where i runs %+v and j %+v", d.Opening, i, j)
	}
}
