package filestore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/zarr/zarr/internal/base/access"
	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// Put implements [store.Store]. A file that is replaced passes on its group and permissions,
// and one that is read-only is refused with [fs.ErrPermission]. A symbolic link is itself
// replaced, and its target left alone. Empty folders at the key make way.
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
	held, err := s.lockKey(ctx, key, true)
	if err != nil {
		return err
	}
	if err = s.fill(ctx, held, key, value, cond); err == nil {
		err = s.commit(held, key)
	}
	if err != nil {
		return s.giveUp(held, cond, err)
	}
	if held.inFolder {
		_ = s.disk.Rmdir(parent(held.name)) // which fails if it is the next writer's by now
	}
	held.close()
	return s.syncFolder(s.disk, parent(key))
}

// commit puts the locked file in the place of key. Some file systems report a full quota only
// when a file is closed, so that comes first.
func (s *Store) commit(held *lockedFile, key string) (err error) {
	if held.inFolder {
		err = held.file.Close()
	} else {
		err = s.disk.Flush(held.file)
	}
	if err != nil {
		return err
	}
	if err = s.disk.Rename(held.name, key); err == nil {
		return nil
	} else if info, absent := s.disk.Lstat(key); absent != nil || !info.IsDir() {
		return err
	}
	if err := s.removeUnused(key); errors.Is(err, errOccupied) || errors.Is(err, errBusy) {
		return errors.New("a folder that is in use has this name")
	} else if err != nil {
		return err
	}
	return s.disk.Rename(held.name, key)
}

// giveUp discards the lock of a change that has failed with err, and returns the error to report.
func (s *Store) giveUp(held *lockedFile, cond store.Condition, err error) error {
	defer s.discard(held)
	switch {
	case !s.lost(held):
		return err
	case cond == store.Condition{}:
		return errLockLost
	}
	return fmt.Errorf("%w: %w", store.ErrChanged, errLockLost)
}

// fill makes the locked file ready to take the place of key.
func (s *Store) fill(ctx context.Context, held *lockedFile, key string, value store.Value, cond store.Condition) error {
	old, err := s.compare(key, cond)
	if err != nil {
		return err
	}
	if old != nil {
		if err := s.checkWritable(key, old); err != nil {
			return err
		}
		if err := access.Inherit(held.file, held.info, filepath.Join(s.root, key), old); err != nil {
			return err
		}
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
	info, err := s.statAfresh(key)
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

// statAfresh describes the file at key. Without locks it opens it, since only that makes a
// network file system ask its server.
func (s *Store) statAfresh(key string) (fs.FileInfo, error) {
	if s.noLocks.Load() {
		if f, err := s.disk.Open(key, os.O_RDONLY); err == nil {
			defer f.Close()
			return f.Stat()
		}
	}
	return s.disk.Stat(key)
}

// checkWritable refuses a change to old, the file at key, if that is read-only and no link leads to it.
func (s *Store) checkWritable(key string, old fs.FileInfo) error {
	if !access.ReadOnly(old) {
		return nil
	} else if own, err := s.disk.Lstat(key); err == nil && !access.ReadOnly(own) {
		return nil
	}
	return access.ErrReadOnly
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
	held, err := s.lockKey(ctx, key, false)
	if err != nil {
		return err
	}
	if err := s.remove(ctx, held, key, cond); err != nil {
		return s.giveUp(held, cond, err)
	}
	s.discard(held)
	return s.syncFolder(s.disk, parent(key))
}

func (s *Store) remove(ctx context.Context, held *lockedFile, key string, cond store.Condition) error {
	old, err := s.compare(key, cond)
	if err != nil {
		return err
	}
	if old != nil {
		if err := s.checkWritable(key, old); err != nil && access.IsWrite(ctx) {
			return err
		}
		if err := outlive(ctx, old); err != nil {
			return err
		}
	} else if info, err := s.disk.Lstat(key); err == nil && info.IsDir() {
		return nil // a folder is no object
	}
	if held.inFolder {
		err = s.disk.Rename(key, held.name+"/old")
	} else {
		err = s.disk.Remove(key)
	}
	if address.Absent(err) && !s.lost(held) {
		return nil
	}
	return err
}
