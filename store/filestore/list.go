package filestore

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"path/filepath"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// List implements [store.Store]. It follows symbolic links, and leaves out folders
// that hold no object. An entry has a Target if it is a link, or if a link below
// the store's root leads to its folder.
//
// What Get would refuse, such as a link to nothing, is listed with size 0 and an
// Err, so that it is not taken for absent. So is a link back to a folder above it.
func (s *Store) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	return storekit.Listing(ctx, folder, func(emit func(store.Entry) bool) error {
		start := store.Entry{Key: folder}
		if folder != "" {
			if err := check(ctx, folder); err != nil {
				return err
			}
			if s.linked(folder) {
				start.Target = s.target(folder)
			}
		}
		_, err := s.walk(ctx, start, opts.Recursive, emit)
		return err
	})
}

// linked reports whether one of the names in key is a symbolic link.
func (s *Store) linked(key string) bool {
	for ; key != "."; key = parent(key) {
		if info, err := s.disk.Lstat(key); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return true
		}
	}
	return false
}

// target returns the address of what key really leads to.
func (s *Store) target(key string) string {
	return address.OfAbs(address.Real(filepath.Join(s.root, key)))
}

// walk emits what lies in folder, and reports whether emit stopped it.
func (s *Store) walk(ctx context.Context, folder store.Entry, recursive bool, emit func(store.Entry) bool) (stopped bool, err error) {
	for file, err := range s.files(cmp.Or(folder.Key, ".")) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return false, err
		}
		entry, ok, err := s.describe(folder, file)
		switch {
		case !ok:
		case !entry.Folder:
			stopped = !emit(entry)
		case recursive:
			stopped, err = s.walk(ctx, entry, true, emit)
		default:
			// A folder that cannot be read may well hold something.
			if found, err := s.walk(ctx, entry, true, func(store.Entry) bool { return false }); found || err != nil {
				stopped = !emit(entry)
			}
		}
		if stopped || err != nil {
			return stopped, err
		}
	}
	return false, nil
}

// files yields the entries of a folder a few at a time. What is no folder has none.
func (s *Store) files(name string) iter.Seq2[fs.DirEntry, error] {
	return func(yield func(fs.DirEntry, error) bool) {
		f, err := s.disk.OpenFolder(name)
		if err != nil {
			if err = s.explain(name, err); !errors.Is(err, fs.ErrNotExist) {
				yield(nil, err)
			}
			return
		}
		defer f.Close()
		if info, err := f.Stat(); err == nil && !info.IsDir() {
			return
		}
		for batch := 4; ; batch = min(4*batch, 1024) { // the first entry is often all that is wanted
			files, err := f.ReadDir(batch)
			for _, file := range files {
				if !yield(file, nil) {
					return
				}
			}
			if err != nil {
				if !errors.Is(err, io.EOF) && !address.Absent(err) {
					yield(nil, err)
				}
				return
			}
		}
	}
}

// describe returns the entry for a file in folder, unless it is to be left out.
func (s *Store) describe(folder store.Entry, file fs.DirEntry) (entry store.Entry, ok bool, err error) {
	if !store.ValidKey(file.Name()) || !usable(file.Name()) {
		return entry, false, nil
	}
	key := storekit.Prefix(folder.Key) + file.Name()
	entry = store.Entry{Key: key, Folder: file.IsDir(), Target: address.Join(folder.Target, file.Name())}
	if entry.Folder {
		return entry, true, nil
	}
	info, err := s.disk.Stat(key)
	if file.Type()&fs.ModeSymlink != 0 && (err == nil || address.Absent(err)) {
		entry.Target = s.target(key)
	}
	switch {
	case err != nil && !file.Type().IsRegular():
		err = s.explain(key, err)
	case address.Absent(err):
		err = fs.ErrNotExist
	case err != nil:
		return entry, false, err
	case info.IsDir() && s.encloses(info, key):
		err = errors.New("it is a symbolic link back to a folder above it")
	case info.IsDir():
		entry.Folder = true
	default:
		if err = storekit.Regular(info); err == nil {
			entry.Size, entry.Version = info.Size(), versionOf(info)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return entry, false, nil // deleted meanwhile
	}
	entry.Err = failure("list", key, err)
	return entry, true, nil
}

// encloses reports whether folder is one of those on the way to key.
func (s *Store) encloses(folder fs.FileInfo, key string) bool {
	for key != "." {
		key = parent(key)
		if info, err := s.disk.Stat(key); err == nil && identical(info, folder) {
			return true
		}
	}
	return false
}
