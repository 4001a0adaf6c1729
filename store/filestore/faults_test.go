package filestore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/zarr/zarr/store"
)

// A watchedDisk calls before ahead of each operation, which fails with what that returns.
type watchedDisk struct {
	disk
	before func(op string) error
}

func watch(s *Store, before func(op string) error) *Store {
	watched := *s
	watched.disk = watchedDisk{s.disk, before}
	return &watched
}

func (d watchedDisk) do(op string, act func() error) error {
	if err := d.before(op); err != nil {
		return err
	}
	return act()
}

func (d watchedDisk) Open(name string, flag int) (f file, err error) {
	err = d.do("open", func() error { f, err = d.disk.Open(name, flag); return err })
	return f, err
}

func (d watchedDisk) OpenFolder(name string) (f *os.File, err error) {
	err = d.do("open", func() error { f, err = d.disk.OpenFolder(name); return err })
	return f, err
}

func (d watchedDisk) Stat(name string) (info fs.FileInfo, err error) {
	err = d.do("stat", func() error { info, err = d.disk.Stat(name); return err })
	return info, err
}

func (d watchedDisk) Lstat(name string) (info fs.FileInfo, err error) {
	err = d.do("lstat", func() error { info, err = d.disk.Lstat(name); return err })
	return info, err
}

func (d watchedDisk) Mkdir(name string) error {
	return d.do("mkdir", func() error { return d.disk.Mkdir(name) })
}

func (d watchedDisk) Remove(name string) error {
	return d.do("remove", func() error { return d.disk.Remove(name) })
}

func (d watchedDisk) Rename(from, to string) error {
	return d.do("rename", func() error { return d.disk.Rename(from, to) })
}

func (d watchedDisk) SetModTime(f file, name string, t time.Time) error {
	return d.do("stamp", func() error { return d.disk.SetModTime(f, name, t) })
}

func (d watchedDisk) Sync(f file) error {
	return d.do("sync", func() error { return d.disk.Sync(f) })
}

func (d watchedDisk) Flush(f file) error {
	return d.do("close", func() error { return d.disk.Flush(f) })
}

// Write fails halfway, as on a full disk.
func (d watchedDisk) Write(f file, p []byte) (int, error) {
	if err := d.before("write"); err != nil {
		n, _ := d.disk.Write(f, p[:len(p)/2])
		return n, err
	}
	return d.disk.Write(f, p)
}

// A change takes the key a/b/k from one content to another.
type change struct{ name, old, new string }

func changes() []change {
	return []change{{"create", none, "new"}, {"replace", "old", "new"}, {"delete", "old", none}}
}

func (c change) prepare(t *testing.T) *Store {
	s := open(t, t.TempDir())
	if c.old != none {
		put(t, s, "a/b/k", c.old)
	}
	return s
}

func (c change) apply(ctx context.Context, s *Store) error {
	cond := store.Condition{Absent: true}
	if info, err := os.Stat(s.root + "/a/b/k"); err == nil {
		cond = store.Condition{Version: versionOf(info)}
	}
	if c.new == none {
		return s.Delete(ctx, "a/b/k", cond)
	}
	return s.Put(ctx, "a/b/k", strings.NewReader(c.new), cond)
}

// check wants the key old or new, no other key, and no trace after the next write.
func (c change) check(t *testing.T, s *Store, when string) string {
	t.Helper()
	got := content(t, s, "a/b/k")
	if got != c.old && got != c.new {
		t.Errorf("%s: the object is %q", when, got)
	}
	want := "a/ a/b/k"
	if got == none {
		want = ""
	}
	if listed := strings.TrimSpace(keys(t, s, false) + " " + keys(t, s, true)); listed != want {
		t.Errorf("%s: the listings are %q, want %q", when, listed, want)
	}
	put(t, s, "a/b/k", "next")
	wantFiles(t, s, "a a/b a/b/k")
	return got
}

