package scan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/testkit/proptest"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func readable(a *zarr.Array) *core.Array { return must(core.Of(a).Readable()) }

// unlisted is a store that cannot list, as a web server.
type unlisted struct{ store.Store }

func (u unlisted) Capabilities() store.Capabilities {
	caps := u.Store.Capabilities()
	caps.List = false
	return caps
}

func drawShape(t *proptest.T) []int64 {
	shape := make([]int64, t.IntN(4))
	for axis := range shape {
		shape[axis] = t.Between(1, 100/int64(len(shape)*len(shape)))
	}
	return shape
}

func drawType(t *proptest.T) dtype.Type { return []dtype.Type{dtype.Int16, dtype.String}[t.IntN(2)] }

// drawArray returns an array in some layout, with a few boxes written. Some of its strings are long.
func drawArray(t *proptest.T, shape []int64, typ dtype.Type) *core.Array {
	spec := zarr.ArraySpec{Shape: shape, DataType: typ, ChunkShape: []int64{}, Compressors: []codec.Config{}, NoChecksum: t.OneIn(2)}
	if typ == dtype.Int16 {
		spec.Fill = t.IntN(2)
	}
	if t.OneIn(2) {
		spec.Compressors = []codec.Config{codec.Blosc("lz4", 1, codec.NoShuffle)}
	}
	sharded := len(shape) > 0 && t.OneIn(2)
	for _, length := range shape {
		chunk := []int64{1, 2, 3, 5, length + 1}[t.IntN(5)]
		spec.ChunkShape = append(spec.ChunkShape, chunk)
		if sharded {
			spec.ShardShape = append(spec.ShardShape, chunk*t.Between(1, 5))
		}
	}
	ctx, s := t.Context(), memstore.New()
	a := must(zarr.CreateArray(ctx, s, "", spec))
	for range t.IntN(4) {
		var where []zarr.Index
		most := []int64{2, 100}[t.IntN(2)]
		for _, length := range shape {
			from := t.Int64N(length)
			where = append(where, zarr.Span(from, from+t.Between(1, min(length-from, most))))
		}
		values := element.Make(typ, nd.Whole(must(a.SelectionShape(where...))).Len())
		dice, longest := t.Bulk(), []int{3, 3000}[t.IntN(2)]
		for i := range values.Bytes {
			values.Bytes[i] = byte(dice.IntN(3))
		}
		for i := range values.Strings {
			values.Strings[i] = strings.Repeat("x", dice.IntN(longest))
		}
		check(a.WriteValues(ctx, values, where...))
	}
	if t.OneIn(5) {
		a = must(zarr.OpenArray(ctx, unlisted{s}, ""))
	}
	return readable(a)
}

func drawPicks(t *proptest.T, shape []int64) index.Picks {
	var terms []index.Term
	for axis := 0; axis < len(shape) && !t.OneIn(4); axis++ {
		at := func() int64 { return t.Int64N(shape[axis]) }
		switch kind := t.IntN(4); {
		case kind == 0:
			terms = append(terms, index.Term{Kind: index.At, Start: at()})
		case kind == 1 && axis+1 < len(shape):
			first := []int64{at(), at(), at()}
			axis++
			terms = append(terms, index.Term{Kind: index.Points, Coords: [][]int64{first, {at(), at(), at()}}})
		case kind == 1:
			terms = append(terms, index.Term{Kind: index.Points, Coords: [][]int64{{at(), at(), at(), at()}}})
		default:
			terms = append(terms, index.Term{Start: at(), Stop: index.None, Step: []int64{1, 1, 3, -1, -2}[t.IntN(5)]})
		}
	}
	return must(index.Resolve(terms, shape, nil))
}

// drawMemory is so little that small arrays take the ways of large ones.
func drawMemory(t *proptest.T) int64 { return []int64{64, 512, 8 << 10, 1 << 20}[t.IntN(4)] }

func texts(typ dtype.Type, values dtype.Values) []string {
	out := make([]string, element.Len(typ, values))
	for i := range out {
		out[i] = fmt.Sprintf("%x", element.At(typ, values, i))
	}
	return out
}

// plainRead is the reference: one read of the engine.
func plainRead(t testing.TB, a *core.Array, picks index.Picks) []string {
	values := element.Make(a.Type, nd.Whole(picks.Shape()).Len())
	check(a.Read(t.Context(), picks, values))
	return texts(a.Type, values)
}
