package filestore

import (
	"context"
	"errors"
	"io/fs"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// Put implements [store.Store]. A file that is replaced passes on its permissions.
// A symbolic link is itself replaced, and its target left alone.
//
// After an error the object is as it was, unless only the last step failed, the
// sync of its folder: then it is new, but might not survive a power cut.
func (s *Store) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	return failure("put", key, s.put(ctx, key, value, cond))
}

func (s *Store) put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	if err := check(ctx, key); err != nil {
		return err
	}
	// One file is both the lock and the new content, so a crash leaves only it.
	held, err := s.lock(ctx, beside(key, putPrefix))
	if err != nil {
		return err
	}
	if err = s.fill(ctx, held, key, value, cond); err == nil {
		err = s.disk.Rename(held.name, key)
	}
	if err != nil {
		s.discard(held)
		return err
	}
	if err := held.file.Close(); err != nil {
		return err
	}
	return s.syncFolder(s.disk, parent(key))
}

// fill makes the locked file ready to take the place of key.
func (s *Store) fill(ctx context.Context, held *lockedFile, key string, value store.Value, cond store.Condition) error {
	old, err := s.compare(key, cond)
	if err != nil {
		return err
	}
	if old != nil && old.Mode().Perm()|0o200 != held.info.Mode().Perm() {
		_ = held.file.Chmod(old.Mode().Perm() | 0o200) // not every file system has permissions
	}
	if err := s.write(ctx, held.file, value); err != nil {
		return err
	}
	// The value may have been read from the old file, which a program without our lock may have been changing.
	if cond.Version != "" {
		if _, err := s.compare(key, cond); err != nil {
			return err
		}
	}
	if err := s.stamp(ctx, held, old); err != nil && (cond.Version != "" || !errors.Is(err, errNoClock)) {
		return err
	}
	if !s.noSync {
		if err := s.disk.Sync(held.file); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// compare checks cond, and returns the file at key if there is one. Without a
// condition it does not fail, so that what cannot be read can still be replaced.
func (s *Store) compare(key string, cond store.Condition) (fs.FileInfo, error) {
	info, err := s.disk.Stat(key)
	if err == nil {
		if err = storekit.Regular(info); err == nil {
			return info, storekit.Holds(cond, true, versionOf(info))
		}
	}
	if cond == (store.Condition{}) {
		return nil, nil
	}
	if err = s.explain(key, err); errors.Is(err, fs.ErrNotExist) {
		err = storekit.Holds(cond, false, "")
	}
	return nil, err
}

// Delete implements [store.Store]. It also removes the folders that it leaves
// empty, except the store's own. A symbolic link, also one to a folder, is itself
// removed, and its target left alone. A folder is removed only if it holds nothing
// but empty folders, and temporary and lock files that are no longer in use.
func (s *Store) Delete(ctx context.Context, key string, cond store.Condition) error {
	return failure("delete", key, s.delete(ctx, key, cond))
}

func (s *Store) delete(ctx context.Context, key string, cond store.Condition) error {
	if err := check(ctx, key); err != nil {
		return err
	}
	// Writing fill deletes many keys that never existed: make no folders for those.
	temporary := beside(key, putPrefix)
	if info, err := s.disk.Lstat(key); address.Absent(err) || err == nil && info.IsDir() {
		if err == nil && cond.Version == "" && s.removeUnused(key) == nil {
			s.prune(parent(key))
		}
		if _, err := s.disk.Lstat(temporary); address.Absent(err) {
			return storekit.Holds(cond, false, "")
		}
	}
	held, err := s.lock(ctx, temporary)
	if err != nil {
		return err
	}
	err = s.remove(ctx, key, cond)
	s.discard(held)
	if err != nil {
		return err
	}
	return s.syncFolder(s.disk, parent(key))
}

func (s *Store) remove(ctx context.Context, key string, cond store.Condition) error {
	old, err := s.compare(key, cond)
	if err != nil {
		return err
	}
	if old != nil {
		if err := outlive(ctx, old); err != nil {
			return err
		}
	} else if info, err := s.disk.Lstat(key); err == nil && info.IsDir() {
		return nil // a folder is no object
	}
	if err := s.disk.Remove(key); !address.Absent(err) {
		return err
	}
	return nil
}
