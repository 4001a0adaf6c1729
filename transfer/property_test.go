package transfer_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/jobs/rechunk"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/proptest"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

type dice struct {
	proptest.Dice

	// crossed turns rows into columns, which needs passes.
	crossed bool
}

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
func (d dice) source(t testing.TB, s store.Store) *zarr.Array {
	rank := []int{0, 1, 2, 2, 2, 2, 3, 3}[d.IntN(8)]
	if d.crossed {
		rank = 2
	}
	spec := zarr.ArraySpec{Shape: make([]int64, rank), DataType: dtype.Int64, Format: 2 + d.IntN(2), Compressors: d.compressors()}
	for i := range spec.Shape {
		spec.Shape[i] = d.Int64N([]int64{0, 200, 60, 16}[rank])
	}
	spec.ChunkShape = d.chunks(spec.Shape)
	if d.crossed {
		spec.Shape = []int64{30 + d.Int64N(20), 30 + d.Int64N(20)}
		spec.ChunkShape = []int64{1, 20 + d.Int64N(30)}
	}
	if d.OneIn(5) {
		spec.DataType = dtype.String
	} else if d.OneIn(2) {
		spec.Fill = 7
	}
	if d.OneIn(2) {
		spec.DimensionNames = []string{"z", "y", "x"}[:rank]
	}
	if rank == 2 && d.OneIn(4) {
		spec.Filters = []codec.Config{codec.Transpose(1, 0)}
	}
	switch {
	case spec.Format == 3 && d.OneIn(3):
		spec.ShardShape = d.shards(spec.ChunkShape)
	case spec.Format == 3 && rank > 0 && d.OneIn(5):
		spec.ChunkShape = nil
		spec.Lengths = make([][]int64, rank)
		for i, length := range spec.Shape {
			for end := int64(0); end <= length; end += spec.Lengths[i][len(spec.Lengths[i])-1] {
				spec.Lengths[i] = append(spec.Lengths[i], 1+d.Int64N(9))
			}
		}
	}
	t.Logf("source: %+v", spec)
	a := must(zarr.CreateArray(t.Context(), s, "", spec))
	for range 1 + d.IntN(2) {
		where := make([]zarr.Index, rank)
		n := 1
		all := d.OneIn(3)
		for i, length := range spec.Shape {
			from := d.Int64N(length + 1)
			to := from + d.Int64N(length-from+1)
			if all {
				from, to = 0, length
			}
			where[i] = zarr.Span(from, to)
			n *= int(to - from)
		}
		numbers, texts := make([]int64, n), make([]string, n)
		bulk := d.Bulk()
		for i := range n {
			numbers[i] = bulk.Int64N(1000)
			texts[i] = strings.Repeat("é", bulk.IntN(4))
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
		at := d.Int64N(max(length, 1))
		kind := d.IntN(7)
		switch step := []int64{-2, -1, 3}[d.IntN(3)]; {
		case length == 0 || kind == 0:
			text += ":,"
			where = append(where, zarr.All())
		case kind == 1:
			text += fmt.Sprint(at, ",")
			where = append(where, zarr.At(at))
		case kind == 2:
			text += fmt.Sprintf("::%d,", step)
			where = append(where, zarr.Slice(zarr.None, zarr.None, step))
		case kind == 3:
			text += fmt.Sprintf("[%d,0,%d,-1],", at, at/2)
			where = append(where, zarr.List(at, 0, at/2, -1))
		default:
			if kind > 4 {
				at -= at % a.ChunkShape()[axis]
			}
			text += fmt.Sprint(at, ":,")
			where = append(where, zarr.Span(at, length))
		}
	}
	return text, where
}

func (d dice) change(shape []int64, a *zarr.Array, opts *transfer.Options) {
	opts.Format = 2 + d.IntN(2)
	chunks := a.ChunkShape()
	if len(chunks) != len(shape) || !d.OneIn(3) {
		chunks = d.chunks(shape)
	}
	if d.crossed && len(shape) == 2 {
		chunks = []int64{20 + d.Int64N(30), 1}
	}
	if opts.Format == 2 || !d.OneIn(4) {
		opts.Chunks = lengths(chunks...)
		opts.Shards.None = true
		if opts.Format == 3 && d.OneIn(2) {
			opts.Shards = lengths(d.shards(chunks)...)
		}
	}
	if d.OneIn(4) {
		opts.Compressors = d.compressors()
	}
}

// TestRandomCopies makes each copy in three ways, which have to give the same bytes.
func TestRandomCopies(t *testing.T) {
	ways := map[string]int{}
	const cases = 120
	tried := 0
	proptest.Check(t, cases, func(t *proptest.T) {
		tried++
		ctx := t.Context()
		d := dice{t.Dice, t.OneIn(4)}
		var src store.Store = memstore.New()
		a := d.source(t, src)
		if d.OneIn(6) {
			src = unlisted{src}
		}
		var opts transfer.Options
		var where []zarr.Index
		if d.OneIn(3) {
			opts.Select, where = d.selection(a)
		}
		d.change(must(a.SelectionShape(where...)), a, &opts)
		t.Logf("options: %+v", opts)
		whole := copied(t, src, opts)
		sameValues(t, values(t, whole, ""), must(a.ReadValues(ctx, where...)))

		var tight *rechunk.MemoryError
		opts.Memory = 1
		opts.TempStore = memstore.New()
		if _, err := transfer.NewPlan(ctx, node(t, src, ""), memstore.New(), "", opts); errors.As(err, &tight) {
			opts.Memory = tight.Least * []int64{1, 1, 1, 2}[d.IntN(4)]
		}
		opts.Resume = true
		parted := memstore.New()
		parts := 1 + d.IntN(4)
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
		wantError(t, transfer.Copy(ctx, node(t, src, ""), watch(resumed, d.IntN(len(testkit.Contents(t, whole))+1)), "", opts), errCut.Error())
		check(t, transfer.Copy(ctx, node(t, src, ""), resumed, "", opts))
		sameBytes(t, resumed, whole)
		if left := keys(t, opts.TempStore); left != "" {
			t.Fatalf("the temporary store still has %s", left)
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
	for way, n := range ways {
		if n < 5 && tried >= cases {
			t.Errorf("only %d plans have the passes %q", n, way)
		}
	}
}
