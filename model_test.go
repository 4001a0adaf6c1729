package zarr_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/proptest"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/store/memstore"
)

// layouts is how many each property test draws, unless -rapid.checks says otherwise.
const layouts = 300

// A model is a flat array in memory.
type model[T comparable] struct {
	shape  []int64
	values []T
}

func product(shape []int64) int64 {
	n := int64(1)
	for _, length := range shape {
		n *= length
	}
	return n
}

func coordsOf(offset int64, shape []int64) []int64 {
	coords := make([]int64, len(shape))
	for i, length := range slices.Backward(shape) {
		coords[i] = offset % length
		offset /= length
	}
	return coords
}

func (m *model[T]) resize(shape []int64, fill T) {
	values := slices.Repeat([]T{fill}, int(product(shape)))
next:
	for i := range values {
		var offset int64
		for axis, at := range coordsOf(int64(i), shape) {
			if at >= m.shape[axis] {
				continue next
			}
			offset = offset*m.shape[axis] + at
		}
		values[i] = m.values[offset]
	}
	m.shape = shape
	m.values = values
}

// selection draws indices, and works out the offsets that they select.
func (d dice) selection(shape []int64) (where []zarr.Index, offsets []int64) {
	offsets = []int64{0}
	for axis := 0; axis < len(shape); {
		width := 1
		if d.OneIn(8) {
			width += d.IntN(len(shape) - axis)
		}
		index, picked := d.index(shape[axis : axis+width])
		var longer []int64
		for _, outer := range offsets {
			for _, inner := range picked {
				longer = append(longer, outer*product(shape[axis:axis+width])+inner)
			}
		}
		where = append(where, index)
		offsets = longer
		axis += width
	}
	return where, offsets
}

func (d dice) index(shape []int64) (_ zarr.Index, picked []int64) {
	n := product(shape)
	kind := d.IntN(10)
	if len(shape) > 1 || n == 0 {
		kind %= 2
	}
	switch kind {
	case 0:
		mask := make([]bool, n)
		bulk := d.Bulk()
		for i := range n {
			mask[i] = !bulk.OneIn(3)
			if mask[i] {
				picked = append(picked, i)
			}
		}
		return zarr.Mask(mask, shape...), picked
	case 1:
		axes := make([][]int64, len(shape))
		for range d.Between(0, min(n, 12)) {
			picked = append(picked, d.Int64N(n))
			for axis, at := range coordsOf(picked[len(picked)-1], shape) {
				axes[axis] = append(axes[axis], at-shape[axis]*d.Int64N(2))
			}
		}
		return zarr.Points(axes...), picked
	case 2:
		at := d.Int64N(n)
		return zarr.At(at - n*d.Int64N(2)), []int64{at}
	case 3:
		start, step := d.Int64N(n), -d.Between(1, 3)
		for at := start; at >= 0; at += step {
			picked = append(picked, at)
		}
		return zarr.Slice(start, zarr.None, step), picked
	}
	start, stop, step := int64(0), n, int64(1)
	index := zarr.All()
	if kind < 7 {
		start = d.Int64N(n)
		stop = d.Between(start+1, n)
		index = zarr.Span(start, stop)
		if kind == 4 {
			step = d.Between(2, 5)
			index = zarr.Slice(start, stop, step)
		}
	}
	for at := start; at < stop; at += step {
		picked = append(picked, at)
	}
	return index, picked
}

func (d dice) options() (opts []zarr.Option) {
	if d.OneIn(3) {
		opts = append(opts, zarr.WithConcurrency(1+d.IntN(4)), zarr.WithMemory(d.Between(1, 2000)))
	}
	if d.OneIn(4) {
		opts = append(opts, zarr.WithCache(d.Between(1, 1<<18), time.Hour))
	}
	return opts
}

func (d dice) store(t testing.TB) store.Store {
	if d.OneIn(10) {
		return ok(filestore.Open(t.TempDir(), filestore.NoSync()))(t)
	}
	if !d.OneIn(2) {
		return memstore.New()
	}
	s := spyOn(memstore.New())
	s.caps.JoinGap = d.Between(0, 40)
	s.caps.ConditionalDelete = d.OneIn(2)
	return s
}

func TestEveryLayoutAgreesWithAFlatArray(t *testing.T) {
	proptest.Check(t, layouts, func(t *proptest.T) {
		d := dice{t.Dice}
		if d.OneIn(5) {
			exercise(t, d, strconv.Itoa)
		} else {
			exercise(t, d, func(i int) int32 { return int32(i) })
		}
	})
}

