package storetest

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/zarr/zarr/store"
)

func testAddress(t *testing.T, open opener) {
	s := open(t, map[string][]byte{"k": {1}})
	address := s.Capabilities().Address
	if address == "" {
		t.Skip("the store has no address")
	}
	if _, rest, isURL := strings.Cut(address, "://"); !isURL || strings.HasSuffix(rest, "/") {
		t.Errorf("the address is %q, want a URL without a final slash", address)
	}
	if other := open(t, map[string][]byte{"k": {2}}); other.Capabilities().Address == address {
		wantValue(t, s, "k", "\x02") // only one store may have it
	}
}

func testListedVersions(t *testing.T, open opener) {
	s := open(t, map[string][]byte{"top": {1}, "a/empty": {}, "a/b/k": {1, 2}})
	if !s.Capabilities().List {
		t.Skip("the store cannot list")
	}
	wantListedVersions(t, s)
}

func testListedVersionsFollowChanges(t *testing.T, s store.Store) {
	for _, value := range []string{"old", "new"} {
		put(t, s, "a/k", value)
		wantListedVersions(t, s)
	}
}

// wantListedVersions checks that each version in a listing is the one of Get, and pins a read.
func wantListedVersions(t *testing.T, s store.Store) {
	t.Helper()
	for folder, recursive := range map[string]bool{"": true, "a": false} {
		for e, err := range s.List(t.Context(), folder, store.ListOptions{Recursive: recursive}) {
			must(t, err)
			if e.Version == "" {
				continue
			}
			o, _, err := read(t, s, e.Key, store.GetOptions{Version: e.Version})
			must(t, err)
			if o.Version != e.Version {
				t.Errorf("%q is listed at version %q, and read at %q", e.Key, e.Version, o.Version)
			}
		}
	}
}

// skipUnsupported ends a test of a method that a wrapper has, and the store below it lacks.
func skipUnsupported(t *testing.T, err error) {
	t.Helper()
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skip(err)
	}
}

func as[T any](t *testing.T, s store.Store) T {
	t.Helper()
	optional, ok := s.(T)
	if !ok {
		t.Skip("the store lacks the interface")
	}
	return optional
}

func testMove(t *testing.T, s store.Store) {
	ctx := t.Context()
	mover := as[store.Mover](t, s)
	const odd = "b/c/100% a+b#c&d=温度"
	put(t, s, "a/k", "one")
	err := mover.Move(ctx, "a/k", odd)
	skipUnsupported(t, err)
	must(t, err)
	wantValue(t, s, odd, "one")
	wantAbsent(t, s, "a/k")
	wantListing(t, s, "", false, map[string]int64{"b/": 0})

	replaced := put(t, s, "k", "two")
	must(t, mover.Move(ctx, odd, "k"))
	if version := wantValue(t, s, "k", "one"); version != "" && version == replaced {
		t.Errorf("the object keeps the version %q of the one that it replaced", version)
	}

	must(t, mover.Move(ctx, "k", "k"))
	for _, to := range []string{"k", "new/k", "absent/k"} {
		wantError(t, "Move of nothing to "+to, mover.Move(ctx, "absent/k", to), fs.ErrNotExist)
	}
	for _, keys := range [][2]string{{"k", "../k"}, {"k", ""}, {"a/../k", "new"}} {
		if err := mover.Move(ctx, keys[0], keys[1]); err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("Move(%q, %q): the error is %v, want a refusal that is not \"not found\"", keys[0], keys[1], err)
		}
	}
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	wantError(t, "Move", mover.Move(cancelled, "k", "new"), context.Canceled)
	wantValue(t, s, "k", "one")
	wantListing(t, s, "", false, map[string]int64{"k": 3})

	put(t, s, "empty", "")
	must(t, mover.Move(ctx, "empty", "k"))
	wantListing(t, s, "", true, map[string]int64{"k": 0})
}

// testMoveFolder wants a folder moved whole, or not at all.
func testMoveFolder(t *testing.T, s store.Store) {
	mover := as[store.Mover](t, s)
	put(t, s, "a/x", "1")
	put(t, s, "a/b/y", "22")
	put(t, s, "taken/z", "333")
	refused := func(err error) bool { return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, fs.ErrNotExist) }
	if err := mover.Move(t.Context(), "a", "taken"); !refused(err) {
		t.Errorf("Move of a folder to one that holds objects gives %v", err)
	}
	at := "new/place"
	if err := mover.Move(t.Context(), "a", at); refused(err) {
		at = "a"
	} else {
		must(t, err)
	}
	wantValue(t, s, at+"/b/y", "22")
	wantListing(t, s, "", true, map[string]int64{at + "/x": 1, at + "/b/y": 2, "taken/z": 3})
}

func testShares(t *testing.T, s store.Store) {
	ctx := t.Context()
	sharer := as[store.Sharer](t, s)
	err := sharer.Drain(ctx, "a/k")
	skipUnsupported(t, err)
	must(t, err)
	if _, err := sharer.Share(ctx, "../k"); err == nil || sharer.Drain(ctx, "../k") == nil {
		t.Error("Share or Drain of an invalid key succeeds")
	}
	share := func() func() {
		release, err := sharer.Share(ctx, "a/k")
		must(t, err)
		return release
	}
	wantHeld := func() {
		t.Helper()
		brief, cancel := context.WithTimeout(ctx, 10*time.Millisecond)
		defer cancel()
		wantError(t, "Drain of a key that is held", sharer.Drain(brief, "a/k"), context.DeadlineExceeded)
	}
	first, second := share(), share()
	wantListing(t, s, "", false, nil)
	wantListing(t, s, "", true, nil)
	wantHeld()

	// Other keys, writes and the key's exclusive lock are not held back.
	must(t, sharer.Drain(ctx, "a/other"))
	put(t, s, "a/k", "written while it is held")
	must(t, s.Delete(ctx, "a/k", store.Condition{}))
	if locker, ok := s.(store.Locker); ok && s.Capabilities().Lock {
		unlock, err := locker.Lock(ctx, "a/k")
		must(t, err)
		unlock()
	}
	first()
	wantHeld()

	// Each holder joins before the last has left, so only a Drain that ignores later ones ends.
	drained := make(chan error, 1)
	patient, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	go func() { drained <- sharer.Drain(patient, "a/k") }()
	for holder := second; ; {
		select {
		case err := <-drained:
			holder()
			must(t, errors.Join(err, sharer.Drain(ctx, "a/k")))
			wantListing(t, s, "", false, nil)
			return
		case <-time.After(time.Millisecond):
			next := share()
			holder()
			holder = next
		}
	}
}

func testParents(t *testing.T, s store.Store) {
	parents := as[store.Nested](t, s).Parents()
	if len(parents) == 0 {
		t.Skip("the store has no parents")
	}
	put(t, s, "a/k", "below")
	for _, p := range parents {
		wantValue(t, p.Store, p.Name+"/a/k", "below")
	}
}
