package transfer_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit/proptest"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

// A variable is an array of float64. Without a shape it has one axis.
type variable struct {
	dimensions string
	values     []float64
	attributes map[string]any
	shape      []int64
}

type variables map[string]variable

func (all variables) store(t testing.TB) store.Store {
	s := memstore.New()
	for name, v := range all {
		dimensions := strings.Fields(v.dimensions)
		if v.shape == nil {
			v.shape = []int64{int64(len(v.values))}[:len(dimensions)]
		}
		a := must(zarr.CreateArray(t.Context(), s, name, zarr.ArraySpec{Shape: v.shape, DataType: dtype.Float64, DimensionNames: dimensions, Attributes: v.attributes}))
		check(t, zarr.Write(t.Context(), a, v.values))
	}
	return s
}

// days is a dataset in which the rain of each day is its number.
func days(times ...float64) variables {
	return variables{
		"time": {"time", times, map[string]any{"units": "days since 2023-01-01"}, nil},
		"rain": {"time", times, map[string]any{"units": "mm"}, nil},
		"x":    {dimensions: "x", values: []float64{10, 20}},
		"land": {dimensions: "x", values: []float64{0, 1}},
	}
}

func (all variables) with(name string, v variable) variables {
	all[name] = v
	return all
}

// named returns sources that are called s1, s2 and so on.
func named(path string, stores ...store.Store) (sources []transfer.Source) {
	for i, s := range stores {
		sources = append(sources, transfer.Source{Name: fmt.Sprint("s", i+1), Open: func(ctx context.Context) (*zarr.Node, error) { return zarr.OpenNode(ctx, s, path) }})
	}
	return sources
}

func joined(t testing.TB, sources []transfer.Source, opts transfer.Options) store.Store {
	t.Helper()
	dst := memstore.New()
	check(t, transfer.Join(t.Context(), sources, dst, "", opts))
	return dst
}

func wantFloats(t testing.TB, s store.Store, path string, want ...float64) {
	t.Helper()
	if got := must(zarr.Read[float64](t.Context(), must(node(t, s, path).AsArray()))); !slices.Equal(got, want) {
		t.Errorf("%q is %v, want %v", path, got, want)
	}
}

var alongTime = transfer.Options{Concat: "time"}

func TestSourcesThatDoNotFitAreRefusedByName(t *testing.T) {
	lacking := days(5)
	delete(lacking, "land")
	units := func(units string, more ...string) map[string]any {
		attributes := map[string]any{"units": units}
		for _, calendar := range more {
			attributes["calendar"] = calendar
		}
		return attributes
	}
	const misfit = "s2 does not go with s1: "
	for want, second := range map[string]variables{
		"s1 and s2 overlap: time runs from 2023-01-01T00:00:00 to 2023-01-03T00:00:00 in the first": days(2, 3),
		"from 2023-01-02T00:00:00 to 2023-01-02T00:00:00 in the second":                             days(1),
		"s2 and s1 overlap":                                            days(-1, 9),
		"s1 and s2 overlap":                                            days(5).with("time", variable{"time", []float64{24}, units("hours since 2023-01-02"), nil}),
		"s2: time: it has 2023-01-06":                                  days(4, 5, 5),
		"s2: time: it is not in order":                                 days(4, 6, 5),
		"s2: time: it has a missing value":                             days(5).with("time", variable{"time", []float64{5}, map[string]any{"missing_value": 5}, nil}),
		"s2: time has 1 positions along time, where rain has 2":        days(5).with("rain", variable{dimensions: "time", values: []float64{1, 2}}),
		misfit + "time runs from 2023-01-07":                           days(6, 5),
		misfit + "time: its calendar is noleap":                        days(5).with("time", variable{"time", []float64{5}, units("days since 2023-01-01", "noleap"), nil}),
		misfit + `rain: its units are "m", and not "mm"`:               days(5).with("rain", variable{"time", []float64{5}, units("m"), nil}),
		misfit + "it lacks land":                                       lacking,
		misfit + "it has snow, which the other lacks":                  days(5).with("snow", variable{dimensions: "time", values: []float64{1}}),
		misfit + `land has the dimensions ["y"], and not ["x"]`:        days(5).with("land", variable{dimensions: "y", values: []float64{0, 1}}),
		misfit + "x has 1 positions along x, and not 2":                days(5).with("x", variable{dimensions: "x", values: []float64{10}}),
		misfit + "x differs, and is not joined along time: at [1] it ": days(5).with("x", variable{dimensions: "x", values: []float64{10, 21}}),
		misfit + "land differs":                                        days(5).with("land", variable{"x", []float64{0, 1}, map[string]any{"scale_factor": 2}, nil}),
	} {
		dst := memstore.New()
		wantError(t, transfer.Join(t.Context(), named("", days(0, 2).store(t), second.store(t)), dst, "", alongTime), want)
		if keys(t, dst) != "" {
			t.Errorf("%s left %s", want, keys(t, dst))
		}
	}
	one := days(1).store(t)
	wantError(t, transfer.Join(t.Context(), named("", one, days(2).store(t)), memstore.New(), "", transfer.Options{Concat: "date"}),
		`date would be a new axis, since their dimensions are ["time" "x"]`)
	wantError(t, transfer.Join(t.Context(), named("", one, one), memstore.New(), "", transfer.Options{Concat: "run"}), "s1 and s2 are the same source")
	wantError(t, transfer.Join(t.Context(), named("", one), memstore.New(), "", transfer.Options{Concat: "land"}), "land is no dimension but a variable")
	wantError(t, transfer.Join(t.Context(), named("", days(0).store(t), one), one, "inside", alongTime), "s2: the destination overlaps the source")
}

