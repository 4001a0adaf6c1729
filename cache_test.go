package zarr_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/httpstore"
	"github.com/zarr/zarr/store/memstore"
)

func TestAnAbsentChunkIsAsOldAsItsIndex(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := t.Context()
		other := create(t, memstore.New(), "", document("[8]", "[8]", shardOf("[2]", littleEndian)))
		check(t, zarr.Write(ctx, other, []int32{1}, zarr.At(0)))
		cached := other.With(zarr.WithCache(1<<20, time.Minute))
		at := func(i int64) []int32 { return ok(zarr.Read[int32](ctx, cached, zarr.At(i)))(t) }
		equal(t, at(0), []int32{1})
		check(t, zarr.Write(ctx, other, []int32{7}, zarr.At(7)))
		time.Sleep(59 * time.Second)
		at(7)
		time.Sleep(2 * time.Second)
		equal(t, at(7), []int32{7})
	})
}

// A late store delivers each object a minute after it has read it.
type late struct{ store.Store }

func (l late) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	defer time.Sleep(time.Minute)
	return l.Store.Get(ctx, key, opts)
}

func TestAFetchThatIsTooOldIsNotShared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, s := t.Context(), memstore.New()
		other := create(t, s, "", document("[1]", "[1]", littleEndian))
		check(t, zarr.Write(ctx, other, []int32{1}))
		cached := ok(zarr.OpenArray(ctx, late{s}, "", zarr.WithCache(1<<20, time.Second)))(t)
		go func() { _, _ = zarr.Read[int32](ctx, cached) }()
		synctest.Wait()
		check(t, zarr.Write(ctx, other, []int32{2}))
		time.Sleep(2 * time.Second)
		equal(t, ok(zarr.Read[int32](ctx, cached))(t), []int32{2})
	})
}

func TestAnAgeOfZeroIsNoLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, s := written(t, littleEndian, zarr.WithCache(1<<20, 0))
		want := ok(zarr.Read[int32](t.Context(), a))(t)
		s.take()
		time.Sleep(1000 * time.Hour)
		equal(t, ok(zarr.Read[int32](t.Context(), a))(t), want)
		equal(t, s.take(), nil)
	})
}

func TestHandlesShareACache(t *testing.T) {
	ctx, s := t.Context(), spyOn(memstore.New())
	shared := zarr.WithSharedCache(zarr.NewCache(1<<20, time.Hour))
	doc := document("[4]", "[4]", littleEndian)
	first := create(t, s, "a", doc, shared)
	check(t, zarr.Write(ctx, first, count(4)))
	read := func(a *zarr.Array) []int32 { return ok(zarr.Read[int32](ctx, a))(t) }
	read(first)

	s.take()
	second := ok(zarr.OpenArray(ctx, s, "a", shared))(t)
	equal(t, read(second), count(4))
	equal(t, s.takeChunks(), nil)

	// The same path in another store, and another path in the same, are other arrays.
	equal(t, read(create(t, memstore.New(), "a", doc, shared)), make([]int32, 4))
	equal(t, read(create(t, s, "b", doc, shared)), make([]int32, 4))

	// A write shows in every handle, also in one with another way to the same place.
	below := ok(zarr.OpenArray(ctx, store.Sub(s, "a"), "", shared))(t)
	read(below)
	read(first)
	check(t, zarr.Write(ctx, second, []int32{9}, zarr.At(0)))
	equal(t, read(first), []int32{9, 2, 3, 4})
	equal(t, read(below), []int32{9, 2, 3, 4})
}

func TestStoresWithOneAddressKeepTheirOwnChunks(t *testing.T) {
	ctx := t.Context()
	shared := zarr.WithSharedCache(zarr.NewCache(1<<20, time.Hour))
	var arrays []*zarr.Array
	for _, value := range count(2) {
		s := spyOn(memstore.New())
		s.caps.Address = "https://example.org/by-token"
		arrays = append(arrays, create(t, s, "", document("[1]", "[1]", littleEndian), shared))
		check(t, zarr.Write(ctx, arrays[value-1], []int32{value}))
	}
	equal(t, ok(zarr.Read[int32](ctx, arrays[0]))(t), []int32{1})
	equal(t, ok(zarr.Read[int32](ctx, arrays[1]))(t), []int32{2})
}

