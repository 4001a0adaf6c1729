// Package memstore keeps objects in memory, for tests and for data that need not
// outlive the process.
package memstore

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"iter"
	"maps"
	"strconv"
	"strings"
	"sync"

	"github.com/zarr/zarr/internal/storekit"
	"github.com/zarr/zarr/store"
)

// A Store is a [store.Store] and a [store.Locker] in memory.
type Store struct {
	mu      sync.RWMutex
	objects map[string]object
	writes  uint64 // numbers the versions, so that none comes back
	locks   storekit.Locks
}

// An object never changes, so readers share its bytes.
type object struct {
	data    *bytes.Reader
	version store.Version
}

// New returns an empty store.
func New() *Store { return &Store{objects: map[string]object{}} }

// Capabilities implements [store.Store].
func (s *Store) Capabilities() store.Capabilities {
	return store.Capabilities{Write: true, List: true, ConditionalPut: true, ConditionalDelete: true, Lock: true, Local: true}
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
	s.writes++
	s.objects[key] = object{bytes.NewReader(data), store.Version(strconv.FormatUint(s.writes, 10))}
	return nil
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
		storekit.Fold(maps.All(s.sizes(storekit.Prefix(folder))), folder, opts, emit)
		return nil
	})
}

func (s *Store) sizes(prefix string) map[string]int64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	sizes := map[string]int64{}
	for key, o := range s.objects {
		if strings.HasPrefix(key, prefix) {
			sizes[key] = o.data.Size()
		}
	}
	return sizes
}

// Lock implements [store.Locker].
func (s *Store) Lock(ctx context.Context, key string) (unlock func(), err error) {
	return s.locks.Lock(ctx, key)
}
