package scan_test

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/scan"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/internal/testkit/proptest"
	"github.com/zarr/zarr/store/memstore"
)

func TestAStreamHasTheValuesInOrderAndItsProgressEndsAtTheTotal(t *testing.T) {
	proptest.Check(t, 200, func(t *proptest.T) {
		a := drawArray(t, drawShape(t), drawType(t))
		picks := drawPicks(t, a.Shape)
		var got []string
		var done, total int64
		job := scan.NewJob(drawMemory(t), func(d, all int64) { done, total = d, all })
		check(job.Reader(scan.Select(a, picks)).Stream(t.Context(), 1, func(values dtype.Values) error {
			got = append(got, texts(a.Type, values)...)
			return nil
		}))
		if !slices.Equal(got, plainRead(t, a, picks)) || done != total || done != int64(len(got))*element.Expected(a.Type) {
			t.Fatalf("got %.10q, and %d of %d bytes", got, done, total)
		}
	})
}

// A canvas takes tiles, and fails for an element that comes twice.
type canvas struct {
	sync.Mutex
	view  scan.View
	cells map[int64]string
	twice bool
}

func (c *canvas) paint(tile scan.Tile) {
	c.Lock()
	defer c.Unlock()
	strides := nd.Strides(c.view.Tiling().Box().Shape)
	for i, text := range texts(c.view.Type(), tile.Values) {
		at := nd.Offset(tile.Position(int64(i)), strides)
		_, seen := c.cells[at]
		c.cells[at], c.twice = text, c.twice || seen
	}
}

func TestBlocksHaveEachElementOnce(t *testing.T) {
	proptest.Check(t, 100, func(t *proptest.T) {
		a := drawArray(t, drawShape(t), drawType(t))
		picks := drawPicks(t, a.Shape)
		c := &canvas{view: scan.Select(a, picks), cells: map[int64]string{}}
		check(scan.NewJob(drawMemory(t), nil).Reader(c.view).Blocks(t.Context(), func(tile scan.Tile) error {
			c.paint(tile)
			return nil
		}))
		for i, want := range plainRead(t, a, picks) {
			if got, seen := c.cells[int64(i)]; got != want || !seen || c.twice {
				t.Fatalf("element %d is %.10q, not %.10q; twice: %v", i, got, want, c.twice)
			}
		}
	})
}

func TestWhatIsNotReadAsStoredOrSurveyedIsFill(t *testing.T) {
	proptest.Check(t, 200, func(t *proptest.T) {
		a := drawArray(t, drawShape(t), drawType(t))
		picks := drawPicks(t, a.Shape).Grouped(a.Grid)
		c := &canvas{view: scan.Select(a, picks), cells: map[int64]string{}}
		var objects atomic.Int64
		listed := must(scan.NewJob(drawMemory(t), nil).Reader(c.view).Stored(t.Context(), c.paint, func(o scan.Object, _ int64) error {
			if o.Picked {
				objects.Add(1)
			}
			return o.Failure
		}))
		survey := must(scan.TakeSurvey(t.Context(), c.view, 1<<20))
		if c.twice || survey.Listed != listed || listed && survey.Objects != objects.Load() {
			t.Fatalf("twice: %v; visited %d objects, and the survey is %+v", c.twice, objects.Load(), survey)
		}
		fill, all := texts(a.Type, a.Fill)[0], c.view.Tiling().Box()
		for i, want := range plainRead(t, a, picks) {
			got, seen := c.cells[int64(i)]
			one := nd.Box{Origin: all.Position(int64(i)), Shape: slices.Repeat([]int64{1}, len(all.Shape))}
			if seen && got != want || (!seen || !survey.Holds(one)) && want != fill {
				t.Fatalf("element %d is %.10q, not %.10q; read: %v", i, got, want, seen)
			}
		}
	})
}

