package filestore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/zarr/zarr/internal/base/access"
	"github.com/zarr/zarr/internal/base/address"
)

// Move implements [store.Mover] by renaming a file, a folder or a symbolic link. Like
// Put it makes the folders above to, and like Delete it removes those that it leaves empty.
//
// Empty folders at to, and what killed processes left in them, make way. The error
// matches [errors.ErrUnsupported] if a folder at to holds an object or a lock that
// stays held, if a folder would replace an object, and across file systems.
// A lock that is held inside a folder no longer guards its key once that is moved.
func (s *Store) Move(ctx context.Context, from, to string) error {
	return failure("move", from+" to "+to, s.move(ctx, from, to))
}

func (s *Store) move(ctx context.Context, from, to string) error {
	for _, key := range []string{from, to} {
		if err := check(ctx, key); err != nil {
			return err
		}
	}
	if _, err := s.disk.Lstat(from); err != nil {
		return s.explain(from, err)
	}
	switch {
	case from == to:
		return nil
	case strings.HasPrefix(to, from+"/"):
		return fmt.Errorf("%w: it cannot lie below itself", fs.ErrInvalid)
	case strings.HasPrefix(from, to+"/"):
		return errOccupied
	case s.oneEntry(from, to):
		return fmt.Errorf("%w: the two keys name one file", fs.ErrInvalid)
	}
	if err := s.lockAndRename(ctx, from, to); err != nil {
		return err
	}
	if err := s.syncFolder(s.disk, parent(to)); err != nil || parent(from) == parent(to) {
		return err
	}
	return s.syncFolder(s.disk, parent(from))
}

// oneEntry reports whether two keys are spellings of one name in one folder. They then have one lock too.
func (s *Store) oneEntry(a, b string) bool {
	return strings.EqualFold(path.Base(a), path.Base(b)) && sameFile(s.disk.Lstat, a, b) && sameFile(s.disk.Stat, parent(a), parent(b))
}

func sameFile(stat func(string) (fs.FileInfo, error), a, b string) bool {
	first, err := stat(a)
	if err != nil {
		return false
	}
	second, err := stat(b)
	return err == nil && identical(first, second)
}

// lockAndRename keeps the writers of both keys out, so that their conditions hold.
func (s *Store) lockAndRename(ctx context.Context, from, to string) error {
	// In one order, or two opposite moves would wait for each other.
	var locks []*lockedFile
	for _, key := range []string{min(from, to), max(from, to)} {
		held, err := s.lockKey(ctx, key, false)
		if err != nil {
			return err
		}
		defer s.discard(held)
		locks = append(locks, held)
	}
	source, err := s.disk.Lstat(from)
	if err != nil {
		return s.explain(from, err)
	}
	if source.Mode().IsRegular() {
		if err := outlive(ctx, source); err != nil {
			return err
		}
	}
	deadline := time.Now().Add(maxBusy)
	for wait := new(backoff); ; {
		if slices.ContainsFunc(locks, s.lost) {
			return errLockLost
		}
		err := s.rename(source, from, to)
		if !errors.Is(err, errBusy) || time.Now().After(deadline) {
			return err
		}
		if err := wait.sleep(ctx); err != nil {
			return err
		}
	}
}

// maxBusy bounds the wait for locks in a folder that is to make way, since the caller may hold one.
const maxBusy = time.Second

func (s *Store) rename(source fs.FileInfo, from, to string) error {
	switch old, err := s.disk.Lstat(to); {
	case address.Absent(err):
	case err != nil:
		return err
	case identical(source, old) && !old.IsDir():
		return s.disk.Remove(from) // a rename leaves two hard links to one file as they are
	case old.IsDir():
		if err := s.removeUnused(to); err != nil {
			return err
		}
	case source.IsDir():
		return errOccupied
	case access.ReadOnly(old):
		return access.ErrReadOnly
	}
	switch err := s.disk.Rename(from, to); {
	case errors.Is(err, errOtherDevice), errors.Is(err, syscall.EBUSY): // the second for a mount point
		return fmt.Errorf("%w: the keys lie on different file systems", errors.ErrUnsupported)
	case errors.Is(err, fs.ErrExist), errors.Is(err, syscall.EISDIR):
		return errBusy // the folder has been made again
	default:
		return err
	}
}
