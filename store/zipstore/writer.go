package zipstore

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"iter"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// A Writer is a [store.Store], [store.Locker] and [store.Sharer] that becomes a new archive
// when it is closed. Until then its objects can be read, replaced and deleted.
//
// They wait in a temporary file beside the archive, so the disk needs room for
// all that is written and for the archive too.
type Writer struct {
	ctx     context.Context
	path    string
	address string
	replace bool

	life   sync.RWMutex // held for reading by each change, so that the end waits for them
	ended  atomic.Bool
	spool  *os.File
	length atomic.Int64 // of the spool, with the room that writes in progress have taken

	mu      sync.RWMutex
	objects map[string]spooled
	writes  uint64 // numbers the versions
	locks   storekit.Locks
}

// A spooled object never changes: its successor goes elsewhere in the spool.
type spooled struct {
	offset, size int64
	crc          uint32
	version      store.Version
}

// A CreateOption changes how an archive is created.
type CreateOption func(*Writer)

// Replace lets the new archive take the place of a file that exists.
func Replace() CreateOption { return func(w *Writer) { w.replace = true } }

// Create begins a new archive at path, and makes the folders above it. If the
// file exists, now or when the Writer is closed, the error matches [fs.ErrExist].
// Once ctx has ended, the archive can only be discarded. A URL is refused, also a
// mistyped one such as "s3:/bucket/a.zip".
func Create(ctx context.Context, path string, opts ...CreateOption) (*Writer, error) {
	path, err := address.Abs(path)
	if err != nil {
		return nil, err
	}
	w := &Writer{ctx: ctx, path: path, address: address.OfAbs(path), objects: map[string]spooled{}}
	for _, opt := range opts {
		opt(w)
	}
	if err := w.vacant(); err != nil {
		return nil, storekit.Error("create", path, err)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	if w.spool, err = w.temporary(); err != nil {
		return nil, err
	}
	// Where an open file can lose its name, not even a kill leaves it behind.
	_ = os.Remove(w.spool.Name())
	return w, nil
}

// Close writes the archive, which appears whole or not at all. Its entries are
// uncompressed and sorted, and carry no time, so equal objects give equal archives.
func (w *Writer) Close() error {
	w.life.Lock()
	defer w.life.Unlock()
	if w.ended.Swap(true) {
		return storekit.Error("close", w.path, fs.ErrClosed)
	}
	defer discard(w.spool) //nolint:errcheck // the archive stands or falls without it
	return storekit.Error("create", w.path, w.publish())
}

// Abort discards what was written. After Close it does nothing, so it can be deferred.
func (w *Writer) Abort() error {
	w.life.Lock()
	defer w.life.Unlock()
	if w.ended.Swap(true) {
		return nil
	}
	return discard(w.spool)
}

// Capabilities implements [store.Store].
func (w *Writer) Capabilities() store.Capabilities {
	return store.Capabilities{
		Write: true, List: true, ConditionalPut: true, ConditionalDelete: true, Lock: true, Local: true,
		Address: w.address,
		JoinGap: 16 << 10,
	}
}

func (w *Writer) check(ctx context.Context, key string) error {
	if w.ended.Load() {
		return fs.ErrClosed
	}
	return storekit.Check(ctx, key)
}

// Get implements [store.Store]. The body is an [io.ReaderAt].
func (w *Writer) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	if err := w.check(ctx, key); err != nil {
		return nil, storekit.Error("get", key, err)
	}
	w.mu.RLock()
	o, exists := w.objects[key]
	w.mu.RUnlock()
	if !exists {
		return nil, storekit.Error("get", key, fs.ErrNotExist)
	}
	if err := storekit.Pinned(opts, o.version); err != nil {
		return nil, storekit.Error("get", key, err)
	}
	return storekit.Cut(io.NewSectionReader(w.spool, o.offset, o.size), nil, o.size, o.version, opts.Range), nil
}

// Put implements [store.Store].
func (w *Writer) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	return storekit.Error("put", key, w.put(ctx, key, value, cond))
}

func (w *Writer) put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	w.life.RLock()
	defer w.life.RUnlock()
	if err := w.check(ctx, key); err != nil {
		return err
	}
	if len(key) > math.MaxUint16 || keyOf(key, true) != key {
		return fmt.Errorf("%w: an entry of this name could not be read back", fs.ErrInvalid)
	}
	size := value.Size()
	o, sum := spooled{offset: w.length.Add(size) - size, size: size}, crc32.NewIEEE()
	dst := io.MultiWriter(io.NewOffsetWriter(w.spool, o.offset), sum)
	if _, err := io.CopyBuffer(dst, storekit.Content(value), make([]byte, min(max(size, 1), 256<<10))); err != nil {
		return err
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	old, exists := w.objects[key]
	if err := storekit.Holds(cond, exists, old.version); err != nil {
		return err
	}
	w.writes++
	o.crc, o.version = sum.Sum32(), store.Version(strconv.FormatUint(w.writes, 10))
	w.objects[key] = o
	return nil
}

// Delete implements [store.Store].
func (w *Writer) Delete(ctx context.Context, key string, cond store.Condition) error {
	w.life.RLock()
	defer w.life.RUnlock()
	w.mu.Lock()
	defer w.mu.Unlock()
	err := w.check(ctx, key)
	if old, exists := w.objects[key]; err == nil {
		err = storekit.Holds(cond, exists, old.version)
	}
	if err == nil {
		delete(w.objects, key)
	}
	return storekit.Error("delete", key, err)
}

// List implements [store.Store]. It shows the store as it was when the listing began.
func (w *Writer) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	return storekit.Listing(ctx, folder, func(emit func(store.Entry) bool) error {
		if w.ended.Load() {
			return fs.ErrClosed
		}
		storekit.Fold(slices.Values(w.entries(storekit.Prefix(folder))), folder, opts, emit)
		return nil
	})
}

func (w *Writer) entries(prefix string) (entries []store.Entry) {
	w.mu.RLock()
	defer w.mu.RUnlock()
	for key, o := range w.objects {
		if strings.HasPrefix(key, prefix) {
			entries = append(entries, store.Entry{Key: key, Size: o.size, Version: o.version})
		}
	}
	return entries
}

// Lock implements [store.Locker].
func (w *Writer) Lock(ctx context.Context, key string) (unlock func(), err error) {
	return w.locks.Lock(ctx, key)
}

// Share implements [store.Sharer].
func (w *Writer) Share(ctx context.Context, key string) (release func(), err error) {
	return w.locks.Share(ctx, key)
}

// Drain implements [store.Sharer].
func (w *Writer) Drain(ctx context.Context, key string) error { return w.locks.Drain(ctx, key) }

// discard closes and removes a temporary file.
func discard(f *os.File) error {
	f.Close()
	if err := os.Remove(f.Name()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
