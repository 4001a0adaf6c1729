package storekit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/zarr/zarr/store"
)

// Objects does the work of a store whose keys and versions lie in memory. The zero
// value is ready. A value never changes once it is set, so readers share it.
type Objects[V store.Value] struct {
	mu     sync.RWMutex
	byKey  map[string]object[V]
	below  map[string]int // the number of keys with each folder's prefix, so that an empty folder costs no search
	writes uint64         // numbers the versions, so that none comes back
	closed atomic.Bool
}

type object[V any] struct {
	value   V
	version store.Version
}

// Close makes later requests fail with [fs.ErrClosed]. It reports whether this is the first call.
func (o *Objects[V]) Close() (first bool) { return !o.closed.Swap(true) }

// Check is the function [Check], and also refuses a request after Close.
func (o *Objects[V]) Check(ctx context.Context, key string) error {
	if o.closed.Load() {
		return fs.ErrClosed
	}
	return Check(ctx, key)
}

// Get implements store.Store. The body is an io.ReaderAt.
func (o *Objects[V]) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	if err := o.Check(ctx, key); err != nil {
		return nil, Error("get", key, err)
	}
	o.mu.RLock()
	found, exists := o.byKey[key]
	o.mu.RUnlock()
	if !exists {
		return nil, Error("get", key, fs.ErrNotExist)
	}
	if err := Pinned(opts, found.version); err != nil {
		return nil, Error("get", key, err)
	}
	got := Cut(found.value, nil, found.value.Size(), found.version, opts.Range)
	got.Strong = true
	return got, nil
}

// Set is the last step of a Put: it keeps value under key, if cond holds.
func (o *Objects[V]) Set(key string, value V, cond store.Condition) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	old, exists := o.byKey[key]
	if err := Holds(cond, exists, old.version); err != nil {
		return err
	}
	o.set(key, value)
	return nil
}

// set keeps value at a new version. The caller holds mu.
func (o *Objects[V]) set(key string, value V) {
	if o.byKey == nil {
		o.byKey = map[string]object[V]{}
		o.below = map[string]int{}
	}
	if _, exists := o.byKey[key]; !exists {
		o.count(key, 1)
	}
	o.writes++
	o.byKey[key] = object[V]{value, store.Version(strconv.FormatUint(o.writes, 10))}
}

// count adds to the number of keys in each folder above key. The caller holds mu.
func (o *Objects[V]) count(key string, change int) {
	for end := len(key); end > 0; {
		end = strings.LastIndexByte(key[:end], '/')
		prefix := key[:end+1]
		o.below[prefix] += change
		if o.below[prefix] == 0 {
			delete(o.below, prefix)
		}
	}
}

// Delete implements store.Store.
func (o *Objects[V]) Delete(ctx context.Context, key string, cond store.Condition) error {
	if err := o.Check(ctx, key); err != nil {
		return Error("delete", key, err)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	old, exists := o.byKey[key]
	if err := Holds(cond, exists, old.version); err != nil {
		return Error("delete", key, err)
	}
	if exists {
		delete(o.byKey, key)
		o.count(key, -1)
	}
	return nil
}

// Move does the work of a store.Mover that moves no folders.
func (o *Objects[V]) Move(ctx context.Context, from, to string) error {
	if err := cmp.Or(o.Check(ctx, from), o.Check(ctx, to)); err != nil {
		return err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if found, exists := o.byKey[from]; exists {
		delete(o.byKey, from)
		o.count(from, -1)
		o.set(to, found.value)
		return nil
	}
	if o.below[Prefix(from)] > 0 {
		return fmt.Errorf("%w: it is a folder", errors.ErrUnsupported)
	}
	return fs.ErrNotExist
}

// List implements store.Store. It shows the objects as they were when the listing began.
func (o *Objects[V]) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	return Fold(ctx, folder, opts, func(yield func(store.Entry, error) bool) {
		if o.closed.Load() {
			yield(store.Entry{}, fs.ErrClosed)
			return
		}
		for _, entry := range o.entries(Prefix(folder)) {
			if !yield(entry, nil) {
				return
			}
		}
	})
}

func (o *Objects[V]) entries(prefix string) (entries []store.Entry) {
	o.mu.RLock()
	defer o.mu.RUnlock()
	if o.below[prefix] == 0 {
		return nil
	}
	for key, found := range o.byKey {
		if strings.HasPrefix(key, prefix) {
			entries = append(entries, store.Entry{Key: key, Size: found.value.Size(), Version: found.version})
		}
	}
	return entries
}

// Sorted yields all values in the order of their keys, also after Close. Changes wait meanwhile.
func (o *Objects[V]) Sorted(yield func(key string, value V) bool) {
	o.mu.RLock()
	defer o.mu.RUnlock()
	for _, key := range slices.Sorted(maps.Keys(o.byKey)) {
		if !yield(key, o.byKey[key].value) {
			return
		}
	}
}
