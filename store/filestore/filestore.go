// Package filestore keeps objects as files below a folder.
//
// An object is replaced by writing a new file and renaming it, so a reader sees
// the old content or the new. Writers of one key queue for an advisory
// lock, which makes conditions hold between processes and machines. Programs that
// do not take the lock are not held back.
//
// Some file systems have no locks, or none that other machines see. There the
// lock of a key is a folder, which a rival takes over once its holder has been silent
// for 30 seconds. Conditions hold as before, but Lock, Share and Drain fail with
// [errors.ErrUnsupported], and [store.Capabilities.Lock] is false once the store has noticed.
//
// Names that start with ".gozarr~" are the store's temporary and lock files. They
// are never keys. A temporary file that a killed process left goes with the next
// Put or Delete of its key, and a lock file with the next Lock, Share or Drain.
package filestore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// A Store is a [store.Store] in a folder, and a [store.Locker], [store.Sharer],
// [store.Mover] and [store.Nested]. It holds nothing open, and so needs no closing.
type Store struct {
	root   string // absolute, so that a change of working folder does not move the store
	disk   disk
	noSync bool

	address string
	slots   *sync.Map     // the names of the files that its calls of Share hold
	noLocks *atomic.Bool  // it has met a file system without them
	tested  *atomic.Bool  // it has looked for them
	pulse   time.Duration // between the signs of life of a folder's holder
}

func newStore(root string) *Store {
	s := &Store{root: root, disk: newPlainDisk(root), address: address.OfAbs(root), slots: new(sync.Map), noLocks: new(atomic.Bool), tested: new(atomic.Bool), pulse: patience / 6}
	s.noLocks.Store(!canLock)
	return s
}

func (s *Store) confined() bool {
	_, confined := s.disk.(confinedDisk)
	return confined
}

// An Option changes how a store works.
type Option func(*Store)

// NoSync leaves it to the system when changes reach the disk. Writes get faster
// and still survive the end of the process, but a power cut may lose or damage recent ones.
func NoSync() Option { return func(s *Store) { s.noSync = true } }

// Confined refuses symbolic links that are absolute or lead out of the store's
// folder, with an error that matches [fs.ErrPermission]. By default links are
// followed wherever they lead.
func Confined() Option { return func(s *Store) { s.disk = confinedDisk{root: s.root} } }

// Open returns the store in the folder at path. If there is no such folder the
// store is empty, and the first Put creates it. A URL is refused, also a mistyped
// one such as "s3:/bucket".
func Open(path string, opts ...Option) (*Store, error) {
	root, err := address.Abs(path)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(root); err == nil && !info.IsDir() {
		return nil, storekit.Error("open", path, errors.New("not a folder"))
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	s := newStore(root)
	for _, opt := range opts {
		opt(s)
	}
	return s, nil
}

// Capabilities implements [store.Store].
func (s *Store) Capabilities() store.Capabilities {
	return store.Capabilities{
		Write: true, List: true, ConditionalPut: true, ConditionalDelete: true, Lock: !s.noLocks.Load(), Local: true,
		Address:     s.address,
		Concurrency: max(4, 2*runtime.GOMAXPROCS(0)),
		JoinGap:     16 << 10,
	}
}

// Get implements [store.Store]. The body is an [io.ReaderAt] over the open file.
//
// A folder is "not found". A symbolic link whose target is missing is not: it
// stands for data that exists elsewhere.
func (s *Store) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	o, err := s.get(ctx, key, opts)
	return o, failure("get", key, err)
}

func (s *Store) get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	if err := check(ctx, key); err != nil {
		return nil, err
	}
	f, err := s.disk.Open(key, os.O_RDONLY)
	if err != nil {
		return nil, s.explain(key, err)
	}
	info, err := f.Stat()
	if err == nil {
		err = storekit.Regular(info)
	}
	if err == nil {
		version := versionOf(info)
		if err = storekit.Pinned(opts, version); err == nil {
			got := storekit.Cut(f, f, info.Size(), version, opts.Range)
			got.Modified = info.ModTime()
			got.Strong = time.Since(info.ModTime()) > coarsestTick // another program may write twice in one tick
			return got, nil
		}
	}
	f.Close()
	return nil, err
}

// explain turns a failure to reach name into fs.ErrNotExist if nothing is there.
// The system says the same when a link on the way dangles, so that is ruled out first.
func (s *Store) explain(name string, err error) error {
	if !address.Absent(err) {
		return err
	}
	for ; ; name = parent(name) {
		info, err := s.disk.Lstat(name)
		if err == nil && info.Mode()&fs.ModeSymlink != 0 {
			if _, err = s.disk.Stat(name); address.Absent(err) {
				return fmt.Errorf("%s is a symbolic link to something that is missing", filepath.Join(s.root, name))
			}
		}
		if err != nil && !address.Absent(err) {
			return err
		}
		if err == nil || name == "." {
			return fs.ErrNotExist
		}
	}
}

// failure names the key in place of the path, which may be that of a temporary file.
func failure(op, key string, err error) error {
	switch e := err.(type) { //nolint:errorlint // only the outermost layer is replaced
	case *fs.PathError:
		err = e.Err
	case *os.LinkError:
		err = e.Err
	}
	return storekit.Error(op, key, err)
}
