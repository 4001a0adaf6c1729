package storetest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/store"
)

func runWrites(t *testing.T, open opener) {
	for _, test := range []struct {
		name  string
		needs func(store.Capabilities) bool
		run   func(*testing.T, store.Store)
	}{
		{"Replace", nil, testReplace},
		{"Delete", nil, testDelete},
		{"Values", nil, testValues},
		{"StalePin", nil, testStalePin},
		{"NoTornReads", nil, testNoTornReads},
		{"ConditionalPut", func(c store.Capabilities) bool { return c.ConditionalPut }, testConditionalPut},
		{"Counter", func(c store.Capabilities) bool { return c.ConditionalPut }, testCounter},
		{"ConditionalDelete", func(c store.Capabilities) bool { return c.ConditionalDelete }, testConditionalDelete},
		{"Locks", func(c store.Capabilities) bool { return c.Lock }, testLocks},
		{"ListedVersionsFollowChanges", func(c store.Capabilities) bool { return c.List }, testListedVersionsFollowChanges},
		{"Move", nil, testMove},
		{"MoveFolder", nil, testMoveFolder},
		{"Shares", nil, testShares},
		{"Parents", nil, testParents},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := open(t, nil)
			findOut(t, s)
			if test.needs != nil && !test.needs(s.Capabilities()) {
				t.Skip("not among the store's capabilities")
			}
			test.run(t, s)
		})
	}
}

func testReplace(t *testing.T, s store.Store) {
	wantListing(t, s, "", false, nil)
	for _, value := range []string{"first", "a longer one", "short", "", "last"} {
		put(t, s, "a/k", value)
		wantListing(t, s, "", true, map[string]int64{"a/k": int64(len(value))})
	}
}

func testDelete(t *testing.T, s store.Store) {
	must(t, s.Delete(t.Context(), "never/there", store.Condition{}))
	put(t, s, "a/b/k", "1")
	put(t, s, "a/b/k2", "2")
	for range 2 {
		must(t, s.Delete(t.Context(), "a/b/k", store.Condition{}))
		wantAbsent(t, s, "a/b/k")
	}
	wantValue(t, s, "a/b/k2", "2")
	must(t, s.Delete(t.Context(), "a/b/k2", store.Condition{}))
	wantListing(t, s, "", false, nil)
	put(t, s, "a/b/k", "back")
}

// plainValue has no method besides those of a store.Value.
type plainValue struct{ store.Value }

// brokenValue fails after its first byte.
type brokenValue struct{ err error }

func (brokenValue) Size() int64 { return 100 }

func (v brokenValue) ReadAt(p []byte, off int64) (int, error) {
	if off > 0 {
		return 0, v.err
	}
	return copy(p, "x"), v.err
}

func testValues(t *testing.T, s store.Store) {
	data := noise(100_000)
	want := string(data)
	must(t, s.Put(t.Context(), "k", plainValue{bytes.NewReader(data)}, store.Condition{}))
	clear(data) // the store may not hold on to it
	wantValue(t, s, "k", want)

	for _, err := range []error{errors.New("unreadable"), io.EOF} {
		if s.Put(t.Context(), "k", brokenValue{err}, store.Condition{}) == nil {
			t.Errorf("Put of a value that ends early with %q succeeds", err)
		}
		wantValue(t, s, "k", want)
	}
	wantListing(t, s, "", true, map[string]int64{"k": int64(len(want))})
}

func testStalePin(t *testing.T, s store.Store) {
	old := put(t, s, "k", "old")
	if old == "" {
		t.Skip("the store gives no versions")
	}
	opened, err := s.Get(t.Context(), "k", store.GetOptions{})
	must(t, err)
	defer opened.Body.Close()

	current := put(t, s, "k", "new") // the same size, and very likely the same second
	for _, r := range []store.Range{{}, {Offset: 1, Length: 1}, {Offset: -2}} {
		_, _, err := read(t, s, "k", store.GetOptions{Range: r, Version: old})
		wantError(t, fmt.Sprintf("Get of bytes %v of a replaced version", r), err, store.ErrChanged)
	}
	if at, ok := opened.Body.(io.ReaderAt); ok {
		got := make([]byte, 3)
		if n, err := at.ReadAt(got, 0); string(got[:n]) != "old" {
			t.Errorf("a body opened before the change gives %q and %v, want the old bytes", got[:n], err)
		}
	}

	must(t, s.Delete(t.Context(), "k", store.Condition{}))
	if _, _, err := read(t, s, "k", store.GetOptions{Version: current}); !errors.Is(err, fs.ErrNotExist) {
		wantError(t, "Get of a deleted version", err, store.ErrChanged)
	}
	put(t, s, "k", "re-")
	_, _, err = read(t, s, "k", store.GetOptions{Version: current})
	wantError(t, "Get of a version from before a delete", err, store.ErrChanged)
}

