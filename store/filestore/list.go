package filestore

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"

	"github.com/zarr/zarr/internal/storekit"
	"github.com/zarr/zarr/store"
)

// List implements [store.Store]. It follows symbolic links, except those that lead
// back to a folder above them, and leaves out folders that hold no object.
//
// What Get would refuse, such as a link to nothing, is listed with size 0, so that
// it is not taken for absent.
func (s *Store) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	return storekit.Listing(ctx, folder, func(emit func(store.Entry) bool) error {
		if folder != "" {
			if err := check(ctx, folder); err != nil {
				return err
			}
		}
		_, err := s.walk(ctx, folder, opts.Recursive, emit)
		return err
	})
}

// walk emits what lies in folder, and reports whether emit stopped it.
func (s *Store) walk(ctx context.Context, folder string, recursive bool, emit func(store.Entry) bool) (stopped bool, err error) {
	for file, err := range s.files(cmp.Or(folder, ".")) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return false, err
		}
		entry, ok, err := s.describe(storekit.Prefix(folder)+file.Name(), file)
		switch {
		case !ok:
		case !entry.Folder:
			stopped = !emit(entry)
		case recursive:
			stopped, err = s.walk(ctx, entry.Key, true, emit)
		default:
			// A folder that cannot be read may well hold something.
			if found, err := s.walk(ctx, entry.Key, true, func(store.Entry) bool { return false }); found || err != nil {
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
		f, err := s.disk.Open(name, os.O_RDONLY)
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
				if !errors.Is(err, io.EOF) && !absent(err) {
					yield(nil, err)
				}
				return
			}
		}
	}
}

// describe returns the entry for a file, unless it is to be left out.
func (s *Store) describe(key string, file fs.DirEntry) (entry store.Entry, ok bool, err error) {
	if !store.ValidKey(file.Name()) || !usable(file.Name()) {
		return entry, false, nil
	}
	if file.IsDir() {
		return store.Entry{Key: key, Folder: true}, true, nil
	}
	info, err := s.disk.Stat(key)
	switch {
	case err == nil && info.IsDir():
		return store.Entry{Key: key, Folder: true}, !s.encloses(info, key), nil
	case err == nil:
		return store.Entry{Key: key, Size: info.Size()}, true, nil
	case !file.Type().IsRegular():
		return store.Entry{Key: key}, true, nil
	case absent(err):
		return entry, false, nil // deleted meanwhile
	}
	return entry, false, err
}

// encloses reports whether folder is one of those on the way to key.
func (s *Store) encloses(folder fs.FileInfo, key string) bool {
	for key != "." {
		key = parent(key)
		if info, err := s.disk.Stat(key); err == nil && os.SameFile(info, folder) {
			return true
		}
	}
	return false
}
