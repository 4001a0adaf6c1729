// Package storetest checks that an implementation of [store.Store] keeps the
// interface's promises. What is checked follows the store's capabilities, and the
// optional interfaces that it has.
//
// The suites never use one name for both an object and a folder, nor two names
// that differ only in case, since a file system cannot hold those.
package storetest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"testing"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/store"
)

// opener returns a store that holds the given objects and no others.
type opener = func(t *testing.T, objects map[string][]byte) store.Store

// Run checks a store that can be written. open returns a new, empty store each
// time that it is called.
func Run(t *testing.T, open func(t *testing.T) store.Store) {
	filled := func(t *testing.T, objects map[string][]byte) store.Store {
		s := open(t)
		if !s.Capabilities().Write {
			t.Fatal("the store's capabilities lack Write: use RunReadOnly")
		}
		must(t, budget.Range(t.Context(), budget.NewPool(8), maps.Keys(objects), func(ctx context.Context, key string) error {
			return s.Put(ctx, key, bytes.NewReader(objects[key]), store.Condition{})
		}))
		return s
	}
	runReads(t, filled)
	runWrites(t, filled)
}

// RunReadOnly checks a store that cannot be written. open returns a store that
// holds the given objects and no others.
func RunReadOnly(t *testing.T, open func(t *testing.T, objects map[string][]byte) store.Store) {
	runReads(t, open)
	t.Run("RefusesWrites", func(t *testing.T) {
		s := open(t, map[string][]byte{"k": []byte("old")})
		if c := s.Capabilities(); c.Write || c.ConditionalPut || c.ConditionalDelete {
			t.Fatalf("capabilities are %+v: use Run for a store that can be written", c)
		}
		wantError(t, "Put", tryPut(t, s, "k", "new", store.Condition{}), errors.ErrUnsupported)
		wantError(t, "Delete", s.Delete(t.Context(), "k", store.Condition{}), errors.ErrUnsupported)
		wantValue(t, s, "k", "old")
	})
}

// read gets an object and all of its body.
func read(t *testing.T, s store.Store, key string, opts store.GetOptions) (*store.Object, []byte, error) {
	o, err := s.Get(t.Context(), key, opts)
	if err != nil {
		return nil, nil, err
	}
	data, err := io.ReadAll(o.Body)
	return o, data, errors.Join(err, o.Body.Close())
}

func tryPut(t *testing.T, s store.Store, key, value string, cond store.Condition) error {
	return s.Put(t.Context(), key, bytes.NewReader([]byte(value)), cond)
}

// put writes an object and returns its version.
func put(t *testing.T, s store.Store, key, value string) store.Version {
	t.Helper()
	must(t, tryPut(t, s, key, value, store.Condition{}))
	return wantValue(t, s, key, value)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantValue checks an object's content and returns its version.
func wantValue(t *testing.T, s store.Store, key, want string) store.Version {
	t.Helper()
	o, data, err := read(t, s, key, store.GetOptions{})
	must(t, err)
	if string(data) != want {
		t.Fatalf("%q holds %.40q (%d bytes), want %.40q (%d bytes)", key, data, len(data), want, len(want))
	}
	return o.Version
}

func wantAbsent(t *testing.T, s store.Store, key string) {
	t.Helper()
	_, _, err := read(t, s, key, store.GetOptions{})
	wantError(t, "Get of "+key, err, fs.ErrNotExist)
}

func wantError(t *testing.T, what string, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("%s: the error is %v, want one that matches %q", what, err, want)
	}
}

func listError(entries func(func(store.Entry, error) bool)) error {
	for _, err := range entries {
		if err != nil {
			return err
		}
	}
	return nil
}

// wantListing compares a listing with sizes by key, in which a folder's key ends in a slash.
func wantListing(t *testing.T, s store.Store, folder string, recursive bool, want map[string]int64) {
	t.Helper()
	if !s.Capabilities().List {
		return
	}
	got := map[string]int64{}
	for e, err := range s.List(t.Context(), folder, store.ListOptions{Recursive: recursive}) {
		must(t, err)
		must(t, e.Err)
		if e.Folder {
			e.Key, e.Size = e.Key+"/", 0
		}
		if _, twice := got[e.Key]; twice {
			t.Errorf("List(%q, recursive=%t) yields %q twice", folder, recursive, e.Key)
		}
		got[e.Key] = e.Size
	}
	for _, key := range slices.Sorted(maps.Keys(want)) {
		if size, found := got[key]; !found || size != want[key] {
			t.Fatalf("List(%q, recursive=%t): %q has found=%t and size %d, want size %d", folder, recursive, key, found, size, want[key])
		}
		delete(got, key)
	}
	if len(got) > 0 {
		t.Errorf("List(%q, recursive=%t) also yields %v", folder, recursive, got)
	}
}

func sizes(objects map[string][]byte) map[string]int64 {
	sizes := make(map[string]int64, len(objects))
	for key, data := range objects {
		sizes[key] = int64(len(data))
	}
	return sizes
}
