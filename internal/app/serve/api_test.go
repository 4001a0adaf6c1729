package serve

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

func create[T any](t *testing.T, st store.Store, path string, spec zarr.ArraySpec, values ...T) {
	t.Helper()
	a, err := zarr.CreateArray(t.Context(), st, path, spec)
	check(t, err)
	if len(values) > 0 {
		check(t, zarr.Write(t.Context(), a, values))
	}
}

func ask[T any](s site, route string) (result T) {
	s.Helper()
	check(s.T, json.Unmarshal([]byte(s.expect(200, "GET", "/api/"+route).body), &result))
	return result
}

func (s site) numbers(query string) (f frame, values string) {
	s.Helper()
	return s.frame("numbers?" + query)
}

// texts gives "" for what is missing.
func (s site) texts(query string) string {
	s.Helper()
	return fmt.Sprintf("%q", ask[struct{ Texts []string }](s, "texts?"+query).Texts)
}

func (s site) frame(route string) (f frame, values string) {
	s.Helper()
	a := s.expect(200, "GET", "/api/"+route)
	head, err := url.PathUnescape(a.header.Get("Frame"))
	check(s.T, err)
	check(s.T, json.Unmarshal([]byte(head), &f))
	n := nd.Whole(f.Count).Len()
	out := map[string]any{"float32": make([]float32, n), "float64": make([]float64, n), "int64": make([]int64, n), "uint64": make([]uint64, n)}[f.Type]
	used, err := binary.Decode([]byte(a.body), binary.LittleEndian, out)
	check(s.T, err)
	f.damaged = []byte(a.body[used:])
	return f, fmt.Sprint(out)
}

func TestValues(t *testing.T) {
	st := &spy{Store: memstore.New()}
	create[int16](t, st, "g/a", zarr.ArraySpec{
		Shape: []int64{3, 4}, ChunkShape: []int64{1, 2}, ShardShape: []int64{2, 4}, DataType: dtype.Int16,
		DimensionNames: []string{"time", "x"}, Attributes: map[string]any{"_FillValue": 6, "units": "K", "scale_factor": 0.5},
	}, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)
	create[int64](t, st, "g/time", zarr.ArraySpec{Shape: []int64{3}, DataType: dtype.Int64, Attributes: map[string]any{"units": "hours since 2024-02-28"}}, 0, 30, 1<<53+1)
	create(t, st, "g/x", zarr.ArraySpec{Shape: []int64{2}, DataType: dtype.String}, "too", "short")
	create(t, st, "scalar", zarr.ArraySpec{DataType: dtype.Float64}, 0.1)
	s := start(t, st, Config{})

	d := ask[description](s, "node?path=g/a")
	if got := fmt.Sprintln(d.Type, d.Shape, d.Chunks, d.Shards, d.Coded, d.Units, d.Axes[0].Coordinate, d.Axes[1].Coordinate); got != "int16 [3 4] [1 2] [2 4] true K g/time \n" {
		t.Errorf("the array is described as %s", got)
	}
	const window = "path=g/a&start=1,0&count=2,2&step=1,2"
	if f, got := s.numbers(window); got != "[2 NaN 4 5]" || !slices.Equal(f.Range, []float64{2, 5}) {
		t.Errorf("the window has %s, from %v", got, f.Range)
	}
	ask[description](s, "node?path=g/a")
	st.take()
	if _, got := s.numbers(window + "&raw"); got != "[4 6 8 10]" {
		t.Errorf("the raw window has %s", got)
	}
	if gets := st.take(); len(gets) > 0 {
		t.Errorf("the second read missed the cache: %q", gets)
	}
	if _, got := s.numbers("path=scalar"); got != "[0.1]" {
		t.Errorf("the scalar is %s", got)
	}
	if got := s.texts("path=g/time&start=2&count=1&step=1"); got != `["9007199254740993"]` {
		t.Errorf("the text is %s", got)
	}
	if got := ask[[]string](s, "labels?path=g/time&at=1,0,2"); !slices.Equal(got, []string{"2024-02-29T06:00:00", "2024-02-28T00:00:00", "9007199254740993"}) {
		t.Errorf("the labels are %q", got)
	}
	for _, route := range []string{
		"numbers?path=g/a", "numbers?path=g/x&start=0&count=1&step=1", "numbers?path=g/time&start=3&count=1&step=1",
		"numbers?path=g/time&start=0&count=0&step=1", "numbers?path=g/time&start=0&count=1&step=0", "numbers?path=g/time&start=-1&count=1&step=1",
		"numbers?path=g/time&start=0&count=3&step=9223372036854775807", "labels?path=g/time&at=3", "labels?path=g/a&at=0", "labels?path=g/time", "members?from=x",
		"piece?path=scalar", "dates?path=g/a&low=0&high=1&count=3", "dates?path=g/time&low=NaN&high=1&count=3",
	} {
		s.expect(400, "GET", "/api/"+route)
	}
	s.expect(404, "GET", "/api/node?path=none")
}

