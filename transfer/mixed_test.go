package transfer_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

// elsewhere is a store as a machine without locks has it.
type elsewhere struct{ *memstore.Store }

func (e elsewhere) Capabilities() store.Capabilities {
	caps := e.Store.Capabilities()
	caps.Lock = false
	return caps
}

func (elsewhere) Share(context.Context, string) (func(), error) { return nil, errors.ErrUnsupported }

// overtake has two processes finish a job. At each request in turn of the one without locks,
// the one with locks begins. It runs through, and in another round stands still before its first delete.
func overtake(t *testing.T, begun func(*testing.T) *memstore.Store, finish func(store.Store) error, verify func(*testing.T, store.Store)) {
	for round, more := int64(0), true; more; round++ {
		turn, stalls := round/2+1, round%2 == 1
		synctest.Test(t, func(t *testing.T) {
			s := begun(t)
			var requests atomic.Int64
			var rival sync.WaitGroup
			var paused atomic.Bool
			locked := hookstore.Wrap(s, func(request string, do func() error) error {
				if stalls && strings.HasPrefix(request, "delete") && paused.CompareAndSwap(false, true) {
					time.Sleep(time.Minute)
				}
				return do()
			})
			// Either may find its work gone.
			_ = finish(hookstore.Wrap(elsewhere{s}, func(_ string, do func() error) error {
				if requests.Add(1) == turn {
					rival.Go(func() { _ = finish(locked) })
					synctest.Wait()
				}
				return do()
			}))
			rival.Wait()
			verify(t, s)
			more = requests.Load() >= turn
		})
	}
}

func TestACopyWithoutLocksStaysOutOfANodeThatReplacesIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, src, dst := t.Context(), small(t, 3, 1), memstore.New()
		var replaced atomic.Bool
		overtaken := hookstore.Wrap(elsewhere{dst}, func(request string, do func() error) error {
			err := do()
			if strings.HasPrefix(request, "put c/") && replaced.CompareAndSwap(false, true) {
				check(t, transfer.Copy(ctx, node(t, src, ""), dst, "", overwrite))
			}
			return err
		})
		long := must(zarr.OpenNode(ctx, small(t, 3, 20), "", zarr.WithConcurrency(1)))
		wantError(t, transfer.Copy(ctx, long, overtaken, "", transfer.Options{}), "the destination")
		sameBytes(t, dst, src)
	})
}

func TestProcessesWithAndWithoutLocksThatFinishAnOverwriteLoseNothing(t *testing.T) {
	ctx, src := context.Background(), small(t, 3, 7)
	overtake(t, func(t *testing.T) *memstore.Store {
		dst := memstore.New()
		check(t, transfer.Copy(ctx, node(t, small(t, 3, 5), ""), dst, "", transfer.Options{}))
		wantError(t, transfer.Copy(ctx, node(t, src, ""), cutAt(dst, "delete zarr.json"), "", overwrite), "not yet in place")
		return dst
	}, func(s store.Store) error {
		_, err := transfer.FinishOverwrite(ctx, s, "", zarr.WithConcurrency(1))
		return err
	}, func(t *testing.T, s store.Store) { sameBytes(t, s, src) })
}

func TestProcessesWithAndWithoutLocksThatFinishLevelsLoseNone(t *testing.T) {
	ctx, plain := context.Background(), memstore.New()
	counting(t, plain, "", zarr.ArraySpec{Shape: []int64{10, 10}, ChunkShape: []int64{5, 5}})
	root := func(s store.Store) *zarr.Node { return must(zarr.OpenNode(ctx, s, "", zarr.WithConcurrency(1))) }
	opts, want := transfer.Options{Levels: 2, Chunks: lengths(3, 3), Resume: true}, copied(t, plain, transfer.Options{Levels: 3})
	check(t, transfer.Pyramid(ctx, root(want), opts))
	overtake(t, func(t *testing.T) *memstore.Store {
		s := memstore.New()
		check(t, transfer.Copy(ctx, root(plain), s, "", transfer.Options{Levels: 3}))
		wantError(t, transfer.Pyramid(ctx, root(cutAt(s, "delete 1/zarr.json")), opts), "not yet in place")
		return s
	}, func(s store.Store) error { return transfer.Pyramid(ctx, root(s), opts) }, func(t *testing.T, s store.Store) {
		sameValues(t, values(t, s, "1"), values(t, want, "1"))
	})
}
