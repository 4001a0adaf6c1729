package zarr_test

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store/memstore"
)

func TestNoFlippedBitInTheDefaultCodecsGivesAWrongValue(t *testing.T) {
	// A chunk has more than one of blosc's blocks, so that a read can skip some.
	const rows, columns = 800, 400
	random := rand.New(rand.NewPCG(1, 2))
	values := make([]int32, rows*columns)
	for i := range values {
		values[i] = int32(i/7) + random.Int32N(200)
	}
	spans := [][2]int64{{0, rows}, {0, 1}, {390, 410}, {rows - 1, rows}}

	for name, shard := range map[string][]int64{"chunks": nil, "shards": {rows, columns}} {
		t.Run(name, func(t *testing.T) {
			ctx, s, random := t.Context(), memstore.New(), rand.New(rand.NewPCG(3, 4))
			spec := zarr.ArraySpec{Shape: []int64{rows, columns}, DataType: dtype.Int32, ChunkShape: []int64{rows / 2, columns}, ShardShape: shard}
			check(t, zarr.Write(ctx, ok(zarr.CreateArray(ctx, s, "", spec))(t), values))
			objects := testkit.Contents(t, s)
			if !strings.Contains(objects["zarr.json"], "blosc") {
				t.Fatalf("the default is %s", objects["zarr.json"])
			}
			delete(objects, "zarr.json")
			keys := slices.Sorted(maps.Keys(objects))

			for flip := range 200 {
				key := keys[random.IntN(len(keys))]
				damaged := []byte(objects[key])
				// Headers, checksums and indexes are few bytes, so half of the flips aim at the ends.
				at := []int{random.IntN(32), len(damaged) - 1 - random.IntN(48), random.IntN(len(damaged))}[min(flip%4, 2)]
				damaged[at] ^= 1 << random.IntN(8)
				put(t, s, key, string(damaged))

				a := ok(zarr.OpenArray(ctx, s, ""))(t)
				for i, span := range spans {
					got, err := zarr.Read[int32](ctx, a, zarr.Span(span[0], span[1]))
					switch {
					case err != nil && !errors.As(err, new(*zarr.CorruptError)):
						t.Fatalf("byte %d of %s, rows %v: %v is not reported as damage", at, key, span, err)
					case err == nil && i == 0:
						t.Fatalf("byte %d of %s: a read of everything notices nothing", at, key)
					case err == nil && !slices.Equal(got, values[span[0]*columns:span[1]*columns]):
						t.Fatalf("byte %d of %s, rows %v: wrong values", at, key, span)
					}
				}
				put(t, s, key, objects[key])
			}
		})
	}
}

func TestAnArrayLikeOneWithTheDefaultHasItsOwnDefault(t *testing.T) {
	ctx := t.Context()
	a := ok(zarr.CreateArray(ctx, memstore.New(), "", zarr.ArraySpec{Shape: []int64{8}, DataType: dtype.Int32}))(t)
	for _, typ := range []dtype.Type{dtype.Float64, dtype.Bool, dtype.String} {
		like := ok(zarr.CreateArray(ctx, memstore.New(), "", a.Like(typ)))(t)
		fresh := ok(zarr.CreateArray(ctx, memstore.New(), "", zarr.ArraySpec{Shape: []int64{8}, DataType: typ}))(t)
		equal(t, []string{string(like.Document())}, []string{string(fresh.Document())})
	}
}