func TestBothZerosAreOnePosition(t *testing.T) {
	negative := math.Copysign(0, -1)
	wantError(t, transfer.Join(t.Context(), named("", days(-1, negative).store(t), days(0, 1).store(t)), memstore.New(), "", alongTime), "s1 and s2 overlap")
	wantError(t, transfer.Join(t.Context(), named("", days(negative, 0).store(t), days(1).store(t)), memstore.New(), "", alongTime), "twice")
}

func TestWhatIsNotJoinedIsComparedByValue(t *testing.T) {
	packed := days(0).with("x", variable{"x", []float64{1, 2}, map[string]any{"scale_factor": 10}, nil})
	wantFloats(t, joined(t, named("", days(1).store(t), packed.store(t)), alongTime), "rain", 0, 1)

	// A field that is too large to hold is compared to its end.
	field := func(last float64) variable {
		return variable{dimensions: "y", values: append(make([]float64, 100_000), last)}
	}
	sources := named("", days(0).with("depth", field(1)).store(t), days(1).with("depth", field(2)).store(t))
	wantError(t, transfer.Join(t.Context(), sources, memstore.New(), "", transfer.Options{Concat: "time", Memory: 8 << 20}), "at [100000] it has 2")
	wantFloats(t, joined(t, sources, transfer.Options{Concat: "time", Variables: []string{"rain"}}), "rain", 0, 1)
	if got := joined(t, sources, transfer.Options{Concat: "time", Variables: []string{"land"}}); strings.Contains(keys(t, got), "time") {
		t.Errorf("a variable without the dimension comes with %s", keys(t, got))
	}
}

func TestSingleArraysGoByTheCoordinatesBesideThem(t *testing.T) {
	sources := named("rain", days(5, 6).store(t), days(1).store(t), days(3).store(t))
	wantFloats(t, joined(t, sources, alongTime), "", 1, 3, 5, 6)
	wantFloats(t, joined(t, sources, transfer.Options{Concat: "0", Where: "time=2023-01-03:2023-01-06"}), "", 3, 5)
}

