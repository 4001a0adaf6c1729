// Package zipstore reads a Zarr hierarchy from a zip archive, and writes new archives.
//
// An archive is read with ranges, from a file or from any other store. Opening it
// takes one request, or two if its directory is large. Reading an entry takes
// one, and the first range deep inside a large entry one more. A read of a whole
// entry checks its CRC-32.
//
// Of two entries with one name the last counts. Folders, what macOS adds, and
// names that contain ".." are left out. Entries may be stored, or compressed with
// deflate, bzip2, LZMA or zstd; a range of a compressed entry costs all that
// precedes it. Reading an encrypted entry or a symbolic link is an error.
package zipstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"path/filepath"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/filestore"
)

// A Store is an archive that is open for reading. It holds no file open, and so
// needs no closing. Once the archive is replaced, reads that reach it fail.
type Store struct {
	archive *archive
	entries map[string]*entry
	keys    storekit.Keys
	top     string
	address string
}

// An Option changes how an archive is opened.
type Option func(*options)

type options struct {
	maxBuffer int64
}

// MaxBuffer sets the limit, in bytes, on an archive's directory. It is also the
// largest archive that is kept in memory when a server ignores ranges. The
// default is 512 MiB.
func MaxBuffer(bytes int64) Option {
	return func(o *options) { o.maxBuffer = bytes }
}

// OpenFile opens the archive in the named file.
func OpenFile(ctx context.Context, name string, opts ...Option) (*Store, error) {
	name, err := address.Abs(name)
	if err != nil {
		return nil, err
	}
	folder, err := filestore.Open(filepath.Dir(name))
	if err != nil {
		return nil, err
	}
	return Open(ctx, folder, filepath.Base(name), opts...)
}

// Open opens the archive that is the object at key in s. The error matches
// [fs.ErrNotExist] only if there is no such object.
func Open(ctx context.Context, s store.Store, key string, opts ...Option) (*Store, error) {
	var o options
	for _, opt := range opts {
		opt(&o)
	}
	limit := cmp.Or(o.maxBuffer, 512<<20)
	a, err := openArchive(ctx, s, key, limit)
	if err != nil {
		return nil, err
	}
	entries, err := a.directory(ctx, limit)
	if err != nil {
		return nil, storekit.Error("open", key, err)
	}
	z := &Store{archive: a}
	z.entries, z.top = descend(entries)
	z.address = address.Join(address.Join(s.Capabilities().Address, key), z.top)
	z.keys = storekit.KeysOf(z.entries)
	return z, nil
}

// Top returns the name of the one top folder that all of the archive's Zarr
// metadata lies under, or "" if there is none. That folder is the store's root.
func (s *Store) Top() string { return s.top }

// Capabilities implements [store.Store].
func (s *Store) Capabilities() store.Capabilities {
	c := storekit.Inside(s.archive.store)
	c.Address = s.address
	return c
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	obj, err := s.get(ctx, key, opts)
	return obj, storekit.Error("get", key, err)
}

func (s *Store) get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	if err := storekit.Check(ctx, key); err != nil {
		return nil, err
	}
	e := s.entries[key]
	if e == nil {
		return nil, s.absent(key)
	}
	version := e.version()
	if err := storekit.Pinned(opts, version); err != nil {
		return nil, err
	}
	if opts.AcceptWhole && e.method != stored {
		opts.Range = store.Range{}
	}
	obj := &store.Object{Size: e.size, Version: version, Strong: true}
	obj.Offset, obj.Length = opts.Range.Clip(e.size)
	var err error
	if obj.Body, err = s.archive.open(ctx, key, e, obj.Offset, obj.Length); err != nil {
		return nil, err
	}
	return obj, nil
}

func (e *entry) version() store.Version { return storekit.ChecksumVersion(e.size, e.crc) }

// absent returns the error for a key without an entry. A link above it stands
// for data that was left out of the archive, which must not read as fill.
func (s *Store) absent(key string) error {
	for folder := path.Dir(key); folder != "."; folder = path.Dir(folder) {
		if e := s.entries[folder]; e != nil && e.link {
			return fmt.Errorf("%w: the zip entry %s is a symbolic link", errors.ErrUnsupported, folder)
		}
	}
	return fs.ErrNotExist
}

// Put fails with [errors.ErrUnsupported].
func (s *Store) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	return storekit.ReadOnly{}.Put(ctx, key, value, cond)
}

// Delete fails with [errors.ErrUnsupported].
func (s *Store) Delete(ctx context.Context, key string, cond store.Condition) error {
	return storekit.ReadOnly{}.Delete(ctx, key, cond)
}

// List implements [store.Store]. It makes no request. A symbolic link has an Err.
func (s *Store) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	return s.keys.List(ctx, folder, opts, func(key string) (store.Entry, error) { return s.entries[key].listed(key), nil })
}

func (e *entry) listed(key string) store.Entry {
	if e.link {
		// It may stand for a whole folder that was left out of the archive.
		return store.Entry{Key: key, Err: storekit.Error("list", key, errLink)}
	}
	return store.Entry{Key: key, Size: e.size, Version: e.version()}
}
