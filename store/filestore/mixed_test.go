package filestore

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/store"
)

// onBothMachines runs a test twice on one folder as two machines have it, of which each in turn lacks locks.
func onBothMachines(t *testing.T, test func(t *testing.T, first, second store.Store)) {
	for name, opts := range map[string][2][]Option{"the first has locks": {nil, {withoutLocks}}, "the second has locks": {{withoutLocks}, nil}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				time.Sleep(time.Microsecond) // a round time would pass for that of a coarse clock, which a delete waits for
				dir := t.TempDir()
				test(t, open(t, dir, opts[0]...), open(t, dir, opts[1]...))
			})
		})
	}
}

func TestALockAndALeaseExcludeEachOther(t *testing.T) {
	onBothMachines(t, func(t *testing.T, first, second store.Store) {
		held, err := lock.Await(t.Context(), first, "a/lease")
		must(t, err)
		start := time.Now()
		time.AfterFunc(patience/2, func() { must(t, held.Release(t.Context())) })
		next, err := lock.Await(t.Context(), second, "a/lease")
		must(t, err)
		if waited := time.Since(start); waited < patience/2 {
			t.Errorf("the second has the lease after %v", waited)
		}
		must(t, next.Release(t.Context()))
	})
}

func TestALeaseWaitsForALockThatIsTakenJustBeforeIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		withLocks := open(t, t.TempDir())
		s := hookstore.Once(open(t, withLocks.root, withoutLocks), "put lease", func() {
			held, err := lock.Take(t.Context(), withLocks, "lease")
			must(t, err)
			time.AfterFunc(time.Second, func() { must(t, held.Release(t.Context())) })
		})
		start := time.Now()
		lease, err := lock.Take(t.Context(), s, "lease")
		must(t, err)
		if waited := time.Since(start); waited < time.Second {
			t.Errorf("it has the lease after %v", waited)
		}
		must(t, lease.Release(t.Context()))
		wantFiles(t, withLocks, "")
	})
}

func TestAMachineWithLocksTakesOverALeaseThatHasEnded(t *testing.T) {
	s := open(t, t.TempDir())
	put(t, s, "lease", "2001-01-01T00:00:00Z somebody")
	lease, err := lock.Take(t.Context(), s, "lease")
	must(t, err)
	if !lease.TookOver || !lease.CanBeLost() {
		t.Error("its last holder, who may only be paused, would not be stopped")
	}
	must(t, lease.Release(t.Context()))
	wantFiles(t, s, "")
}

func TestAMachineWithoutLocksNamesTheFileOfAHolderWhoStays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, t.TempDir(), withoutLocks)
		for name, wait := range map[string]func() error{
			beside("k", lockPrefix): func() error { _, err := lock.Take(t.Context(), s, "k"); return err },
			shareName("k", "0"):     func() error { return s.Drain(t.Context(), "k") },
		} {
			path := filepath.Join(s.root, name)
			must(t, os.WriteFile(path, nil, 0o600))
			if err := wait(); err == nil || errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), path) {
				t.Errorf("with %s there, the error is %v", name, err)
			}
			must(t, os.Remove(path))
			wantFiles(t, s, "")
		}
	})
}

// create makes the array "a" with four chunks, which it writes one at a time.
func create(ctx context.Context, s store.Store, length int64) (*zarr.Array, error) {
	spec := zarr.ArraySpec{Shape: []int64{length}, ChunkShape: []int64{length / 4}, DataType: dtype.Int64}
	return zarr.CreateArray(ctx, s, "a", spec, zarr.WithConcurrency(1))
}

func TestAResizeThatCannotWaitForAWriterChangesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, t.TempDir(), withoutLocks)
		a, err := create(t.Context(), s, 8)
		must(t, err)
		before := content(t, s, "a/zarr.json")
		release, err := open(t, s.root).Share(t.Context(), "a/.gozarr-write")
		must(t, err)
		defer release()
		if err := a.Resize(t.Context(), 2); err == nil || content(t, s, "a/zarr.json") != before {
			t.Errorf("the error is %v, and the document %s", err, content(t, s, "a/zarr.json"))
		}
	})
}

func TestAGroupsLockTakesOverTheLeasesOfItsArrays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		for _, s := range []*Store{open(t, dir, withoutLocks), open(t, dir)} {
			group, err := lock.Await(t.Context(), s, "g/lease")
			must(t, err)
			array, err := group.Also(t.Context(), s, "g/a/lease")
			must(t, err)
			t.Cleanup(func() { must(t, array.Release(t.Context())) })
			must(t, group.Release(t.Context()))
		}
	})
}

func TestAWriterStaysOutOfAnArrayThatAnotherMachinePutsInItsPlace(t *testing.T) {
	values := []int64{1, 2, 3, 4}
	for name, write := range map[string]func(context.Context, store.Store) error{
		"write": func(ctx context.Context, s store.Store) error {
			a, err := create(ctx, s, 4)
			must(t, err)
			return zarr.Write(ctx, a, values)
		},
		"append": func(ctx context.Context, s store.Store) error {
			a, err := create(ctx, s, 4)
			must(t, err)
			must(t, a.Resize(ctx, 0))
			_, err = zarr.Append(ctx, a, 0, values)
			return err
		},
	} {
		t.Run(name, func(t *testing.T) { replaceDuring(t, write) })
	}
}

// replaceDuring has the second machine replace the array once the first has put a chunk of it.
func replaceDuring(t *testing.T, write func(context.Context, store.Store) error) {
	onBothMachines(t, func(t *testing.T, first, second store.Store) {
		ctx, replaced, puts := t.Context(), make(chan error, 1), 0
		err := write(ctx, hookstore.Wrap(first, func(request string, do func() error) error {
			err := do()
			if !strings.HasPrefix(request, "put a/c/") {
				return err
			} else if puts++; puts == 1 {
				go func() {
					time.Sleep(time.Millisecond) // or the new document could have the version of the old
					err := zarr.Delete(ctx, second, "a")
					if err == nil {
						_, err = create(ctx, second, 8)
					}
					replaced <- err
				}()
				// That is long enough for a deleter who does not wait for this write.
				if first.Capabilities().Lock {
					time.Sleep(2 * lock.Trust)
				} else {
					time.Sleep(lock.Trust / 2)
				}
			}
			return err
		}))
		if !errors.Is(err, zarr.ErrStale) && !errors.Is(err, zarr.ErrClash) {
			must(t, err)
		}
		must(t, <-replaced)
		a, err := zarr.OpenArray(ctx, second, "a")
		must(t, err)
		if got, err := zarr.Read[int64](ctx, a); err != nil || !slices.Equal(got, make([]int64, 8)) {
			t.Errorf("the new array holds %v, with %v", got, err)
		}
	})
}
