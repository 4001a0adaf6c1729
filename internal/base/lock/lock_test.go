package lock_test

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/zarrerr"
)

// These tests run on synctest's clock, where sleeping takes no time, and a deadlock or a
// goroutine that is left behind is a failure.

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func expectError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got the error %v, want %v", got, want)
	}
}

func second[T any](_ T, err error) error { return err }

func takes(t *testing.T, want time.Duration, do func()) {
	t.Helper()
	start := time.Now()
	do()
	if got := time.Since(start); got != want {
		t.Errorf("it took %v, want %v", got, want)
	}
}

func TestHoldersOfOneKeyQueueAndOthersDoNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var table lock.Table
		takes(t, 3*time.Second, func() {
			var all sync.WaitGroup
			for _, key := range []string{"a", "a", "a", "b", "b", "c"} {
				all.Go(func() {
					defer must(table.Lock(t.Context(), key))()
					time.Sleep(time.Second)
				})
			}
			all.Wait()
		})
		if table.Len() > 0 {
			t.Errorf("the table still has %d keys", table.Len())
		}
	})
}

func TestUnlockingTwiceDoesNotReleaseTheNextHolder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var table lock.Table
		unlock := must(table.Lock(t.Context(), "a"))
		unlock()
		defer must(table.Lock(t.Context(), "a"))()
		unlock()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		expectError(t, second(table.Lock(ctx, "a")), context.DeadlineExceeded)
	})
}

func TestDrainWaitsOnlyForThoseWhoShareTheKeyNow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var table lock.Table
		time.AfterFunc(3*time.Second, table.Share("a"))
		time.AfterFunc(2*time.Second, table.Share("a"))
		time.AfterFunc(time.Second, func() { table.Share("a") })
		defer table.Share("b")()
		defer must(table.Lock(t.Context(), "a"))()
		takes(t, 3*time.Second, func() { expectError(t, table.Drain(t.Context(), "a"), nil) })

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		expectError(t, table.Drain(ctx, "a"), context.DeadlineExceeded)
	})
}

// A bucket has conditions but no locks. While it is down, no put reaches it.
type bucket struct {
	store.Store
	caps store.Capabilities
	down context.Context
}

func newBucket() *bucket {
	return &bucket{Store: memstore.New(), caps: store.Capabilities{Write: true, ConditionalPut: true, ConditionalDelete: true}}
}

func (b *bucket) Capabilities() store.Capabilities { return b.caps }

func (b *bucket) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	if b.down != nil && b.down.Err() != nil {
		return errors.New("the network is down")
	}
	return b.Store.Put(ctx, key, value, cond)
}

func TestWhereAStoreHasLocksARivalWaitsForTheLease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := memstore.New()
		first := must(lock.Take(t.Context(), s, "lease"))
		if first.CanBeLost() {
			t.Error("a lock can be lost")
		}
		time.AfterFunc(time.Hour, func() { expectError(t, first.Release(t.Context()), nil) })
		takes(t, time.Hour, func() { expectError(t, must(lock.Take(t.Context(), s, "lease")).Release(t.Context()), nil) })
	})
}

func TestALeaseRenewsItselfAndRivalsFailUntilItIsReleased(t *testing.T) {
	for _, conditionalDelete := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			s := newBucket()
			s.caps.ConditionalDelete = conditionalDelete
			ctx, cancel := context.WithCancel(t.Context())
			lease := must(lock.Take(ctx, s, "lease"))
			cancel() // the lease outlasts the context that it was taken with
			time.Sleep(5 * lock.LeaseTime)
			expectError(t, second(lock.Take(t.Context(), s, "lease")), zarrerr.ErrClash)
			expectError(t, lease.Check(t.Context()), nil)
			expectError(t, lease.Release(ctx), nil)
			expectError(t, second(s.Get(t.Context(), "lease", store.GetOptions{})), fs.ErrNotExist)

			next := must(lock.Take(t.Context(), s, "lease"))
			if next.TookOver {
				t.Error("it took over a lease that had been released")
			}
			expectError(t, next.Release(t.Context()), nil)
		})
	}
}