func TestAComparisonCountsWhatDiffersAndKeepsTheFirst(t *testing.T) {
	proptest.Check(t, 200, func(t *proptest.T) {
		shape, typ := drawShape(t), drawType(t)
		a, b, picks := drawArray(t, shape, typ), drawArray(t, shape, typ), drawPicks(t, shape)
		c := scan.Comparison{Types: [2]dtype.Type{typ, typ}, Equal: bytes.Equal}
		check(c.Run(t.Context(), scan.NewJob(drawMemory(t), nil).Reader(scan.Select(a, picks)), scan.Select(b, picks), [2]string{}))
		var want, got [][]int64
		others := plainRead(t, b, picks)
		for i, x := range plainRead(t, a, picks) {
			if x != others[i] {
				want = append(want, nd.Whole(picks.Shape()).Position(int64(i)))
			}
		}
		for _, m := range c.First {
			got = append(got, m.Position)
		}
		if c.Count.Int64() != int64(len(want)) || !slices.EqualFunc(got, want[:min(len(want), scan.MaxMismatches)], slices.Equal) {
			t.Fatalf("got %v, from %v; want %v", &c.Count, got, want)
		}
	})
}

// measured is a view that notes the most memory that one read has given.
type measured struct {
	scan.View
	most *atomic.Int64
}

func (m measured) Read(ctx context.Context, tile scan.Tile) error {
	err := m.View.Read(ctx, tile)
	for n, most := element.Memory(tile.Values), m.most.Load(); n > most && !m.most.CompareAndSwap(most, n); {
		most = m.most.Load()
	}
	return err
}

// The long strings come late, so that no sample at the start would show them.
func TestStringsAreChargedAtTheirRealSize(t *testing.T) {
	const memory, side, length = 256 << 10, 40, 5000
	values := slices.Repeat([]string{"short"}, side*side)
	copy(values[len(values)/2:], slices.Repeat([]string{strings.Repeat("x", length)}, len(values)))
	ctx, most := t.Context(), new(atomic.Int64)
	view := func(chunks ...int64) scan.View {
		spec := zarr.ArraySpec{Shape: []int64{side, side}, ChunkShape: chunks, DataType: dtype.String}
		a := must(zarr.CreateArray(ctx, memstore.New(), "", spec, zarr.WithConcurrency(1)))
		check(zarr.Write(ctx, a, values))
		return measured{scan.Whole(readable(a)), most}
	}
	rows, columns := view(1, 4), view(4, 1)
	for name, run := range map[string]func(*scan.Reader) error{
		"stream": func(r *scan.Reader) error { return r.Stream(ctx, memory, func(dtype.Values) error { return nil }) },
		"blocks": func(r *scan.Reader) error { return r.Blocks(ctx, func(scan.Tile) error { return nil }) },
		"compare": func(r *scan.Reader) error {
			c := scan.Comparison{Types: [2]dtype.Type{dtype.String, dtype.String}, Equal: bytes.Equal}
			return c.Run(ctx, r, rows, [2]string{})
		},
	} {
		most.Store(0)
		check(run(scan.NewJob(memory, nil).Reader(columns)))
		if most.Load() > memory || most.Load() < length {
			t.Errorf("%s: one read held %d bytes", name, most.Load())
		}
	}
}

func TestAStreamAcrossLongChunksDecodesEachOnce(t *testing.T) {
	for _, typ := range []dtype.Type{dtype.Int32, dtype.String} {
		var gets atomic.Int64
		s := hookstore.Wrap(memstore.New(), func(request string, do func() error) error {
			if strings.HasPrefix(request, "get c/") {
				gets.Add(1)
			}
			return do()
		})
		a := must(zarr.CreateArray(t.Context(), s, "", zarr.ArraySpec{Shape: []int64{100, 20}, ChunkShape: []int64{100, 1}, DataType: typ}))
		var got []string
		check(scan.NewJob(800, nil).Reader(scan.Whole(readable(a))).Stream(t.Context(), 1, func(values dtype.Values) error {
			got = append(got, texts(typ, values)...)
			return nil
		}))
		// Of strings, one chunk is read first to learn their size.
		if gets.Load() != map[bool]int64{false: 20, true: 21}[typ == dtype.String] || len(got) != 2000 {
			t.Errorf("%s: %d values took %d requests for 20 chunks", typ, len(got), gets.Load())
		}
	}
}

