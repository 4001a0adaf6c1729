package transfer_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/jobs/rechunk"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

type dice struct {
	*rand.Rand

	// crossed turns rows into columns, which needs passes.
	crossed bool
}

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d dice) chunks(shape []int64) []int64 {
	chunks := make([]int64, len(shape))
	for i, length := range shape {
		chunks[i] = []int64{1 + d.Int64N(3), 1 + d.Int64N(length+2), max(length, 1)}[d.IntN(3)]
	}
	return chunks
}

func (d dice) shards(chunks []int64) []int64 {
	shards := make([]int64, len(chunks))
	for i, length := range chunks {
		shards[i] = length * (1 + d.Int64N(3))
	}
	return shards
}

func (d dice) compressors() []codec.Config {
	return [][]codec.Config{{}, {codec.Zstd(1)}, {codec.Blosc("lz4", 1, codec.ByteShuffle)}}[d.IntN(3)]
}

// source creates an array, and writes all of it or a few boxes.
func (d dice) source(t *testing.T, s store.Store) *zarr.Array {
	rank := []int{0, 1, 2, 2, 2, 2, 3, 3}[d.IntN(8)]
	if d.crossed {
		rank = 2
	}
	spec := zarr.ArraySpec{Shape: make([]int64, rank), DataType: dtype.Int64, Format: 2 + d.IntN(2), Compressors: d.compressors()}
	for i := range spec.Shape {
		spec.Shape[i] = d.Int64N([]int64{0, 200, 60, 16}[rank])
	}
	if spec.ChunkShape = d.chunks(spec.Shape); d.crossed {
		spec.Shape = []int64{30 + d.Int64N(20), 30 + d.Int64N(20)}
		spec.ChunkShape = []int64{1, 20 + d.Int64N(30)}
	}
	if d.oneIn(5) {
		spec.DataType = dtype.String
	} else if d.oneIn(2) {
		spec.Fill = 7
	}
	if d.oneIn(2) {
		spec.DimensionNames = []string{"z", "y", "x"}[:rank]
	}
	if rank == 2 && d.oneIn(4) {
		spec.Filters = []codec.Config{codec.Transpose(1, 0)}
	}
	switch {
	case spec.Format == 3 && d.oneIn(3):
		spec.ShardShape = d.shards(spec.ChunkShape)
	case spec.Format == 3 && rank > 0 && d.oneIn(5):
		spec.ChunkShape, spec.Lengths = nil, make([][]int64, rank)
		for i, length := range spec.Shape {
			for end := int64(0); end <= length; end += spec.Lengths[i][len(spec.Lengths[i])-1] {
				spec.Lengths[i] = append(spec.Lengths[i], 1+d.Int64N(9))
			}
		}
	}
	a := must(zarr.CreateArray(t.Context(), s, "", spec))
	for range 1 + d.IntN(2) {
		where, n, all := make([]zarr.Index, rank), 1, d.oneIn(3)
		for i, length := range spec.Shape {
			from := d.Int64N(length + 1)
			to := from + d.Int64N(length-from+1)
			if all {
				from, to = 0, length
			}
			where[i], n = zarr.Span(from, to), n*int(to-from)
		}
		numbers, texts := make([]int64, n), make([]string, n)
		for i := range n {
			numbers[i], texts[i] = d.Int64N(1000), strings.Repeat("é", d.IntN(4))
		}
		if spec.DataType == dtype.String {
			check(t, zarr.Write(t.Context(), a, texts, where...))
		} else {
			check(t, zarr.Write(t.Context(), a, numbers, where...))
		}
	}
	return a
}

// selection returns one selection in both forms.
func (d dice) selection(a *zarr.Array) (text string, where []zarr.Index) {
	for axis, length := range a.Shape() {
		at, kind := d.Int64N(max(length, 1)), d.IntN(7)
		switch step := []int64{-2, -1, 3}[d.IntN(3)]; {
		case length == 0 || kind == 0:
			text, where = text+":,", append(where, zarr.All())
		case kind == 1:
			text, where = text+fmt.Sprint(at, ","), append(where, zarr.At(at))
		case kind == 2:
			text, where = text+fmt.Sprintf("::%d,", step), append(where, zarr.Slice(zarr.None, zarr.None, step))
		case kind == 3:
			text, where = text+fmt.Sprintf("[%d,0,%d,-1],", at, at/2), append(where, zarr.List(at, 0, at/2, -1))
		default:
			if kind > 4 {
				at -= at % a.ChunkShape()[axis]
			}
			text, where = text+fmt.Sprint(at, ":,"), append(where, zarr.Span(at, length))
		}
	}
	return text, where
}

