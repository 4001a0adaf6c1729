package extend_test

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/transfer"
)

func expectResult(t *testing.T, got transfer.Appended, length, added, kept, replaced int64) {
	t.Helper()
	if want := (transfer.Appended{Dimension: got.Dimension, Length: length, Added: added, Kept: kept, Replaced: replaced}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestSourcesGoByTheirCoordinateAndWhatIsThereIsSkipped(t *testing.T) {
	for _, memory := range []int64{0, 1} {
		s := days(1, 2).consolidated(t, 3)
		done, _, err := add(t.Context(), s, transfer.AppendOptions{Memory: memory}, days(8).store(t, 3), days(2, 3, 4).store(t, 2), days(6, 7).store(t, 3))
		testkit.Must(t, err)
		expectResult(t, done, 7, 5, 1, 0)
		days(1, 2, 3, 4, 6, 7, 8).expect(t, s)

		before := testkit.Contents(t, s)
		expectResult(t, mustAdd(t, s, days(3, 7, 8).store(t, 3), days(2).store(t, 3)), 7, 0, 4, 0)
		if !maps.Equal(testkit.Contents(t, s), before) {
			t.Error("a rerun has changed something")
		}
		if strings.Contains(before["zarr.json"]+before["v/zarr.json"], "actual_range") {
			t.Error("actual_range is still there")
		}
	}
}

func TestValuesTakeTheDestinationsPackingUnitsAndAxes(t *testing.T) {
	packed := array{dimensions: "time=1 x=3", dtype: dtype.Int16, values: []float64{0, 2, 4}, attributes: `"scale_factor": 0.5, "add_offset": 10, "_FillValue": -1`}
	s := days(1).with("v", packed).store(t, 3)
	source := days(2, 3).
		with("time", array{dimensions: "time=2", dtype: dtype.Int32, values: []float64{0, 24}, attributes: `"units": "hours since 2000-01-03", "bounds": "edges"`}).
		with("edges", array{dimensions: "time=2 two=2", values: []float64{0, 24, 24, 48}}).
		with("v", array{dimensions: "x=3 time=2", values: []float64{11, 12, 13.1, math.NaN(), 15, 16}}).
		with("extra", array{dimensions: "x=3", values: []float64{1, 2, 3}}).store(t, 3)
	_, notes, err := add(t.Context(), s, transfer.AppendOptions{}, source)
	testkit.Must(t, err)
	days(1, 2, 3).with("v", array{values: []float64{0, 2, 4, 2, 6, 10, 4, -1, 12}}).expect(t, s)
	for _, note := range []string{"now has consolidated metadata", "v is rounded", "extra is left out"} {
		if !strings.Contains(notes, note) {
			t.Errorf("the notes lack %q:\n%s", note, notes)
		}
	}
	expectResult(t, mustAdd(t, s, source), 3, 0, 2, 0)
}

func TestASourceWithAScalarCoordinateIsOneSlice(t *testing.T) {
	with := func(numbers ...float64) dataset {
		d := days(numbers...)
		v := d["v"]
		v.attributes = `"coordinates": "count"`
		return d.with("v", v).with("count", array{dimensions: d["time"].dimensions, values: numbers})
	}
	slice := func(day float64) store.Store {
		d := with(day)
		for path, a := range d {
			a.dimensions = strings.ReplaceAll(a.dimensions, "time=1", "")
			d[path] = a
		}
		return d.store(t, 3)
	}
	s := with(1).consolidated(t, 2)
	mustAdd(t, s, slice(3), slice(2))
	with(1, 2, 3).expect(t, s)
}

func TestARefusalNamesItsCauseAndChangesNothing(t *testing.T) {
	small := array{dimensions: "time=2 x=3", dtype: dtype.Int8, values: days(1, 3)["v"].values, attributes: `"units": "K"`}
	start := testkit.Contents(t, days(1, 3).with("v", small).store(t, 3))
	one := func(path string, a array) []dataset { return []dataset{days(4).with(path, a)} }
	day := func(value float64, attributes string) []dataset {
		return one("time", array{dimensions: "time=1", values: []float64{value}, attributes: attributes})
	}
	three := []float64{1, 2, 3}
	for want, c := range map[string]struct {
		sources []dataset
		options transfer.AppendOptions
	}{
		"a: it lacks the variable deep/w":            {sources: one("deep/w", array{})},
		"a: the destination has no variable u":       {sources: one("u", array{dimensions: "time=1", values: three[:1]})},
		"a: x has the dimension time":                {sources: one("x", array{dimensions: "time=1", values: three[:1]})},
		"a: x: it has 9 where the destination has 7": {sources: one("x", array{dimensions: "x=3", values: []float64{5, 6, 9}})},
		"a: v: it has the length 2 along x":          {sources: one("v", array{dimensions: "time=1 x=2", values: three[:2]})},
		`a: v: it has the dimensions ["time" "y"]`:   {sources: one("v", array{dimensions: "time=1 y=3", values: three})},
		`a: v: it has the dimensions ["x"]`:          {sources: one("v", array{dimensions: "x=3", values: three})},
		`a: v: its units are "degC"`:                 {sources: one("v", array{dimensions: "time=1 x=3", values: three, attributes: `"units": "degC"`})},
		"a: v: a value is missing":                   {sources: one("v", array{dimensions: "time=1 x=3", values: []float64{1, 2, math.NaN()}})},
		"a: v has 2 positions along time":            {sources: one("v", days(4, 5)["v"])},
		"its calendar is noleap":                     {sources: day(4, `"units": "days since 2000-01-01", "calendar": "noleap", "bounds": "edges"`)},
		"a: time: it has a missing value":            {sources: day(math.NaN(), days(1)["time"].attributes)},
		"a: time: 2000-01-03T00:00:00 is not in":     {sources: []dataset{days(2)}},
		"a: time: 2000-01-01T00:00:00 is not in":     {sources: []dataset{days(0, 1)}},
		"a: time: it repeats or runs backwards":      {sources: []dataset{days(5, 4)}},
		"b and a overlap":                            {sources: []dataset{days(5, 6), days(4, 5)}},
		"a and b overlap":                            {sources: []dataset{days(3), days(3, 4)}},
		"b: v: ":                                     {sources: []dataset{days(4), days(5, 6, 13)}},
		"a: v: 2000-01-04T00:00:00 is there already": {sources: []dataset{days(3, 4).with("v", days(5, 4)["v"])}},
		"a: v: ": {[]dataset{days(3, 13).with("deep/w", days(4, 5)["deep/w"])}, transfer.AppendOptions{Replace: true}},
		`no dimension "day", but only time, two, x`: {[]dataset{days(4)}, transfer.AppendOptions{Dimension: "day"}},
		"there is nothing to append":                {},
	} {
		s := testkit.Holding(t, start)
		var sources []store.Store
		for _, d := range c.sources {
			sources = append(sources, d.store(t, 3))
		}
		if _, notes, err := add(t.Context(), s, c.options, sources...); err == nil || !strings.Contains(err.Error(), want) || notes != "" {
			t.Errorf("got %v and the notes %q, want an error with %q", err, notes, want)
		}
		if !maps.Equal(testkit.Contents(t, s), start) {
			t.Errorf("%s: the destination has changed", want)
		}
	}
}

func TestARefusalSaysHowToGoOn(t *testing.T) {
	field := func(dimensions string, values ...float64) array { return array{dimensions: dimensions, values: values} }
	narrow := days(1)["v"]
	narrow.dtype = dtype.Int8
	start := testkit.Contents(t, days(1).with("v", narrow).with("height", field("x=3", 1, 2, 3)).with("y", field("", 4)).store(t, 3))
	for _, c := range []struct {
		source dataset
		want   string
	}{
		{days(2).with("u", field("time=1", 1)), "Options.Variables"},
		{days(2).with("y", field("y=2", 4, 5)), "Options.Where"},
		{days(2).with("v", field("time=1 x=4", 1, 2, 3, 4)), "Options.Where"},
		{days(2).with("x", field("x=3", 365, 366, 367)), "Options.Where"},
		{days(2).with("height", field("x=3", 1.01, 2, 3)), "Options.KeepBits"},
		{days(2).with("height", field("x=3", 1, 2, 5)), ""},
		{days(1).with("deep/w", field("x=3 time=1", -10.01, -11, -12)), "Options.KeepBits"},
		{days(20), "Options.Concat"},
	} {
		_, _, err := add(t.Context(), testkit.Holding(t, start), transfer.AppendOptions{}, c.source.store(t, 3))
		if got := regexp.MustCompile(`\bOptions\.\w+`).FindString(fmt.Sprint(err)); err == nil || got != c.want {
			t.Errorf("got %v, want a refusal that names %q", err, c.want)
		}
	}
}

func TestADayCostsTheSameHoweverManyThereAre(t *testing.T) {
	series := func(from, to int) dataset {
		var numbers []float64
		for day := from; day < to; day++ {
			numbers = append(numbers, float64(day))
		}
		return small(numbers...).with("deep/w", array{})
	}
	var costs []int64
	for _, length := range []int{120, 1200} {
		s := series(0, length).consolidated(t, 3)
		var requests atomic.Int64
		mustAdd(t, hookstore.Wrap(s, func(_ string, do func() error) error {
			requests.Add(1)
			return do()
		}), series(length, length+1).store(t, 3))
		costs = append(costs, requests.Load())

		// Earlier days are found all the same.
		done := mustAdd(t, s, series(5, 7).store(t, 3), series(length, length+2).store(t, 3))
		expectResult(t, done, int64(length)+2, 1, 3, 0)
		series(0, length+2).expect(t, s)
	}
	if costs[0] != costs[1] {
		t.Errorf("a day took %d requests", costs)
	}
}

func TestReplaceOverwritesOnlyTheSlicesThatDiffer(t *testing.T) {
	s := days(1, 2, 3, 4).consolidated(t, 3)
	source := days(2, 3, 4, 5).with("deep/w", days(9, 3, 8, 5)["deep/w"]).store(t, 3)
	done, _, err := add(t.Context(), s, transfer.AppendOptions{Replace: true}, source)
	testkit.Must(t, err)
	expectResult(t, done, 5, 1, 1, 2)
	days(1, 2, 3, 4, 5).with("deep/w", days(1, 9, 3, 8, 5)["deep/w"]).expect(t, s)
}

func TestOtherCoordinatesThanTime(t *testing.T) {
	along := func(values ...float64) dataset {
		return dataset{"k": {dimensions: "k=" + string(rune('0'+len(values))), values: values}}
	}
	for _, c := range []struct{ there, given, want []float64 }{
		{[]float64{900, 700}, []float64{700, 500}, []float64{900, 700, 500}},
		{[]float64{900, 700}, []float64{800}, nil},
		{[]float64{900}, []float64{500}, []float64{900, 500}},
		{[]float64{}, []float64{3, 2}, []float64{3, 2}},
		{[]float64{4, 9, 2}, []float64{9, 7, 1}, []float64{4, 9, 2, 7, 1}}, // only names
		{[]float64{4, 9, 2}, []float64{7, 7}, nil},
		{[]float64{4, 9, 4}, []float64{4}, nil},
	} {
		s, source := along(c.there...).store(t, 3), along(c.given...).store(t, 3)
		if _, _, err := add(t.Context(), s, transfer.AppendOptions{}, source); err == nil || !strings.Contains(err.Error(), "has to name one of k") {
			t.Errorf("without a dimension: %v", err)
		}
		if _, _, err := add(t.Context(), s, transfer.AppendOptions{Dimension: "k"}, source); (err != nil) != (c.want == nil) {
			t.Errorf("%v after %v: got the error %v", c.given, c.there, err)
		} else if err == nil {
			along(c.want...).expect(t, s)
		}
	}
}

func TestGroupsWithCoordinatesOfTheirOwnGrowApart(t *testing.T) {
	both := func(top, below dataset) dataset {
		for path, a := range below {
			top = top.with("monthly/"+path, a)
		}
		return top
	}
	s := both(days(1, 2), days(1)).consolidated(t, 3)
	mustAdd(t, s, both(days(3), days(1, 30, 60)).store(t, 3))
	both(days(1, 2, 3), days(1, 30, 60)).expect(t, s)

	part, sources := must(zarr.OpenGroup(t.Context(), s, "deep")), []transfer.Source{source("a", days(4).store(t, 3), "deep")}
	if _, err := transfer.Append(t.Context(), part, sources, transfer.AppendOptions{}); err == nil || !strings.Contains(err.Error(), "in a group above") {
		t.Errorf("an append to a part of the dataset: %v", err)
	}
}

func TestWithoutACoordinateARerunIsKnownByItsValuesOrRefused(t *testing.T) {
	bare := func(numbers ...float64) dataset { return days(numbers...).with("time", array{}) }
	s := bare(5).consolidated(t, 3)
	first, second := bare(2, 1).store(t, 3), bare(3).store(t, 3)
	expectResult(t, mustAdd(t, s, first), 3, 2, 0, 0)
	expectResult(t, mustAdd(t, s, first), 3, 0, 2, 0)
	expectResult(t, mustAdd(t, s, first, second), 4, 1, 2, 0)
	bare(5, 2, 1, 3).expect(t, s)
	if _, _, err := add(t.Context(), s, transfer.AppendOptions{Replace: true}, second); err == nil {
		t.Error("it has replaced without a coordinate")
	}

	dry := dataset{"rain": {dimensions: "time=1 x=5", values: make([]float64, 5)}}
	if _, _, err := add(t.Context(), dry.store(t, 3), transfer.AppendOptions{}, dry.store(t, 3)); err == nil || !strings.Contains(err.Error(), "nothing tells a rerun") {
		t.Errorf("a second day without rain: %v", err)
	}
}

func TestArraysThatOthersLeftOfUnequalLengthAreMendedOnlyByEqualValues(t *testing.T) {
	for _, ahead := range []string{"v", "time"} {
		s := days(1).with(ahead, days(1, 2, 3)[ahead]).consolidated(t, 3)
		before := testkit.Contents(t, s)
		for _, other := range []dataset{days(2), days(4, 5)} {
			if _, _, err := add(t.Context(), s, transfer.AppendOptions{}, other.store(t, 3)); err == nil || !maps.Equal(testkit.Contents(t, s), before) {
				t.Errorf("with %s ahead, %v gave the error %v", ahead, other["time"].values, err)
			}
		}
		mustAdd(t, s, days(2, 3, 4).store(t, 3))
		days(1, 2, 3, 4).expect(t, s)
	}
}

func TestATimeThatWasRoundedAnotherWayIsTheSameTime(t *testing.T) {
	const hour = 45000 + 1.0/24
	at := func(day float64) dataset {
		return dataset{"time": {dimensions: "time=1", values: []float64{day}, attributes: `"units": "days since 1900-01-01"`}}
	}
	expectResult(t, mustAdd(t, at(hour).store(t, 3), at(math.Nextafter(hour, 1e9)).store(t, 3)), 1, 0, 1, 0)
}

func TestRoundingCodecsSpareMarksAndCoordinatesAndShowARerunAsEqual(t *testing.T) {
	rounding := zarr.ArraySpec{Filters: []codec.Config{codec.BitRound(2)}}
	v := func(values ...float64) array {
		return array{dimensions: "time=1 x=3", values: values, attributes: `"missing_value": [-9999, 1024]`}
	}
	for _, format := range []int{2, 3} {
		first := v(1, 2, 3)
		first.spec = rounding
		s := days(1).with("v", first).consolidated(t, format)
		second, third := days(2).with("v", v(-9999, 17, 1023)).store(t, 3), days(3).with("v", v(21, 1024, 5)).store(t, 3)
		mustAdd(t, s, second)
		mustAdd(t, s, third) // which encodes the same chunks again
		days(1, 2, 3).with("v", array{values: []float64{1, 2, 3, -9999, 16, 1023, 20, 1024, 5}}).expect(t, s)
		expectResult(t, mustAdd(t, s, second, third), 3, 0, 2, 0)
	}

	time := days(1)["time"]
	time.spec = rounding
	_, _, err := add(t.Context(), days(1).with("time", time).store(t, 3), transfer.AppendOptions{}, days(17).store(t, 3))
	if err == nil || !strings.Contains(err.Error(), "would round 2000-01-18") {
		t.Errorf("a date that is rounded: %v", err)
	}
}

func TestTextsAreNamesInAnyOrder(t *testing.T) {
	stations := func(names ...string) store.Store {
		s := testkit.Holding(t, nil)
		spec := zarr.ArraySpec{Shape: []int64{int64(len(names))}, ChunkShape: []int64{2}, ShardShape: []int64{4}, DataType: dtype.String, DimensionNames: []string{"station"}}
		testkit.Must(t, zarr.Write(t.Context(), must(zarr.CreateArray(t.Context(), s, "station", spec)), names))
		return s
	}
	s := stations("Oslo", "Rome")
	_, _, err := add(t.Context(), s, transfer.AppendOptions{Dimension: "station"}, stations("Lima", "Oslo", "Bern"))
	testkit.Must(t, err)
	if got := must(zarr.Read[string](t.Context(), must(zarr.OpenArray(t.Context(), s, "station")))); !slices.Equal(got, []string{"Oslo", "Rome", "Lima", "Bern"}) {
		t.Errorf("got %q", got)
	}
}

func TestCharactersAreJoinedForADestinationOfTexts(t *testing.T) {
	s, source := days(1).store(t, 3), days(2, 3).store(t, 3)
	texts := must(zarr.CreateArray(t.Context(), s, "run", zarr.ArraySpec{Shape: []int64{1}, DataType: dtype.String, DimensionNames: []string{"time"}}))
	spelled := must(zarr.CreateArray(t.Context(), source, "run", zarr.ArraySpec{
		Shape: []int64{2, 3}, DataType: must(dtype.FixedBytes(1)), DimensionNames: []string{"time", "string3"},
	}))
	testkit.Must(t, spelled.WriteValues(t.Context(), dtype.Values{Bytes: []byte("ab\x00cde")}))
	mustAdd(t, s, source)
	testkit.Must(t, texts.Refresh(t.Context()))
	if got := must(zarr.Read[string](t.Context(), texts)); !slices.Equal(got, []string{"", "ab", "cde"}) {
		t.Errorf("got %q", got)
	}
	expectResult(t, mustAdd(t, s, source), 3, 0, 2, 0)
}

func TestTheConsolidatedMetadataOfAGroupAboveFollows(t *testing.T) {
	below := func(d dataset) dataset {
		moved := dataset{}
		for path, a := range d {
			moved["daily/"+path] = a
		}
		return moved
	}
	for _, format := range []int{2, 3} {
		s := below(days(1)).consolidated(t, format)
		sources := []transfer.Source{source("a", days(2).store(t, 3), "")}
		must(transfer.Append(t.Context(), must(zarr.OpenGroup(t.Context(), s, "daily")), sources, transfer.AppendOptions{}))
		below(days(1, 2)).expect(t, s)
		days(1, 2).expect(t, store.Sub(s, "daily"))
	}
}