func TestAConversionIsAViewThatChangesNoValue(t *testing.T) {
	ctx := t.Context()
	a := must(zarr.CreateArray(ctx, memstore.New(), "", zarr.ArraySpec{Shape: []int64{4}, ChunkShape: []int64{2}, DataType: dtype.Int16, Fill: 7}))
	check(zarr.Write(ctx, a, []int16{1, -2}, zarr.Span(0, 2)))
	read := func(to dtype.Type) (all []byte, err error) {
		r := scan.NewJob(8, nil).Reader(scan.Convert(scan.Whole(readable(a)), to))
		err = r.Stream(ctx, 8, func(values dtype.Values) error {
			all = append(all, values.Bytes...)
			return nil
		})
		return all, err
	}
	if got := buffer.As[float32](must(read(dtype.Float32))); !slices.Equal(got, []float32{1, -2, 7, 7}) {
		t.Errorf("got %v", got)
	}
	check(zarr.Write(ctx, a, []int16{1, 2, 4, 8}))
	powers := must(dtype.Parse("float8_e8m0fnu")) // which lacks the fill value
	if got := must(read(powers)); !slices.Equal(got, []byte{127, 128, 129, 130}) {
		t.Errorf("got %v", got)
	}
	check(zarr.Write(ctx, a, []int16{-2}, zarr.At(1)))
	if _, err := read(dtype.Uint8); err == nil || !strings.Contains(err.Error(), "-2") {
		t.Errorf("got %v", err)
	}
}

func TestAPinnedViewNoticesEachChange(t *testing.T) {
	ctx := t.Context()
	for name, change := range map[string][]int8{"another value": {1, 9, 0}, "a new chunk": {1, 2, 3}, "a chunk less": {1, 0, 0}, "": {1, 2, 0}} {
		s := memstore.New()
		a := must(zarr.CreateArray(ctx, s, "", zarr.ArraySpec{Shape: []int64{3}, ChunkShape: []int64{1}, DataType: dtype.Int8}))
		check(zarr.Write(ctx, a, []int8{1, 2, 0}))
		var views []scan.View
		for _, source := range []*zarr.Array{a, must(zarr.OpenArray(ctx, unlisted{s}, ""))} {
			whole := scan.Whole(readable(source))
			v := scan.Pin(readable(source), whole.Picks, must(scan.TakeSurvey(ctx, whole, 1<<20)))
			check(v.Read(ctx, scan.Tile{Box: v.Tiling().Box(), Values: element.Make(dtype.Int8, 3)}))
			views = append(views, v)
		}
		if name != "" {
			check(zarr.Write(ctx, a, change))
		}
		for _, v := range views {
			if err := v.Confirm(ctx); errors.Is(err, scan.ErrChanged) != (name != "") || name == "" && err != nil {
				t.Errorf("%q: got %v", name, err)
			}
		}
	}
}

func TestLongStringsThatFitAreFetchedOnce(t *testing.T) {
	ctx := t.Context()
	var gets atomic.Int64
	s := hookstore.Wrap(memstore.New(), func(request string, do func() error) error {
		if strings.HasPrefix(request, "get c/") {
			gets.Add(1)
		}
		return do()
	})
	a := must(zarr.CreateArray(ctx, s, "", zarr.ArraySpec{Shape: []int64{40}, ChunkShape: []int64{10}, DataType: dtype.String}))
	check(zarr.Write(ctx, a, slices.Repeat([]string{strings.Repeat("x", 5000)}, 40)))
	reader := func() *scan.Reader { return scan.NewJob(64<<20, nil).Reader(scan.Whole(readable(a))) }
	check(reader().Stream(ctx, 16<<20, func(dtype.Values) error { return nil }))
	must(reader().Stored(ctx, func(scan.Tile) {}, func(o scan.Object, _ int64) error { return o.Failure }))
	c := scan.Comparison{Types: [2]dtype.Type{dtype.String, dtype.String}, Equal: bytes.Equal}
	check(c.Run(ctx, reader(), scan.Whole(readable(a)), [2]string{}))
	if gets.Load() != 4*4 {
		t.Errorf("four passes over four chunks took %d requests", gets.Load())
	}
}