func TestOverANetworkAnIndexIsFetchedOnce(t *testing.T) {
	a, s := written(t, shardOf("[4,4]", littleEndian+","+zstdCodec))
	for _, requests := range []int{2, 1, 1} {
		equal(t, ok(zarr.Read[int32](t.Context(), a, zarr.At(0), zarr.At(5)))(t), []int32{6})
		if got := s.takeChunks(); len(got) != requests {
			t.Errorf("the requests were %q, want %d", got, requests)
		}
	}
}

func TestANewArrayHasNoChunksOfTheOneBeforeIt(t *testing.T) {
	ctx, s, shared := t.Context(), memstore.New(), zarr.WithSharedCache(zarr.NewCache(1<<20, 0))
	doc := document("[4]", "[4]", littleEndian)
	old := create(t, s, "a", doc, shared)
	check(t, zarr.Write(ctx, old, count(4)))
	equal(t, ok(zarr.Read[int32](ctx, old))(t), count(4))
	check(t, zarr.Delete(ctx, s, "a"))
	equal(t, ok(zarr.Read[int32](ctx, create(t, s, "a", doc, shared)))(t), make([]int32, 4))
}

func TestACachedReadNeedsOnlyItsOwnElementsToRemain(t *testing.T) {
	ctx, s := t.Context(), memstore.New()
	other := create(t, s, "", document("[10]", "[8]", littleEndian))
	check(t, zarr.Write(ctx, other, count(10)))
	cached := ok(zarr.OpenArray(ctx, s, "", zarr.WithCache(1<<20, 0)))(t)
	check(t, other.Resize(ctx, 6))
	equal(t, ok(zarr.Read[int32](ctx, cached, zarr.At(0)))(t), count(1))
	mentions(t, second(zarr.Read[int32](ctx, cached, zarr.At(7))), "shrunk")
}

func TestThePaddingOfAChunkDoesNotMakeACacheFetchItsShard(t *testing.T) {
	s := spyOn(memstore.New())
	a := create(t, s, "", document("[1,16]", "[8,16]", shardOf("[8,4]", littleEndian)), zarr.WithCache(1<<20, 0))
	check(t, zarr.Write(t.Context(), a, count(16)))
	s.take()
	equal(t, ok(zarr.Read[int32](t.Context(), a, zarr.At(0), zarr.At(0)))(t), count(1))
	equal(t, s.takeChunks(), []string{"get c/0/0 -68", "get c/0/0 0-127"})
}

// Each server gives two shards of one size the same version.
func TestNoIndexIsKeptOfAServerWhoseVersionsAreWeak(t *testing.T) {
	past := time.Now().Add(-time.Hour)
	for name, server := range map[string]struct {
		etag     string
		modified time.Time
	}{
		"only a date":          {"", past},
		"a weak ETag":          {`W/"same"`, past},
		"a placeholder's ETag": {`"1-64"`, time.Unix(1, 0)},
		"a clock that is late": {`"same"`, time.Now().Add(time.Hour)},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, s := t.Context(), memstore.New()
			web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				text, found := testkit.Contents(t, s)[r.URL.Path[1:]]
				if !found {
					http.NotFound(w, r)
					return
				}
				w.Header().Set("ETag", server.etag)
				http.ServeContent(w, r, "", server.modified, strings.NewReader(text))
			}))
			defer web.Close()
			writer := create(t, s, "", document("[4]", "[4]", shardOf("[1]", littleEndian)))
			reader := ok(zarr.OpenArray(ctx, ok(httpstore.Open(web.URL))(t), ""))(t)
			for _, values := range [][]int32{{1, 2, 0, 0}, {0, 3, 4, 0}} {
				check(t, zarr.Write(ctx, writer, values))
				equal(t, ok(zarr.Read[int32](ctx, reader, zarr.At(1)))(t), values[1:2])
			}
		})
	}
}
