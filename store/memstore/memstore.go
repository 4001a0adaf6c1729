// Package memstore keeps objects in memory, for tests and for data that need not
// outlive the process.
package memstore

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// A Store is a [store.Store] in memory, and a [store.Locker], [store.Sharer] and [store.Mover].
type Store struct {
	mu      sync.RWMutex
	objects map[string]object
	writes  uint64 // numbers the versions, so that none comes back
	locks   storekit.Locks
	address string
}

// An object never changes, so readers share its bytes.
type object struct {
	data    *bytes.Reader
	version store.Version
}

// New returns an empty store.
func New() *Store { return &Store{objects: map[string]object{}, address: "mem://" + rand.Text()} }

// Capabilities implements [store.Store].
func (s *Store) Capabilities() store.Capabilities {
	return store.Capabilities{
		Write: true, List: true, ConditionalPut: true, ConditionalDelete: true, Lock: true, Local: true,
		Address: s.address,
	}
}

// Get implements [store.Store]. The body is an [io.ReaderAt].
func (s *Store) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	if err := storekit.Check(ctx, key); err != nil {
		return nil, storekit.Error("get", key, err)
	}
	s.mu.RLock()
	o, exists := s.objects[key]
	s.mu.RUnlock()
	if !exists {
		return nil, storekit.Error("get", key, fs.ErrNotExist)
	}
	if err := storekit.Pinned(opts, o.version); err != nil {
		return nil, storekit.Error("get", key, err)
	}
	return storekit.Cut(o.data, nil, o.data.Size(), o.version, opts.Range), nil
}

// Put implements [store.Store].
func (s *Store) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	if err := storekit.Check(ctx, key); err != nil {
		return storekit.Error("put", key, err)
	}
	data := make([]byte, value.Size())
	if _, err := io.ReadFull(storekit.Content(value), data); err != nil {
		return storekit.Error("put", key, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	old, exists := s.objects[key]
	if err := storekit.Holds(cond, exists, old.version); err != nil {
		return storekit.Error("put", key, err)
	}
	s.set(key, bytes.NewReader(data))
	return nil
}

// set stores data at a new version. The caller holds mu.
func (s *Store) set(key string, data *bytes.Reader) {
	s.writes++
	s.objects[key] = object{data, store.Version(strconv.FormatUint(s.writes, 10))}
}

// Move implements [store.Mover]. It moves no folders.
func (s *Store) Move(ctx context.Context, from, to string) error {
	return storekit.Error("move", from+" to "+to, s.move(ctx, from, to))
}

func (s *Store) move(ctx context.Context, from, to string) error {
	if err := cmp.Or(storekit.Check(ctx, from), storekit.Check(ctx, to)); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if o, exists := s.objects[from]; exists {
		delete(s.objects, from)
		s.set(to, o.data)
		return nil
	}
	prefix := storekit.Prefix(from)
	for key := range s.objects {
		if strings.HasPrefix(key, prefix) {
			return fmt.Errorf("%w: it is a folder", errors.ErrUnsupported)
		}
	}
	return fs.ErrNotExist
}

// Delete implements [store.Store].
func (s *Store) Delete(ctx context.Context, key string, cond store.Condition) error {
	if err := storekit.Check(ctx, key); err != nil {
		return storekit.Error("delete", key, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	old, exists := s.objects[key]
	if err := storekit.Holds(cond, exists, old.version); err != nil {
		return storekit.Error("delete", key, err)
	}
	delete(s.objects, key)
	return nil
}

// List implements [store.Store]. It shows the store as it was when the listing began.
func (s *Store) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	return storekit.Listing(ctx, folder, func(emit func(store.Entry) bool) error {
		storekit.Fold(slices.Values(s.entries(storekit.Prefix(folder))), folder, opts, emit)
		return nil
	})
}

func (s *Store) entries(prefix string) (entries []store.Entry) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for key, o := range s.objects {
		if strings.HasPrefix(key, prefix) {
			entries = append(entries, store.Entry{Key: key, Size: o.data.Size(), Version: o.version})
		}
	}
	return entries
}

// Lock implements [store.Locker].
func (s *Store) Lock(ctx context.Context, key string) (unlock func(), err error) {
	return s.locks.Lock(ctx, key)
}

// Share implements [store.Sharer].
func (s *Store) Share(ctx context.Context, key string) (release func(), err error) {
	return s.locks.Share(ctx, key)
}

// Drain implements [store.Sharer].
func (s *Store) Drain(ctx context.Context, key string) error { return s.locks.Drain(ctx, key) }