func TestWorkIsBounded(t *testing.T) {
	st := &spy{Store: memstore.New()}
	for name, spec := range map[string]zarr.ArraySpec{
		"wide":  {Shape: []int64{1e5, 1e5}, ChunkShape: []int64{3000, 3000}},
		"fine":  {Shape: []int64{1 << 62, 1 << 62}, ChunkShape: []int64{2, 2}},
		"solid": {Shape: []int64{2e4, 2e4}, ChunkShape: []int64{2e4, 2e4}},
		"plain": {Shape: []int64{2e4, 2e4}, ChunkShape: []int64{2e4, 2e4}, Compressors: []codec.Config{}},
	} {
		spec.DataType, spec.Fill = dtype.Float32, 7
		create[float32](t, st, name, spec)
	}
	s := start(t, st, Config{})

	w := ask[window](s, "fit?path=wide&start=0,0&count=100000,100000&step=1,1")
	if gets := slices.DeleteFunc(st.take(), func(get string) bool { return !strings.Contains(get, "/c/") }); len(gets) > 0 || w.Start[0] > 5e4 || w.last(0) < 5e4 || w.Count[0] < 1000 || w.Count[0] > 3000 {
		t.Errorf("it opens with %v, after reading %q", w, gets)
	}
	ask[description](s, "node?path=fine")
	st.take()
	f, values := s.numbers(fmt.Sprintf("path=fine&start=0,0&count=1024,1024&step=%d,%[1]d", 1<<52))
	chunks := slices.DeleteFunc(st.take(), func(get string) bool { return !strings.Contains(get, "/c/") })
	if gets := len(chunks); gets > maxChunks || gets < maxChunks/2 || f.Whole.Chunks != 1<<20 || strings.Count(values, "7") != gets {
		t.Errorf("a view of %v chunks took %d requests for %v values", f.Whole.Chunks, gets, f.Count)
	}
	if middle := f.Start[0]>>52 + f.Count[0]/2; math.Abs(float64(middle-512)) > 1 {
		t.Errorf("what is read lies around row %d of 1024", middle)
	}
	if a := s.expect(400, "GET", "/api/numbers?path=solid&start=0,0&count=2,2&step=1,1"); !strings.Contains(a.body, "1526 MiB") {
		t.Errorf("a huge chunk gets %q", a.body)
	}
	if _, got := s.numbers("path=plain&start=0,0&count=2,1&step=1,1"); got != "[7 7]" {
		t.Errorf("part of a huge chunk without compression is %s", got)
	}
	s.expect(400, "GET", "/api/numbers?path=plain&start=0,0&count=20000,20000&step=1,1")
}

func TestAbandonedRequestStopsReading(t *testing.T) {
	st := &spy{Store: storeOf(t, map[string]string{"zarr.json": v3Array})}
	ctx, abandon := context.WithCancel(t.Context())
	stopped := make(chan error)
	st.instead = func(ctx context.Context, key string) (*store.Object, error) {
		if key == "c/0" {
			abandon()
			<-ctx.Done()
			stopped <- ctx.Err()
		}
		return nil, ctx.Err()
	}
	_, _ = start(t, st, Config{}).try(ctx, "GET", "/api/numbers?start=0&count=2&step=1")
	if err := <-stopped; err != context.Canceled { //nolint:errorlint // it comes straight from the context
		t.Errorf("the read ended with %v", err)
	}
}

func TestMembersComeInPages(t *testing.T) {
	objects := map[string]string{"zarr.json": v3Group, "bad/zarr.json": "{"}
	for i := range membersPerPage {
		objects[fmt.Sprintf("m%03d/zarr.json", i)] = v3Array
	}
	s := start(t, storeOf(t, objects), Config{})
	type page struct {
		Members []summary
		More    int
	}
	if p := ask[page](s, "members"); p.More != 1 || p.Members[0].Kind != "broken" || p.Members[1].Type != "uint8" {
		t.Errorf("the first page starts with %v, and leaves %d", p.Members[:2], p.More)
	}
	if p := ask[page](s, fmt.Sprint("members?from=", membersPerPage)); p.More != 0 || len(p.Members) != 1 || p.Members[0].Path != "m499" {
		t.Errorf("the second page is %v", p)
	}
	if p := ask[page](s, "members?match=M49"); p.More != 0 || len(p.Members) != 10 || p.Members[9].Path != "m499" {
		t.Errorf("the filter leaves %v", p)
	}
}
