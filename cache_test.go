package zarr_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/store"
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