func exercise[T comparable](t *proptest.T, d dice, value func(int) T) {
	ctx := t.Context()
	fill := value(7)
	_, text := any(fill).(string)
	m := &model[T]{shape: d.shape(d.IntN(5))}
	m.values = slices.Repeat([]T{fill}, int(product(m.shape)))
	doc := d.document(m.shape, text)
	s := d.store(t)
	t.Log(doc)
	a := create(t, s, "group/a", doc, d.options()...)
	draw := func(n int) []T {
		values := slices.Repeat([]T{fill}, n)
		if !d.OneIn(4) {
			bulk := d.Bulk()
			for i := range values {
				values[i] = value(bulk.IntN(1000))
			}
		}
		return values
	}
	step := func(*rapid.T) {
		switch op := d.IntN(12); {
		case op == 0:
			m.resize(d.shape(len(m.shape)), fill)
			t.Log("resize to", m.shape)
			check(t, a.Resize(ctx, m.shape...))
		case op == 1 && product(m.shape) > 0 && len(m.shape) > 0:
			axis := d.IntN(len(m.shape))
			shape := slices.Clone(m.shape)
			start := shape[axis]
			shape[axis] += d.Between(1, 4)
			values := draw(int(product(shape) - product(m.shape)))
			t.Log("append up to", shape)
			equal(t, []int64{ok(zarr.Append(ctx, a, axis, values))(t)}, []int64{start})
			m.resize(shape, fill)
			for i := range m.values {
				if coordsOf(int64(i), shape)[axis] >= start {
					m.values[i] = values[0]
					values = values[1:]
				}
			}
		case op == 2 && product(m.shape) > 0 && len(m.shape) > 0:
			stream(t, d, a, m, draw)
		case op < 8:
			where, offsets := d.selection(m.shape)
			t.Log("write the elements", offsets)
			values := draw(len(offsets))
			check(t, zarr.Write(ctx, a, values, where...))
			for i, offset := range offsets {
				m.values[offset] = values[i]
			}
		default:
			where, offsets := d.selection(m.shape)
			t.Log("read the elements", offsets)
			got, want := slices.Repeat([]T{value(-1)}, len(offsets)), make([]T, len(offsets))
			check(t, zarr.ReadInto(ctx, a, got, where...))
			for i, offset := range offsets {
				want[i] = m.values[offset]
			}
			equal(t, got, want)
		}
	}
	t.Repeat(map[string]func(*rapid.T){"step": step})
	a = ok(zarr.OpenArray(ctx, s, "group/a"))(t)
	equal(t, a.Shape(), m.shape)
	equal(t, ok(zarr.Read[T](ctx, a))(t), m.values)
	checkChunks(t, a, m, fill)
}

func stream[T comparable](t *proptest.T, d dice, a *zarr.Array, m *model[T], draw func(int) []T) {
	at := d.Between(0, m.shape[0])
	slice := product(m.shape[1:])
	w := ok(zarr.NewWriter[T](t.Context(), a, at))(t)
	for range d.IntN(4) {
		n := d.Between(0, 4)
		t.Logf("stream %d slices at %d", n, at)
		values := draw(int(n * slice))
		check(t, w.Write(t.Context(), values))
		m.resize(append([]int64{max(m.shape[0], at+n)}, m.shape[1:]...), *new(T))
		copy(m.values[at*slice:], values)
		at += n
	}
	check(t, w.Close(t.Context()))
}

// checkChunks checks that the stored chunks hold all that is not fill, and that Locate agrees.
func checkChunks[T comparable](t testing.TB, a *zarr.Array, m *model[T], fill T) {
	var chunks []zarr.Chunk
	for c, err := range a.Chunks(t.Context()) {
		check(t, err)
		if located := ok(a.Locate(t.Context(), c.Origin...))(t); fmt.Sprint(located) != fmt.Sprint(c) {
			t.Fatalf("Locate gives %v, but Chunks %v", located, c)
		}
		chunks = append(chunks, c)
	}
	for i, v := range m.values {
		coords := coordsOf(int64(i), m.shape)
		holds := func(c zarr.Chunk) bool {
			for axis, at := range coords {
				if at < c.Origin[axis] || at >= c.Origin[axis]+c.Shape[axis] {
					return false
				}
			}
			return true
		}
		if v != fill && !slices.ContainsFunc(chunks, holds) {
			t.Fatalf("no stored chunk holds %v", coords)
		}
	}
}

func TestStoredBytesDependOnlyOnValuesAndMetadata(t *testing.T) {
	proptest.Check(t, layouts, func(t *proptest.T) {
		d := dice{t.Dice}
		shape := d.shape(d.IntN(5))
		doc := d.document(shape, false)
		t.Log(doc)
		values := make([]int32, product(shape))
		bulk := d.Bulk()
		for i := range values {
			values[i] = 7
			if bulk.OneIn(4) {
				values[i] = int32(bulk.IntN(1000))
			}
		}
		atOnce, inPieces := memstore.New(), memstore.New()
		check(t, zarr.Write(t.Context(), create(t, atOnce, "", doc, zarr.WithConcurrency(1)), values))

		// Wrong values first, and then the right ones from several goroutines at once.
		check(t, zarr.Write(t.Context(), create(t, inPieces, "", doc), count(len(values))))
		const writers = 3
		owner := make([]int, len(values))
		for i := range owner {
			owner[i] = bulk.IntN(writers)
		}
		failures := make(chan error, writers)
		for writer := range writers {
			a := ok(zarr.OpenArray(t.Context(), inPieces, "", d.options()...))(t)
			mask, mine := make([]bool, len(values)), []int32{}
			for i := range mask {
				mask[i] = owner[i] == writer
				if mask[i] {
					mine = append(mine, values[i])
				}
			}
			where := []zarr.Index{zarr.Mask(mask, shape...)}
			if len(shape) == 0 {
				mine, where = values, nil
			}
			go func() { failures <- zarr.Write(t.Context(), a, mine, where...) }()
		}
		for range writers {
			check(t, <-failures)
		}
		sameContents(t, testkit.Contents(t, inPieces), testkit.Contents(t, atOnce))
	})
}
