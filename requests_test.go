package zarr_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store/memstore"
)

// written returns an 8 by 8 array of 1 to 64 in one object, and the spy on its store.
func written(t *testing.T, codecs string, opts ...zarr.Option) (*zarr.Array, *spy) {
	s := spyOn(memstore.New())
	a := create(t, s, "", document("[8,8]", "[8,8]", codecs), opts...)
	check(t, zarr.Write(t.Context(), a, count(64)))
	s.take()
	return a, s
}

func box(y0, y1, x0, x1 int64) []zarr.Index {
	return []zarr.Index{zarr.Span(y0, y1), zarr.Span(x0, x1)}
}

func TestRequestsOfARead(t *testing.T) {
	// A chunk of 4 by 4 has 64 bytes, and an index of four chunks 68.
	sharded := shardOf("[4,4]", littleEndian)
	transpose := `{"name":"transpose","configuration":{"order":[1,0]}},`
	for _, c := range []struct {
		name, codecs string
		where        []zarr.Index
		want         string
	}{
		{"an inner chunk", sharded, box(0, 4, 4, 8), "-68 64-127"},
		{"neighbours are joined", sharded, box(4, 8, 0, 8), "-68 128-255"},
		{"a gap is not", sharded, box(0, 8, 0, 4), "-68 0-63 128-191"},
		{"a whole shard", sharded, nil, "0-"},
		{"a row of an inner chunk", sharded, box(1, 2, 4, 8), "-68 80-95"},
		{"an inner chunk of a nested shard", shardOf("[4,4]", shardOf("[2,2]", littleEndian)), box(0, 2, 6, 8), "-68 148-163 196-263"},
		{"a transpose before the shard", transpose + sharded, box(0, 4, 4, 8), "-68 128-191"},
		{"an element-wise codec before the shard", `{"name":"scale_offset","configuration":{"offset":-1}},` + sharded, box(0, 4, 4, 8), "-68 64-127"},
		{"a compressor after the shard", sharded + "," + zstdCodec, box(0, 4, 4, 8), "0-"},
		{"a row of an unsharded chunk", littleEndian, box(2, 3, 0, 8), "64-95"},
		{"a column of a transposed chunk", transpose + littleEndian, box(0, 8, 2, 3), "64-95"},
		{"part of a compressed chunk", littleEndian + "," + zstdCodec, box(2, 3, 0, 8), "0-"},
	} {
		t.Run(c.name, func(t *testing.T) {
			a, s := written(t, c.codecs)
			ok(zarr.Read[int32](t.Context(), a, c.where...))(t)
			equal(t, s.takeChunks(), strings.Split("get c/0/0 "+strings.ReplaceAll(c.want, " ", ",get c/0/0 "), ","))
		})
	}
}

func TestASelectionTouchesOnlyItsChunks(t *testing.T) {
	s := spyOn(memstore.New())
	a := create(t, s, "", document("[1000000000,1000000000]", "[10,10]", littleEndian+","+zstdCodec))
	s.take()
	ok(zarr.Read[int32](t.Context(), a, zarr.Points([]int64{5, -1}, []int64{25, 0})))(t)
	equal(t, s.takeChunks(), []string{"get c/0/2 0-", "get c/99999999/0 0-"})
	ok(zarr.Read[int32](t.Context(), a, zarr.Slice(0, zarr.None, 500000000), zarr.List(3, 4)))(t)
	equal(t, s.takeChunks(), []string{"get c/0/0 0-", "get c/50000000/0 0-"})
}

func TestRequestsOfAWrite(t *testing.T) {
	ctx := t.Context()
	a, s := written(t, shardOf("[4,4]", littleEndian))
	check(t, zarr.Write(ctx, a, count(64)))
	equal(t, s.takeChunks(), []string{"put c/0/0"})
	check(t, zarr.Write(ctx, a, count(16), box(0, 4, 4, 8)...))
	equal(t, s.takeChunks(), []string{"get c/0/0 0-", "put c/0/0"})
	check(t, zarr.Write(ctx, a, make([]int32, 32), zarr.Span(0, 4)))
	if c := ok(a.Locate(ctx, 0, 0))(t); c.Stored {
		t.Errorf("a chunk of fill is stored: %v", c)
	}
	s.take()
	check(t, zarr.Write(ctx, a, make([]int32, 32), zarr.Span(4, 8)))
	equal(t, s.takeChunks(), []string{"delete c/0/0", "get c/0/0 0-"})
}

func TestFillIsStoredWhereADeleteCannotBeConditional(t *testing.T) {
	a, s := written(t, littleEndian)
	s.caps.ConditionalDelete = false
	check(t, zarr.Write(t.Context(), a, make([]int32, 32), zarr.Span(0, 4)))
	check(t, zarr.Write(t.Context(), a, make([]int32, 32), zarr.Span(4, 8)))
	equal(t, []byte(testkit.Contents(t, s)["c/0/0"]), make([]byte, 256))
}