func TestAJoinSaysWhatItChanges(t *testing.T) {
	rain := func(day, scale float64) store.Store {
		s := days(day).with("rain", variable{"time", []float64{3}, map[string]any{
			"scale_factor": scale, "actual_range": []float64{day, day}, "valid_max": day, "by": fmt.Sprint(day), "units": "mm",
		}, nil}).store(t)
		put(t, s, "notes.txt", "")
		return s
	}
	sources := named("", rain(2, 10), rain(1, 100))
	notes := must(transfer.NewJoinPlan(t.Context(), sources, memstore.New(), "", alongTime)).Notes()
	if want := []string{
		`leaves out what is no part of Zarr: "s1/notes.txt" and 1 more`,
		`rain: has the attributes of s2, from which others differ in ["by"]`,
		"rain: is unpacked into float64, since the sources differ in their packing",
	}; !slices.Equal(notes, want) {
		t.Errorf("the notes are %q", notes)
	}
	got := joined(t, sources, alongTime)
	wantFloats(t, got, "rain", 300, 30)
	if attributes := member(t, got, "rain/zarr.json", "attributes"); attributes != `{"by":"1","units":"mm"}` {
		t.Errorf("the attributes are %s", attributes)
	}
	if chunks := must(node(t, got, "time").AsArray()).ChunkShape(); chunks[0] != 2 {
		t.Errorf("the coordinate has the chunks %v", chunks)
	}
}

func TestAJoinIsTheSameHoweverItIsDone(t *testing.T) {
	stores := []store.Store{days(0, 1, 2).store(t), days(7).store(t), days(3, 4).store(t)}
	opts := transfer.Options{Concat: "time", Chunks: lengths(2), Resume: true}
	sources := named("", stores...)
	want := joined(t, sources, opts)
	wantFloats(t, want, "rain", 0, 1, 2, 3, 4, 7)

	inParts := memstore.New()
	for k := range 3 {
		p := must(transfer.NewJoinPlan(t.Context(), slices.Concat(sources[k:], sources[:k]), inParts, "", opts))
		check(t, p.Begin(t.Context()))
		from, to := p.Share(2-k, 3)
		check(t, p.Run(t.Context(), from, to))
	}
	rest := watch(inParts, -1)
	check(t, transfer.Join(t.Context(), sources, rest, "", opts))
	if sameBytes(t, inParts, want); chunkRequests(rest.puts) > 0 {
		t.Errorf("the parts have left %v", rest.puts)
	}
	for puts := 1; puts < 9; puts++ {
		dst := memstore.New()
		if err := transfer.Join(t.Context(), sources, watch(dst, puts), "", opts); !errors.Is(err, errCut) {
			t.Fatal(err)
		}
		check(t, transfer.Join(t.Context(), sources, dst, "", opts))
		sameBytes(t, dst, want)
	}
}

func TestASourceThatChangesEndsAJoin(t *testing.T) {
	overwrite := func(path string, values ...float64) func([]store.Store) []store.Store {
		return func(all []store.Store) []store.Store {
			check(t, zarr.Write(t.Context(), must(node(t, all[1], path).AsArray()), values))
			return all
		}
	}
	for name, change := range map[string]func([]store.Store) []store.Store{
		"values": overwrite("rain", 9),
		"static": overwrite("land", 0, 1),
		"attributes": func(all []store.Store) []store.Store {
			put(t, all[1], "zarr.json", `{"zarr_format":3,"node_type":"group","attributes":{"a":1}}`)
			return all
		},
		"added":   func(all []store.Store) []store.Store { return append(all, days(9).store(t)) },
		"removed": func(all []store.Store) []store.Store { return all[:2] },
	} {
		stores, dst := []store.Store{days(0).store(t), days(1).store(t), days(2).store(t)}, memstore.New()
		p := must(transfer.NewJoinPlan(t.Context(), named("", stores...), dst, "", alongTime))
		check(t, p.Begin(t.Context()))
		after := change(stores)
		wantError(t, transfer.Join(t.Context(), named("", after...), dst, "", transfer.Options{Concat: "time", Resume: true}), "a different job")
		if len(after) == len(stores) {
			wantError(t, p.Publish(t.Context()), "s2: the source has changed")
		}
		if strings.Contains(keys(t, dst), "zarr.json") {
			t.Errorf("%s: it is published", name)
		}
	}
}