func testNoTornReads(t *testing.T, s store.Store) {
	if !s.Capabilities().ConditionalPut {
		t.Skip("a store without conditions may spread a value over several objects")
	}
	value := func(letter byte) string { return strings.Repeat(string(letter), 500*int(letter)) }
	put(t, s, "k", value('a'))
	var all sync.WaitGroup
	for _, letter := range []byte("bc") {
		all.Go(func() {
			for range 10 {
				if err := tryPut(t, s, "k", value(letter), store.Condition{}); err != nil {
					t.Error(err)
				}
			}
		})
		all.Go(func() {
			for range 20 {
				_, data, err := read(t, s, "k", store.GetOptions{})
				if errors.Is(err, store.ErrChanged) {
					continue
				}
				if err != nil || len(data) == 0 || string(data) != value(data[0]) {
					t.Errorf("a read among writes gives %d bytes, which are no whole value, and %v", len(data), err)
				}
			}
		})
	}
	all.Wait()
}

func testConditionalPut(t *testing.T, s store.Store) {
	must(t, tryPut(t, s, "a/k", "one", store.Condition{Absent: true}))
	wantError(t, "Put if absent, of an object that exists", tryPut(t, s, "a/k", "bad", store.Condition{Absent: true}), store.ErrChanged)
	first := wantValue(t, s, "a/k", "one")

	must(t, tryPut(t, s, "a/k", "two", store.Condition{Version: first}))
	wantError(t, "Put at a replaced version", tryPut(t, s, "a/k", "bad", store.Condition{Version: first}), store.ErrChanged)
	second := wantValue(t, s, "a/k", "two")

	must(t, s.Delete(t.Context(), "a/k", store.Condition{}))
	wantError(t, "Put at a deleted version", tryPut(t, s, "a/k", "bad", store.Condition{Version: second}), store.ErrChanged)
	wantAbsent(t, s, "a/k")
	wantListing(t, s, "", false, nil)
}

// testCounter has writers race to create an object and to add to it.
func testCounter(t *testing.T, s store.Store) {
	const writers, rounds = 4, 10
	add := func() error {
		count, cond := 0, store.Condition{Absent: true}
		o, data, err := read(t, s, "a/count", store.GetOptions{})
		if err == nil {
			cond = store.Condition{Version: o.Version}
			count, err = strconv.Atoi(string(data))
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return tryPut(t, s, "a/count", fmt.Sprintf("%04d", count+1), cond)
	}
	var all sync.WaitGroup
	for range writers {
		all.Go(func() {
			for done, tries := 0, 0; done < rounds; tries++ {
				if err := add(); err == nil {
					done++
				} else if !errors.Is(err, store.ErrChanged) || tries > 100*writers*rounds {
					t.Errorf("try %d: %v", tries, err)
					return
				}
			}
		})
	}
	all.Wait()
	wantValue(t, s, "a/count", fmt.Sprintf("%04d", writers*rounds))
}

func testConditionalDelete(t *testing.T, s store.Store) {
	remove := func(cond store.Condition) error { return s.Delete(t.Context(), "a/k", cond) }
	first := put(t, s, "a/k", "one")
	second := put(t, s, "a/k", "two")
	wantError(t, "Delete at a replaced version", remove(store.Condition{Version: first}), store.ErrChanged)
	wantError(t, "Delete if absent, of an object that exists", remove(store.Condition{Absent: true}), store.ErrChanged)
	wantValue(t, s, "a/k", "two")

	must(t, remove(store.Condition{Version: second}))
	wantAbsent(t, s, "a/k")
	wantError(t, "Delete at a deleted version", remove(store.Condition{Version: second}), store.ErrChanged)
	must(t, remove(store.Condition{Absent: true}))
}

// findOut makes a store learn what it can only assume at first.
func findOut(t *testing.T, s store.Store) {
	_, err := lock.HasConditions(t.Context(), s, "k")
	must(t, err)
	_ = lock.Pass(t.Context(), s, "k") // a failure is for testLocks to report
}

func testLocks(t *testing.T, s store.Store) {
	locker, ok := s.(store.Locker)
	if !ok {
		t.Fatal("the store's capabilities have Lock, but it is no store.Locker")
	}
	if _, err := locker.Lock(t.Context(), "../k"); err == nil {
		t.Error("Lock of an invalid key succeeds")
	}
	unlock, err := locker.Lock(t.Context(), "a/k")
	must(t, err)
	wantListing(t, s, "", false, nil)
	wantListing(t, s, "", true, nil)

	// The lock stays held, so the wait can only end with its context.
	brief, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err = locker.Lock(brief, "a/k")
	wantError(t, "Lock of a lock that is held", err, context.DeadlineExceeded)

	other, err := locker.Lock(t.Context(), "a/other")
	must(t, err)
	other()
	put(t, s, "a/k", "written under its lock")
	must(t, s.Delete(t.Context(), "a/k", store.Condition{}))
	unlock()

	var holders atomic.Int32
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			for range 10 {
				unlock, err := locker.Lock(t.Context(), "a/k")
				if err != nil {
					t.Error(err)
					return
				}
				if holders.Add(1) > 1 {
					t.Error("two callers hold one lock")
				}
				runtime.Gosched()
				holders.Add(-1)
				unlock()
			}
		})
	}
	all.Wait()
	wantListing(t, s, "", false, nil)
}