func (d dice) change(shape []int64, a *zarr.Array, opts *transfer.Options) {
	opts.Format = 2 + d.IntN(2)
	chunks := a.ChunkShape()
	if len(chunks) != len(shape) || !d.oneIn(3) {
		chunks = d.chunks(shape)
	}
	if d.crossed && len(shape) == 2 {
		chunks = []int64{20 + d.Int64N(30), 1}
	}
	if opts.Format == 2 || !d.oneIn(4) {
		opts.Chunks, opts.Shards.None = lengths(chunks...), true
		if opts.Format == 3 && d.oneIn(2) {
			opts.Shards = lengths(d.shards(chunks)...)
		}
	}
	if d.oneIn(4) {
		opts.Compressors = d.compressors()
	}
}

// TestRandomCopies makes each copy in three ways, which have to give the same bytes.
func TestRandomCopies(t *testing.T) {
	ways := map[string]int{}
	for seed := range uint64(120) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d, ctx := dice{rand.New(rand.NewPCG(seed, 6)), seed%4 == 0}, t.Context()
			var src store.Store = memstore.New()
			a := d.source(t, src)
			if d.oneIn(6) {
				src = unlisted{src}
			}
			var opts transfer.Options
			var where []zarr.Index
			if d.oneIn(3) {
				opts.Select, where = d.selection(a)
			}
			d.change(must(a.SelectionShape(where...)), a, &opts)
			whole := copied(t, src, opts)
			sameValues(t, values(t, whole, ""), must(a.ReadValues(ctx, where...)))

			var tight *rechunk.MemoryError
			opts.Memory, opts.TempStore = 1, memstore.New()
			if _, err := transfer.NewPlan(ctx, node(t, src, ""), memstore.New(), "", opts); errors.As(err, &tight) {
				opts.Memory = tight.Least * []int64{1, 1, 1, 2}[d.IntN(4)]
			}
			opts.Resume = true
			parted, parts := memstore.New(), 1+d.IntN(4)
			counted := watch(parted, -1)
			for _, k := range d.Perm(parts)[d.IntN(2):] {
				plan := must(transfer.NewPlan(ctx, node(t, src, ""), counted, "", opts))
				from, to := plan.Share(k, parts)
				check(t, plan.Begin(ctx))
				check(t, plan.Run(ctx, from, to))
			}
			check(t, transfer.Copy(ctx, node(t, src, ""), counted, "", opts))
			sameBytes(t, parted, whole)
			for key, n := range counted.puts {
				// What a source without versions gave is copied again if the memory cannot compare it.
				if n > 1 && src.Capabilities().List {
					t.Fatalf("%s was written %d times", key, n)
				}
			}

			resumed := memstore.New()
			wantError(t, transfer.Copy(ctx, node(t, src, ""), watch(resumed, d.IntN(len(contents(t, whole))+1)), "", opts), errCut.Error())
			check(t, transfer.Copy(ctx, node(t, src, ""), resumed, "", opts))
			sameBytes(t, resumed, whole)
			if left := keys(t, opts.TempStore); left != "" {
				t.Fatalf("the intermediate store still has %s", left)
			}
			text := must(transfer.NewPlan(ctx, node(t, src, ""), resumed, "", opts)).String()
			for _, way := range []string{"1, decoding", "1, reusing", "1, copying", "2, decoding"} {
				ways[way] += strings.Count(text, way)
			}

			// Comparing decodes both sides, so it can need more memory than copying did.
			err := transfer.Copy(ctx, node(t, src, ""), resumed, "", opts)
			if errors.As(err, &tight) {
				opts.Memory = tight.Least
				err = transfer.Copy(ctx, node(t, src, ""), resumed, "", opts)
			}
			check(t, err)
		})
	}
	for way, n := range ways {
		if n < 5 {
			t.Errorf("only %d plans have the passes %q", n, way)
		}
	}
}
