package inspect

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/testkit/proptest"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

// must panics on an error in a test's own setup.
func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func put(t testing.TB, s store.Store, key, content string) {
	check(s.Put(t.Context(), key, strings.NewReader(content), store.Condition{}))
}

func open(t testing.TB, s store.Store) *zarr.Node {
	return must(zarr.OpenNode(t.Context(), s, ""))
}

// vector returns a new array with the given values, two in each chunk.
func vector[T any](t *testing.T, typ string, values ...T) *zarr.Node {
	s := memstore.New()
	spec := zarr.ArraySpec{Shape: []int64{int64(len(values))}, ChunkShape: []int64{2}, DataType: must(dtype.Parse(typ))}
	if spec.DataType.Kind() == dtype.KindList {
		spec.Format, spec.Serializer = 2, codec.Config{Name: "numcodecs.vlen-array", Configuration: map[string]any{"dtype": "<i4"}}
	}
	check(zarr.Write(t.Context(), must(zarr.CreateArray(t.Context(), s, "", spec)), values))
	return open(t, s)
}

// A watched store counts its reads, and may refuse to list.
type watched struct {
	store.Store
	unlisted bool
	gets     atomic.Int64
}

func (w *watched) Get(ctx context.Context, key string, o store.GetOptions) (*store.Object, error) {
	w.gets.Add(1)
	return w.Store.Get(ctx, key, o)
}

func (w *watched) Capabilities() store.Capabilities {
	c := w.Store.Capabilities()
	c.List = !w.unlisted
	return c
}

func (w *watched) List(ctx context.Context, folder string, o store.ListOptions) iter.Seq2[store.Entry, error] {
	if w.unlisted {
		return func(yield func(store.Entry, error) bool) { yield(store.Entry{}, fault.Refusal("no listings")) }
	}
	return w.Store.List(ctx, folder, o)
}

func randomShape(t *proptest.T) []int64 {
	shape := make([]int64, t.IntN(4))
	for axis := range shape {
		shape[axis] = t.Int64N(120/int64(len(shape)*len(shape))) + 1
	}
	return shape
}

// randomArray returns an array of int32 in some layout, with a few boxes of it written.
func randomArray(t *proptest.T, shape []int64) (*zarr.Array, *watched) {
	spec := zarr.ArraySpec{Shape: shape, DataType: dtype.Int32, Fill: t.IntN(4) / 3, ChunkShape: []int64{}}
	sharded := t.IntN(2) == 0 && len(shape) > 0
	for _, length := range shape {
		chunk := []int64{1, 2, 3, 5, length + 1}[t.IntN(5)]
		spec.ChunkShape = append(spec.ChunkShape, chunk)
		if sharded {
			spec.ShardShape = append(spec.ShardShape, chunk*(1+t.Int64N(6)))
		}
	}
	if !sharded {
		spec.Format = 2 + t.IntN(2)
	}
	if t.IntN(3) == 0 {
		spec.Compressors = []codec.Config{}
	}
	s := &watched{Store: memstore.New()}
	a := must(zarr.CreateArray(t.Context(), s, "", spec))
	for range t.IntN(4) {
		var where []zarr.Index
		n, most := int64(1), []int64{2, 2, 100}[t.IntN(3)]
		for _, length := range shape {
			from := t.Int64N(length)
			count := 1 + t.Int64N(min(length-from, most))
			where, n = append(where, zarr.Span(from, from+count)), n*count
		}
		values := make([]int32, n)
		dice := t.Bulk()
		for i := range values {
			values[i] = int32(dice.IntN(7)) - 3
		}
		check(zarr.Write(t.Context(), a, values, where...))
	}
	s.unlisted = t.IntN(5) == 0
	return a, s
}

// randomOptions has so little memory that small arrays take the ways of large ones.
func randomOptions(t *proptest.T) Options {
	return Options{Memory: []int64{64, 256, 2048, 0}[t.IntN(4)]}
}

// huge returns an array of 10^24 elements, of which one is set.
func huge(t *testing.T, chunk, shard int64, fill, value int32) *watched {
	const length = 1_000_000_000_000
	s := &watched{Store: memstore.New()}
	a := must(zarr.CreateArray(t.Context(), s, "", zarr.ArraySpec{
		Shape: []int64{length, length}, ChunkShape: []int64{chunk, chunk}, ShardShape: []int64{shard, shard}, DataType: dtype.Int32, Fill: fill,
	}))
	check(zarr.Write(t.Context(), a, []int32{value}, zarr.At(length/2), zarr.At(length-1)))
	s.gets.Store(0)
	return s
}

// last returns the last result, or the first error.
func last[R any](results iter.Seq2[R, error]) (result R, err error) {
	for result, err = range results {
		if err != nil {
			break
		}
	}
	return result, err
}

func diffOf(t testing.TB, a, b *zarr.Node, o DiffOptions) string {
	var lines []string
	for d, err := range Diff(t.Context(), a, b, o) {
		check(err)
		lines = append(lines, d.Lines...)
		for _, e := range d.Examples {
			lines = append(lines, fmt.Sprintf("%v %s %s", e.Position, e.A, e.B))
		}
	}
	return strings.Join(lines, "; ")
}

func statsOf(t testing.TB, n *zarr.Node, o Options, selection ...string) Stats {
	return must(last(Summarize(t.Context(), n, strings.Join(selection, ","), o)))
}
