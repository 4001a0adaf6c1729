package filestore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/storetest"
)

// A locklessDisk fails every lock.
type locklessDisk struct {
	disk
	err error
}

func (d locklessDisk) TryLock(file) (bool, error) { return false, d.err }

func withoutLocks(s *Store) { s.disk = locklessDisk{s.disk, syscall.ENOSYS} }

func TestConformanceWithoutLocks(t *testing.T) {
	for name, opts := range map[string][]Option{"plain": {NoSync(), withoutLocks}, "confined": {NoSync(), Confined(), withoutLocks}} {
		t.Run(name, func(t *testing.T) {
			storetest.Run(t, func(t *testing.T) store.Store { return open(t, filepath.Join(t.TempDir(), "not", "yet"), opts...) })
		})
	}
}

func TestTheWaysToSayThatThereAreNoLocks(t *testing.T) {
	for errno, lacks := range map[syscall.Errno]bool{syscall.ENOSYS: true, syscall.ENOLCK: true, syscall.EOPNOTSUPP: true, 524: true, syscall.EIO: false} {
		s := open(t, t.TempDir())
		s.disk = locklessDisk{s.disk, errno}
		_, err := s.Lock(t.Context(), "a/k")
		if errors.Is(err, errors.ErrUnsupported) != lacks || s.Capabilities().Lock == lacks {
			t.Errorf("%v: Lock gives %v, and the capabilities are %+v", errno, err, s.Capabilities())
		}
		wantFiles(t, s, "")
		if err := s.Put(t.Context(), "a/k", strings.NewReader("x"), store.Condition{}); (err == nil) != lacks {
			t.Errorf("%v: Put gives %v", errno, err)
		}
	}
}

// A rival takes over at each step of a writer who stands still, and adds to what it finds. Whether that has
// locks or not, its change stands, or else the writer's was made after it and reports success.
func TestAWriterWhoStoodStillUndoesNothing(t *testing.T) {
	for _, c := range changes() {
		for _, opts := range [][]Option{{withoutLocks}, {}} {
			for step, more := 1, true; more; step++ {
				synctest.Test(t, func(t *testing.T) {
					rival := open(t, c.prepare(t).root, opts...)
					s := open(t, rival.root, withoutLocks)
					s.noLocks.Store(true)
					s.pulse = time.Hour
					steps, found := 0, ""
					err := c.apply(t.Context(), watch(s, func(string) error {
						if steps++; steps == step {
							found = addTo(t, rival)
						}
						return nil
					}))
					if more = steps >= step; !more {
						must(t, err)
						return
					}
					got := content(t, rival, "a/b/k")
					if got != found+"+" || (err == nil) != (found == c.new) || err != nil && !errors.Is(err, store.ErrChanged) {
						t.Errorf("%s, step %d: the rival found %q, the object is %q, and the error %v", c.name, step, found, got, err)
					}
					wantFiles(t, rival, "a a/b a/b/k")
				})
			}
		}
	}
}

func TestASlowWriterKeepsItsLock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, t.TempDir(), withoutLocks)
		var writers sync.WaitGroup
		for range 2 {
			slow := watch(s, func(op string) error {
				if op == "sync" {
					time.Sleep(2 * patience)
				}
				return nil
			})
			writers.Go(func() {
				if err := slow.Put(t.Context(), "k", strings.NewReader("x"), store.Condition{}); err != nil {
					t.Error(err)
				}
			})
		}
		writers.Wait()
	})
}

func TestAWriterWithoutLocksMakesNoFileThatOthersLock(t *testing.T) {
	s := open(t, t.TempDir(), withoutLocks)
	put(t, watch(s, func(op string) error {
		if info, err := os.Lstat(s.root + "/" + putPrefix + "k"); err == nil && !info.IsDir() {
			t.Errorf("there is one before %s", op)
		}
		return nil
	}), "k", "x")
}

func TestColleaguesCanTakeALockOver(t *testing.T) {
	s := open(t, t.TempDir(), withoutLocks)
	must(t, os.Chmod(s.root, 0o777))
	held, err := s.lockKey(t.Context(), "k", false)
	must(t, err)
	defer s.discard(held)
	for _, name := range []string{held.name, parent(held.name)} {
		if info, err := s.disk.Stat(name); err != nil || info.Mode().Perm() != 0o777 {
			t.Errorf("%s is %v, with %v", name, info, err)
		}
	}
}

// addTo appends a plus sign to the object, and returns what it was before.
func addTo(t *testing.T, s *Store) string {
	old := content(t, s, "a/b/k")
	must(t, change{new: old + "+"}.apply(t.Context(), s))
	return old
}

func TestAWriterWithoutLocksIsKilledAtEachStep(t *testing.T) {
	t.Setenv("FILESTORE_NO_LOCKS", "true")
	for _, c := range changes() {
		for step, killed := 1, true; killed; step++ {
			s := open(t, c.prepare(t).root, withoutLocks)
			p := spawn(t, s, c.name, step)
			if killed = p != nil; killed {
				p.kill(t)
			}
			synctest.Test(t, func(t *testing.T) {
				// What it had only prepared keeps nobody out, and goes with its folder.
				prepared, _ := filepath.Glob(s.root + "/a/b/" + preparedPrefix + "*")
				for _, path := range prepared {
					must(t, os.RemoveAll(path))
				}
				c.check(t, s, fmt.Sprint(c.name, ", step ", step))
			})
		}
	}
}

func TestAbandonedLocksGoWithTheirFolder(t *testing.T) {
	s := open(t, t.TempDir(), withoutLocks)
	entries := []string{s.root + "/a/" + putPrefix + "k/entry", s.root + "/a/" + preparedPrefix + "x/x"}
	for _, entry := range entries {
		must(t, os.MkdirAll(filepath.Dir(entry), 0o777))
		must(t, os.WriteFile(entry, nil, 0o666))
	}
	must(t, s.Delete(t.Context(), "a", store.Condition{}))
	for _, entry := range entries {
		must(t, os.Chtimes(filepath.Dir(entry), time.Time{}, time.Now().Add(-2*patience))) // and so it is still there
	}
	must(t, s.Delete(t.Context(), "a", store.Condition{}))
	wantFiles(t, s, "")
}

func TestAFileLockIsNeverTakenOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		holder := open(t, t.TempDir())
		held, err := holder.lockKey(t.Context(), "k", true)
		must(t, err)
		defer holder.discard(held)
		s := open(t, holder.root, withoutLocks)
		brief, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := s.Put(brief, "k", strings.NewReader("x"), store.Condition{}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("at first the error is %v", err)
		}
		if err := s.Put(t.Context(), "k", strings.NewReader("x"), store.Condition{}); err == nil || errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), held.name) {
			t.Errorf("in the end the error is %v", err)
		}
	})
}
