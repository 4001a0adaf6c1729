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
	temp   *os.File     // holds the bytes of all objects, one after another
	length atomic.Int64 // of temp, with the room that writes in progress have taken

	objects storekit.Objects[pending]
	locks   storekit.Locks
}

// A pending object waits in the temporary file. It never changes: its successor goes elsewhere in that file.
type pending struct {
	*io.SectionReader
	crc uint32
}

// A CreateOption changes how an archive is created.
type CreateOption func(*Writer)

// Replace lets the new archive take the place of a file that exists, and with it its group and
// permissions. One that is read-only is refused.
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
	w := &Writer{ctx: ctx, path: path, address: address.OfAbs(path)}
	for _, opt := range opts {
		opt(w)
	}
	if err := w.vacant(); err != nil {
		return nil, storekit.Error("create", path, err)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	if w.temp, err = w.temporary(); err != nil {
		return nil, err
	}
	// Where an open file can lose its name, not even a kill leaves it behind.
	_ = os.Remove(w.temp.Name())
	return w, nil
}

// Close writes the archive, which appears whole or not at all. Its entries are
// uncompressed and sorted, and carry no time, so equal objects give equal archives. Zarr's documents
// come first, from the root down. OME-Zarr 0.5 also gets the comment and the ZIP64 records of an .ozx file.
func (w *Writer) Close() error {
	w.life.Lock()
	defer w.life.Unlock()
	if !w.objects.Close() {
		return storekit.Error("close", w.path, fs.ErrClosed)
	}
	defer discard(w.temp) //nolint:errcheck // the archive stands or falls without it
	return storekit.Error("create", w.path, w.publish())
}

// Abort discards what was written. After Close it does nothing, so it can be deferred.
func (w *Writer) Abort() error {
	w.life.Lock()
	defer w.life.Unlock()
	if !w.objects.Close() {
		return nil
	}
	return discard(w.temp)
}

// Capabilities implements [store.Store].
func (w *Writer) Capabilities() store.Capabilities {
	return store.Capabilities{
		Write: true, List: true, ConditionalPut: true, ConditionalDelete: true, Lock: true, Local: true,
		Address: w.address,
		JoinGap: 16 << 10,
	}
}

// Get implements [store.Store]. The body is an [io.ReaderAt].
func (w *Writer) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	return w.objects.Get(ctx, key, opts)
}

// Put implements [store.Store].
func (w *Writer) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	return storekit.Error("put", key, w.put(ctx, key, value, cond))
}

func (w *Writer) put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	w.life.RLock()
	defer w.life.RUnlock()
	if err := w.objects.Check(ctx, key); err != nil {
		return err
	}
	if len(key) > math.MaxUint16 || keyOf(key, true) != key {
		return fmt.Errorf("%w: an entry of this name could not be read back", fs.ErrInvalid)
	}
	size := value.Size()
	offset := w.length.Add(size) - size
	sum := crc32.NewIEEE()
	dst := io.MultiWriter(io.NewOffsetWriter(w.temp, offset), sum)
	if _, err := io.CopyBuffer(dst, storekit.Content(value), make([]byte, min(max(size, 1), 256<<10))); err != nil {
		return err
	}
	return w.objects.Set(key, pending{io.NewSectionReader(w.temp, offset, size), sum.Sum32()}, cond)
}

// Delete implements [store.Store].
func (w *Writer) Delete(ctx context.Context, key string, cond store.Condition) error {
	w.life.RLock()
	defer w.life.RUnlock()
	return w.objects.Delete(ctx, key, cond)
}

// List implements [store.Store]. It shows the store as it was when the listing began.
func (w *Writer) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	return w.objects.List(ctx, folder, opts)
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