// Parts have any layout and fill value, and some of their chunks are absent.
func TestAJoinHasTheValuesOfItsParts(t *testing.T) {
	proptest.Check(t, 60, func(t *proptest.T) {
		ctx, width := t.Context(), t.Between(1, 9)
		flat := must(zarr.CreateArray(ctx, memstore.New(), "", zarr.ArraySpec{Shape: []int64{0, width}, DataType: dtype.Int32, DimensionNames: []string{"time", "x"}}))
		var stores []store.Store
		var rows int64
		for range t.Between(1, 5) {
			length := t.Between(0, 8)
			spec := zarr.ArraySpec{
				Shape: []int64{length, width}, ChunkShape: []int64{t.Between(1, 9), t.Between(1, 9)}, DataType: []dtype.Type{dtype.Int32, dtype.Int16}[t.IntN(2)],
				DimensionNames: []string{"time", "x"}, Fill: t.IntN(2),
			}
			if t.OneIn(3) {
				spec.ShardShape = []int64{2 * spec.ChunkShape[0], spec.ChunkShape[1]}
			}
			s := memstore.New()
			a := must(zarr.CreateArray(ctx, s, "", spec))
			for range t.Int64N(2*length + 1) {
				check(t, zarr.Write(ctx, a, []int16{int16(t.IntN(99))}, zarr.At(t.Int64N(length)), zarr.At(t.Int64N(width))))
			}
			check(t, flat.Resize(ctx, rows+length, width))
			check(t, zarr.Write(ctx, flat, must(zarr.Read[int32](ctx, a)), zarr.Span(rows, rows+length)))
			if rows += length; t.OneIn(6) {
				stores = append(stores, unlisted{s})
			} else {
				stores = append(stores, s)
			}
		}
		opts := transfer.Options{Format: 2 + t.IntN(2), Shards: transfer.Shape{None: true}}
		if t.OneIn(2) {
			opts.Chunks = transfer.Shape{Names: []string{"x"}, Lengths: []int64{t.Between(1, 4)}}
		}
		if rows > 0 {
			opts.Select = []string{"", "::-2", "-1", "[0,-1,0]", fmt.Sprint(t.Int64N(rows), ":")}[t.IntN(5)]
		}
		if opts.Select != "-1" && opts.Chunks.Names != nil {
			opts.Chunks = lengths(t.Between(1, 12), opts.Chunks.Lengths[0])
		}
		want := memstore.New()
		check(t, transfer.Copy(ctx, &flat.Node, want, "", opts))
		opts.Concat = "time"
		read := func(s store.Store) []int32 { return must(zarr.Read[int32](ctx, must(node(t, s, "").AsArray()))) }
		if got := read(joined(t, named("", stores...), opts)); !slices.Equal(got, read(want)) {
			t.Fatalf("%+v gives %v, want %v", opts, got, read(want))
		}
	})
}

func TestObjectsThatLineUpAreCopiedAsTheyAre(t *testing.T) {
	part := func(length int64, shards ...int64) store.Store {
		s := memstore.New()
		counting(t, s, "", zarr.ArraySpec{Shape: []int64{3, length}, ChunkShape: []int64{2, 2}, ShardShape: shards})
		return s
	}
	for _, way := range []struct {
		parts    []store.Store
		opts     transfer.Options
		verbatim bool
	}{
		{[]store.Store{part(4), part(0), part(2), part(3)}, transfer.Options{}, true},
		{[]store.Store{part(4), part(3)}, transfer.Options{Select: "2:,2:"}, true},
		{[]store.Store{part(4, 2, 4), part(3, 2, 4)}, transfer.Options{}, true},
		{[]store.Store{part(2, 2, 4), part(3, 2, 4)}, transfer.Options{}, false},
		{[]store.Store{part(4), part(4, 2, 2)}, transfer.Options{}, false},
		{[]store.Store{part(3), part(4)}, transfer.Options{}, false},
		{[]store.Store{part(4), part(4)}, transfer.Options{Shards: lengths(2, 4)}, false},
	} {
		way.opts.Concat = "1"
		plan := must(transfer.NewJoinPlan(t.Context(), named("", way.parts...), memstore.New(), "", way.opts)).String()
		if strings.Contains(plan, "copying the objects as they are") != way.verbatim {
			t.Errorf("the plan is\n%s", plan)
		}
		got := values(t, joined(t, named("", way.parts...), way.opts), "")
		way.opts.Chunks = lengths(1, 1)
		sameValues(t, got, values(t, joined(t, named("", way.parts...), way.opts), ""))
	}
}