func TestEachStepFailsInTurn(t *testing.T) {
	for _, c := range changes() {
		for _, fault := range []error{syscall.ENOSPC, context.Canceled} {
			t.Run(c.name+"/"+fault.Error(), func(t *testing.T) {
				for step := 1; failStep(t, c, fault, step); step++ {
					t.Logf("step %d", step)
				}
			})
		}
	}
}

// failStep reports whether the change has that many steps.
func failStep(t *testing.T, c change, fault error, step int) bool {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s, steps, failed := c.prepare(t), 0, ""
	err := c.apply(ctx, watch(s, func(op string) error {
		steps++
		if steps != step {
			return nil
		}
		if errors.Is(fault, context.Canceled) {
			cancel()
			return nil
		}
		failed = op
		return fault
	}))
	when := fmt.Sprintf("step %d %s", step, failed)
	switch got := c.check(t, s, when); {
	case err == nil && (got != c.new || failed == "write" || failed == "sync" || failed == "close"):
		t.Errorf("%s: no error, and the object is %q", when, got)
	case err != nil && (!errors.Is(err, fault) || !strings.Contains(err.Error(), "a/b/k")):
		t.Errorf("%s: the error is %v", when, err)
	case err != nil && got != c.old && failed != "open" && failed != "sync": // of the folder, which comes last
		t.Errorf("%s: the object has changed despite %v", when, err)
	}
	return steps >= step
}

func TestAFailedReadIsNoMissingKey(t *testing.T) {
	s := open(t, t.TempDir())
	put(t, s, "a/k", "x")
	broken := watch(s, func(string) error { return syscall.EIO })
	if _, err := broken.Get(t.Context(), "a/k", store.GetOptions{}); !errors.Is(err, syscall.EIO) {
		t.Errorf("Get gives %v", err)
	}
	var last error
	for _, last = range broken.List(t.Context(), "a", store.ListOptions{}) {
		t.Log(last)
	}
	if !errors.Is(last, syscall.EIO) {
		t.Errorf("List ends with %v", last)
	}
}

func TestAFolderThatTakesNoFiles(t *testing.T) {
	s := watch(open(t, t.TempDir()), func(string) error { return fs.ErrNotExist })
	if err := s.Put(t.Context(), "k", strings.NewReader("x"), store.Condition{}); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the error is %v", err)
	}
}

func TestACancelledPutStopsReading(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	writes := 0
	s := watch(open(t, t.TempDir()), func(op string) error {
		if op == "write" {
			writes++
			cancel()
		}
		return nil
	})
	value := struct{ store.Value }{strings.NewReader(strings.Repeat("x", 4*gatherSize))}
	if err := s.Put(ctx, "a/k", value, store.Condition{}); !errors.Is(err, context.Canceled) || writes != 1 {
		t.Errorf("the error is %v, after %d writes", err, writes)
	}
	wantFiles(t, s, "")
}

// A coarseDisk keeps times as an older file system does.
type coarseDisk struct {
	disk
	tick time.Duration
}

func (d coarseDisk) SetModTime(f file, name string, t time.Time) error {
	return d.disk.SetModTime(f, name, t.Truncate(d.tick))
}

func TestVersionsNeverComeBack(t *testing.T) {
	for _, test := range []struct {
		tick    time.Duration
		deletes bool
	}{{1, true}, {10 * time.Millisecond, true}, {coarsestTick, false}} {
		s, seen := open(t, t.TempDir(), NoSync()), map[store.Version]bool{}
		s.disk = coarseDisk{s.disk, test.tick}
		for i := range 20 {
			put(t, s, "k", "x")
			o, err := s.Get(t.Context(), "k", store.GetOptions{})
			must(t, err)
			must(t, o.Body.Close())
			if seen[o.Version] {
				t.Fatalf("with a tick of %v, write %d repeats a version", test.tick, i)
			}
			seen[o.Version] = true
			if test.deletes && i%2 == 0 {
				must(t, s.Delete(t.Context(), "k", store.Condition{}))
			}
		}
	}
}
