package zarr_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/store/memstore"
)

func TestBlocksFillAnArrayLikeTheirsWithOneWriteForEachObject(t *testing.T) {
	ctx := t.Context()
	blosc := []codec.Config{codec.Blosc("lz4", 1, codec.ByteShuffle)}
	for name, spec := range map[string]zarr.ArraySpec{
		"shards":      {ChunkShape: []int64{2, 4}, ShardShape: []int64{4, 8}, Compressors: blosc},
		"v2":          {ChunkShape: []int64{3, 5}, Format: 2, Compressors: blosc, DimensionNames: []string{"y", "x"}},
		"rectilinear": {Lengths: [][]int64{{1, 4, 5}, {8, 12}}, Compressors: []codec.Config{}},
		"both":        {Lengths: [][]int64{{2, 8}, {8, 12}}, ChunkShape: []int64{2, 4}},
		"lossy":       {ChunkShape: []int64{5, 5}, Filters: []codec.Config{codec.BitRound(8)}},
	} {
		spec.Shape, spec.DataType, spec.Fill = []int64{10, 20}, dtype.Float32, -1
		a := ok(zarr.CreateArray(ctx, memstore.New(), "", spec, zarr.WithMemory(2048)))(t)
		values := make([]float32, 200)
		for i := range values {
			values[i] = float32(i)
		}
		mustDo(zarr.Write(ctx, a, values))

		var puts sync.Map
		s := hookstore.Wrap(memstore.New(), func(request string, do func() error) error {
			if _, again := puts.LoadOrStore(request, true); again && strings.HasPrefix(request, "put") {
				t.Errorf("%s: twice %s", name, request)
			}
			return do()
		})
		b := ok(zarr.CreateArray(ctx, s, "", a.Like(dtype.Float64)))(t)
		var blocks []zarr.Block[float64]
		for block, err := range zarr.Blocks[float64](ctx, a) {
			mustDo(err)
			blocks = append(blocks, block) // which the next must not change
		}
		for _, block := range blocks {
			for i := range block.Values {
				block.Values[i] += 0.001
			}
			mustDo(zarr.Write(ctx, b, block.Values, block.Where()...))
		}
		for i, x := range ok(zarr.Read[float64](ctx, b))(t) {
			if x != float64(i)+0.001 {
				t.Fatalf("%s: element %d is %v", name, i, x)
			}
		}
		layout := func(a *zarr.Array) string {
			return fmt.Sprint(a.ChunkShape(), a.ShardShape(), a.DimensionNames(), a.Format())
		}
		if len(blocks) < 2 || layout(a) != layout(b) || name == "shards" && !strings.Contains(string(b.Inspect().WriteCodecs), `"typesize":8`) {
			t.Errorf("%s: %d blocks went into %s", name, len(blocks), b.Document())
		}
		if fill, _, _ := zarr.Fill[float32](ok(zarr.CreateArray(ctx, memstore.New(), "", a.Like(a.DataType())))(t)); fill != -1 {
			t.Errorf("%s: the fill value is %v", name, fill)
		}
	}
}

func TestBlocksEndWithTheLoopOrWithOneError(t *testing.T) {
	ctx, s := t.Context(), memstore.New()
	a := ok(zarr.CreateArray(ctx, s, "", zarr.ArraySpec{Shape: []int64{1 << 40}, ChunkShape: []int64{4}, DataType: dtype.Int8}, zarr.WithMemory(16)))(t)
	for b, err := range zarr.Blocks[int8](ctx, a, zarr.Slice(zarr.None, zarr.None, -1)) {
		mustDo(err)
		if b.Origin[0] != 0 || len(b.Values) != 8 {
			t.Errorf("the first block is %v", b)
		}
		break
	}
	mustDo(zarr.Delete(ctx, s, ""))
	var errs []error
	for _, err := range zarr.Blocks[int8](ctx, a) {
		errs = append(errs, err)
	}
	if len(errs) != 1 || !errors.Is(errs[0], zarr.ErrStale) {
		t.Errorf("got %v", errs)
	}
}

func TestBlocksKeepToShardsChunksAndTheirBound(t *testing.T) {
	sorted := make([]int64, 64)
	for i := range sorted {
		sorted[i] = int64(i)
	}
	for name, c := range map[string]struct {
		spec   zarr.ArraySpec
		memory int64
		where  []zarr.Index
		want   []int64 // the shape of the second block
	}{
		"a shard of the automatic size": {
			zarr.ArraySpec{Shape: []int64{4096, 32768}, ChunkShape: []int64{512, 512}, ShardShape: []int64{4096, 9216}}, 0, nil, []int64{4096, 9216},
		},
		"a shard in parts": {zarr.ArraySpec{Shape: []int64{8, 64}, ChunkShape: []int64{2, 2}, ShardShape: []int64{8, 8}}, 64, nil, []int64{4, 8}},
		"a large shard after a small one": {
			zarr.ArraySpec{Shape: []int64{1 << 20}, Lengths: [][]int64{{16, 1 << 20}}, ChunkShape: []int64{16}}, 128, nil, []int64{64},
		},
		"a sorted list": {zarr.ArraySpec{Shape: []int64{64, 4096}, ChunkShape: []int64{64, 64}}, 16 << 10, []zarr.Index{zarr.List(sorted...)}, []int64{64, 128}},
	} {
		c.spec.DataType = dtype.Uint8
		a := ok(zarr.CreateArray(t.Context(), memstore.New(), "", c.spec, zarr.WithMemory(c.memory)))(t)
		var shapes [][]int64
		for b, err := range zarr.Blocks[uint8](t.Context(), a, c.where...) {
			mustDo(err)
			shapes = append(shapes, b.Shape)
			if len(shapes) == 2 {
				break
			}
		}
		if !slices.Equal(shapes[1], c.want) {
			t.Errorf("%s: got %v", name, shapes)
		}
	}
}

func TestAnArrayLikeAnotherMarksTheSameValueAsMissing(t *testing.T) {
	for _, missing := range []bool{true, false} {
		spec := zarr.ArraySpec{Shape: []int64{2}, DataType: dtype.Int16, Fill: -999, FillIsMissing: missing}
		a := ok(zarr.CreateArray(t.Context(), memstore.New(), "", spec))(t)
		b := ok(zarr.CreateArray(t.Context(), memstore.New(), "", a.Like(dtype.Int16)))(t)
		if !maps.Equal(a.Attributes(), b.Attributes()) {
			t.Errorf("got %v, want %v", b.Attributes(), a.Attributes())
		}
	}
}