func TestALeaseThatIsNotRenewedPassesToARival(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := t.Context()
		s := newBucket()
		cutOff := *s
		down, cut := context.WithCancel(ctx)
		cutOff.down = down
		first := must(lock.Take(ctx, &cutOff, "lease"))
		cut()

		time.Sleep(lock.LeaseTime - time.Second)
		expectError(t, second(lock.Take(ctx, s, "lease")), zarrerr.ErrClash)
		time.Sleep(2 * time.Second)
		rival := must(lock.Take(ctx, s, "lease"))
		if !rival.TookOver {
			t.Error("the rival does not know that it took over")
		}
		expectError(t, first.Keep(ctx), zarrerr.ErrClash)
		expectError(t, first.Check(ctx), zarrerr.ErrClash)
		expectError(t, first.Release(ctx), nil)
		expectError(t, rival.Check(ctx), nil)
		expectError(t, rival.Release(ctx), nil)
	})
}

func TestKeepTrustsARecentAnswerAndCheckDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := t.Context()
		s := newBucket()
		lease := must(lock.Take(ctx, s, "lease"))
		expectError(t, s.Delete(ctx, "lease", store.Condition{}), nil)
		expectError(t, lease.Keep(ctx), nil)
		time.Sleep(lock.Trust / 2)
		expectError(t, lease.Check(ctx), zarrerr.ErrClash)
		time.Sleep(lock.Trust / 2)
		expectError(t, lease.Keep(ctx), zarrerr.ErrClash)
		expectError(t, lease.Release(ctx), nil)
	})
}

func TestAnUnreadableLeaseHasEnded(t *testing.T) {
	s := newBucket()
	expectError(t, s.Put(t.Context(), "lease", strings.NewReader("nonsense"), store.Condition{}), nil)
	lease := must(lock.Take(t.Context(), s, "lease"))
	if !lease.TookOver {
		t.Error("it does not know that it took over")
	}
	expectError(t, lease.Release(t.Context()), nil)
}

func TestRetryRepeatsOnlyALostRaceAndNotForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for failure, want := range map[error]int{nil: 1, fs.ErrPermission: 1, store.ErrChanged: lock.MaxAttempts} {
			attempts := 0
			expectError(t, lock.Retry(t.Context(), func() error {
				attempts++
				return failure
			}), failure)
			if attempts != want {
				t.Errorf("%v: made %d attempts, want %d", failure, attempts, want)
			}
		}
	})
}

func TestAwaitWaitsForAHolderAtWorkAndSoonTakesOverFromASilentOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, s := t.Context(), newBucket()
		cutOff := *s
		down, cut := context.WithCancel(ctx)
		cutOff.down = down
		first := must(lock.Await(ctx, &cutOff, "g/lease"))
		part := must(first.Also(ctx, &cutOff, "g/a/lease"))
		expectError(t, second(lock.Take(ctx, s, "g/a/lease")), zarrerr.ErrClash)

		time.AfterFunc(time.Hour, cut)
		start := time.Now()
		rival := must(lock.Await(ctx, store.Sub(s, "g"), "lease"))
		if took := time.Since(start) - time.Hour; took < 0 || took > 6*time.Second {
			t.Errorf("it took over %v after the holder fell silent", took)
		}
		taken := must(rival.Also(ctx, store.Sub(s, "g"), "a/lease"))
		if !taken.TookOver {
			t.Error("the rival does not know that it took over")
		}
		expectError(t, first.Check(ctx), zarrerr.ErrClash)
		expectError(t, part.Check(ctx), zarrerr.ErrClash)
		expectError(t, second(first.Also(ctx, s, "g/a/lease")), zarrerr.ErrClash)

		other := must(lock.Take(ctx, s, "g/b/lease"))
		expectError(t, second(rival.Also(ctx, store.Sub(s, "g"), "b/lease")), zarrerr.ErrClash)
		for _, lease := range []*lock.Lease{part, first, taken, rival, other} {
			expectError(t, lease.Release(ctx), nil)
		}
	})
}