func TestAPartialWriteNeedsConditionsOrConsent(t *testing.T) {
	a, s := written(t, littleEndian)
	s.caps.ConditionalPut = false
	before := testkit.Contents(t, s)
	mentions(t, zarr.Write(t.Context(), a, count(8), zarr.At(3)), "c/0/0", "WithUnsafeWrites")
	sameContents(t, testkit.Contents(t, s), before)
	check(t, zarr.Write(t.Context(), a.With(zarr.WithUnsafeWrites()), count(8), zarr.At(3)))
	equal(t, ok(zarr.Read[int32](t.Context(), a, zarr.At(3)))(t), count(8))
}

func TestAReadStartsOverIfTheShardChanges(t *testing.T) {
	a, s := written(t, shardOf("[4,4]", littleEndian))
	rival := ok(zarr.OpenArray(t.Context(), s.Store, ""))(t)
	var once sync.Once
	s.before = func(request string) (err error) {
		if !strings.HasSuffix(request, "-68") {
			once.Do(func() { // the first chunk goes, so all others move
				err = zarr.Write(t.Context(), rival, make([]int32, 16), box(0, 4, 0, 4)...)
			})
		}
		return err
	}
	equal(t, ok(zarr.Read[int32](t.Context(), a, box(0, 1, 4, 8)...))(t), []int32{5, 6, 7, 8})
}

func TestConcurrencyBoundsRequests(t *testing.T) {
	s := spyOn(memstore.New())
	a := create(t, s, "", document("[64,64]", "[8,8]", shardOf("[4,4]", shardOf("[2,2]", littleEndian))), zarr.WithConcurrency(3))
	var now atomic.Int32
	s.before = func(string) error {
		defer now.Add(-1)
		if now.Add(1) > 3 {
			return errors.New("more than 3 requests at once")
		}
		time.Sleep(100 * time.Microsecond)
		return nil
	}
	check(t, zarr.Write(t.Context(), a, count(64*64)))
	ok(zarr.Read[int32](t.Context(), a, zarr.Slice(0, 64, 5), zarr.Slice(0, 64, 3)))(t)
}

func TestCancellingStopsARead(t *testing.T) {
	s := spyOn(memstore.New())
	a := create(t, s, "", document("[100000]", "[1]", littleEndian))
	ctx, cancel := context.WithCancel(t.Context())
	s.before = func(string) error { cancel(); return nil }
	if _, err := zarr.Read[int32](ctx, a); !errors.Is(err, context.Canceled) || len(s.take()) > 1000 {
		t.Fatalf("the read went on, and gave %v", err)
	}
}

func TestCache(t *testing.T) {
	ctx := t.Context()
	a, s := written(t, shardOf("[4,4]", littleEndian), zarr.WithCache(1<<20, time.Hour))
	var readers sync.WaitGroup
	for range 8 {
		readers.Go(func() {
			if _, err := zarr.Read[int32](ctx, a, zarr.At(0), zarr.At(5)); err != nil {
				t.Error(err)
			}
		})
	}
	readers.Wait()
	equal(t, s.takeChunks(), []string{"get c/0/0 -68", "get c/0/0 64-127"})
	equal(t, ok(zarr.Read[int32](ctx, a, zarr.At(0), zarr.Span(3, 5)))(t), []int32{4, 5})
	equal(t, s.takeChunks(), []string{"get c/0/0 0-63"})

	first := func(a *zarr.Array) []int32 { return ok(zarr.Read[int32](ctx, a, zarr.At(0), zarr.At(0)))(t) }
	check(t, zarr.Write(ctx, a, []int32{-1}, zarr.At(0), zarr.At(0)))
	equal(t, first(a), []int32{-1})

	fleeting := a.With(zarr.WithCache(1<<20, -1))
	equal(t, first(fleeting), []int32{-1})
	check(t, zarr.Write(ctx, ok(zarr.OpenArray(ctx, s, ""))(t), []int32{-2}, zarr.At(0), zarr.At(0)))
	equal(t, first(fleeting), []int32{-2})
	equal(t, first(a), []int32{-1})
	check(t, a.Refresh(ctx))
	equal(t, first(a), []int32{-2})
}

func TestPartOfALargeChunk(t *testing.T) {
	values := count(64 * 64 * 64)
	for _, compressor := range []string{
		zstdCodec, `{"name":"zstd","configuration":{"level":3,"checksum":false}}`,
		`{"name":"blosc","configuration":{"cname":"lz4","clevel":1,"shuffle":"bitshuffle","typesize":4,"blocksize":0}}`,
	} {
		a := create(t, memstore.New(), "", document("[64,64,64]", "[64,64,64]", littleEndian+","+compressor))
		check(t, zarr.Write(t.Context(), a, values))
		d := newDice(1)
		for range 60 {
			where, offsets := d.selection(a.Shape()[:2])
			for i, row := range slices.Collect(slices.Chunk(ok(zarr.Read[int32](t.Context(), a, where...))(t), 64)) {
				equal(t, row, values[offsets[i]*64:][:64])
			}
		}
	}
}
