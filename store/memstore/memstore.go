// Package memstore keeps objects in memory, for tests and for data that need not
// outlive the process.
package memstore

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"iter"

	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// A Store is a [store.Store] in memory, and a [store.Locker], [store.Sharer] and [store.Mover].
type Store struct {
	objects storekit.Objects[*bytes.Reader]
	locks   storekit.Locks
	address string
}

// New returns an empty store.
func New() *Store { return &Store{address: "mem://" + rand.Text()} }

// Capabilities implements [store.Store].
func (s *Store) Capabilities() store.Capabilities {
	return store.Capabilities{
		Write: true, List: true, ConditionalPut: true, ConditionalDelete: true, Lock: true, Local: true,
		Address: s.address,
	}
}

// Get implements [store.Store]. The body is an [io.ReaderAt].
func (s *Store) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	return s.objects.Get(ctx, key, opts)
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
	return storekit.Error("put", key, s.objects.Set(key, bytes.NewReader(data), cond))
}

// Move implements [store.Mover]. It moves no folders.
func (s *Store) Move(ctx context.Context, from, to string) error {
	return storekit.Error("move", from+" to "+to, s.objects.Move(ctx, from, to))
}

// Delete implements [store.Store].
func (s *Store) Delete(ctx context.Context, key string, cond store.Condition) error {
	return s.objects.Delete(ctx, key, cond)
}

// List implements [store.Store]. It shows the store as it was when the listing began.
func (s *Store) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	return s.objects.List(ctx, folder, opts)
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