func TestSparseSourcesGiveASparseJoin(t *testing.T) {
	var stores []store.Store
	for range 2 {
		s := memstore.New()
		a := must(zarr.CreateArray(t.Context(), s, "", zarr.ArraySpec{Shape: []int64{1 << 20, 1 << 20}, ChunkShape: []int64{4, 4}, DataType: dtype.Int8}))
		check(t, zarr.Write(t.Context(), a, []int8{1}, zarr.At(5), zarr.At(9)))
		stores = append(stores, s)
	}
	for dimension, want := range map[string]string{"1": "c/1/2 c/1/262146 zarr.json", "run": "c/0/1/2 c/1/1/2 zarr.json"} {
		if got := keys(t, joined(t, named("", stores...), transfer.Options{Concat: dimension})); got != want {
			t.Errorf("along %s there is %s", dimension, got)
		}
	}
	ones := memstore.New()
	must(zarr.CreateArray(t.Context(), ones, "", zarr.ArraySpec{Shape: []int64{1 << 20, 1 << 20}, ChunkShape: []int64{4, 4}, DataType: dtype.Int8, Fill: 1}))
	got := joined(t, named("", stores[0], ones), transfer.Options{Concat: "run", Select: ":,5,8:10"})
	sameValues(t, values(t, got, ""), dtype.Values{Bytes: []byte{0, 1, 1, 1}})
}

func TestMonthsOfUnequalLengthAreNotDecodedManyTimes(t *testing.T) {
	for _, way := range []struct {
		opts transfer.Options
		most int
	}{
		{transfer.Options{}, 14},
		{transfer.Options{Chunks: lengths(1, -1)}, 14},
		{transfer.Options{Chunks: lengths(-1, 10)}, 12},
		{transfer.Options{Chunks: lengths(-1, 10), Memory: 2 << 20}, 12},
	} {
		var months []store.Store
		for _, length := range []int64{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31} {
			s := memstore.New()
			counting(t, s, "", zarr.ArraySpec{Shape: []int64{length, 1500}, ChunkShape: []int64{length, 1500}})
			months = append(months, watch(s, -1))
		}
		way.opts.Concat, way.opts.TempStore = "0", memstore.New()
		got, reads := values(t, joined(t, named("", months...), way.opts), ""), 0
		for _, s := range months {
			reads += chunkRequests(s.(*watched).gets)
		}
		if reads > way.most || len(got.Bytes) != 365*1500*4 {
			t.Errorf("%+v read %d chunks", way.opts, reads)
		}
	}
}

func TestSourcesThatCannotStayOpenAreOpenedAFewTimes(t *testing.T) {
	const count = 40
	var stores []store.Store
	var want []float64
	for day := 0.0; day < count; day++ {
		all := days(day)
		for name := range strings.SplitSeq("abcdefghijklmnop", "") {
			all[name] = all["rain"]
		}
		stores, want = append(stores, all.store(t)), append(want, day)
	}
	var opened atomic.Int64
	sources := named("", stores...)
	for i, s := range sources {
		sources[i].Open = func(ctx context.Context) (*zarr.Node, error) {
			opened.Add(1)
			return s.Open(ctx)
		}
	}
	wantFloats(t, joined(t, sources, transfer.Options{Concat: "time", Memory: 8 << 20}), "h", want...)
	// They are examined, copied and confirmed, and the coordinate's one chunk spans them all.
	if opened.Load() <= 3*count || opened.Load() > 8*count {
		t.Errorf("%d sources were opened %d times", count, opened.Load())
	}
}
