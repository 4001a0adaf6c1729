package filestore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/zarr/zarr/internal/base/address"
)

// makeFolder creates a folder and those above it. A Delete may prune them again
// at any moment, so success means only that the caller should try once more.
func (s *Store) makeFolder(name string) error {
	if name == "." {
		return s.makeRoot(s.root)
	}
	err := s.disk.Mkdir(name)
	if errors.Is(err, fs.ErrNotExist) {
		if err := s.makeFolder(parent(name)); err != nil {
			return err
		}
		err = s.disk.Mkdir(name)
	}
	switch {
	case err == nil:
		return s.syncFolder(s.disk, parent(name))
	case errors.Is(err, fs.ErrExist), errors.Is(err, fs.ErrNotExist):
		if err := s.explain(name, fs.ErrNotExist); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	return err
}

// makeRoot creates the store's own folder, which lies outside its disk.
func (s *Store) makeRoot(path string) error {
	above := filepath.Dir(path)
	err := os.Mkdir(path, 0o777)
	if errors.Is(err, fs.ErrNotExist) && above != path {
		if err := s.makeRoot(above); err != nil {
			return err
		}
		err = os.Mkdir(path, 0o777)
	}
	if err == nil {
		return s.syncFolder(newPlainDisk(above), ".")
	}
	if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
		return nil
	}
	return fmt.Errorf("cannot create the folder %s: %w", path, errors.Unwrap(err))
}

// syncFolder makes the creation, renaming and removal of a folder's entries durable.
func (s *Store) syncFolder(d disk, name string) error {
	if s.noSync || runtime.GOOS == "windows" { // which has no such call
		return nil
	}
	f, err := d.Open(name, os.O_RDONLY)
	if address.Absent(err) && name != "." {
		return s.syncFolder(d, parent(name)) // pruned, and so that is the change to keep
	} else if err != nil {
		return err
	}
	defer f.Close()
	if err := d.Sync(f); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil // some network file systems cannot sync a folder
}

// prune removes a folder and those above it as far as they are empty. The root and links stay.
func (s *Store) prune(name string) {
	for ; name != "."; name = parent(name) {
		info, err := s.disk.Lstat(name)
		if !address.Absent(err) && (err != nil || !info.IsDir() || s.disk.Rmdir(name) != nil) {
			return
		}
	}
}

var (
	errOccupied = fmt.Errorf("%w: there are objects in the way", errors.ErrUnsupported)
	errBusy     = fmt.Errorf("%w: a folder that is in use is in the way", errors.ErrUnsupported)
)

// removeUnused removes a folder that holds only folders and abandoned files of the
// store's own. It stops with errOccupied at anything else, and with errBusy at a file that is held.
func (s *Store) removeUnused(folder string) error {
	for file, err := range s.files(folder) {
		if err != nil {
			return err
		}
		busy := false
		name := folder + "/" + file.Name()
		switch {
		case strings.HasPrefix(file.Name(), preparedPrefix) && !file.IsDir():
			_ = s.disk.Remove(name) // its maker has no use for the name
		case lockable(file.Name()):
			if busy, err = s.clearAbandoned(name); errors.Is(err, errNoLocks) {
				busy, err = s.clearFolder(name, longUnchanged)
			}
		case file.IsDir():
			err = s.removeUnused(name)
		default:
			err = errOccupied
		}
		if busy {
			return errBusy
		} else if err != nil {
			return err
		}
	}
	err := s.disk.Rmdir(folder)
	switch {
	case address.Absent(err):
		return nil
	case errors.Is(err, fs.ErrExist), errors.Is(err, syscall.EBUSY):
		return errBusy
	}
	return err
}

// missingFolders returns the paths at and above path that do not exist, the deepest first.
func missingFolders(path string) (missing []string) {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Lstat(path); !address.Absent(err) {
			break
		}
		missing = append(missing, path)
	}
	return missing
}

// removeEmpty removes those of the folders that are empty, in order.
func removeEmpty(paths []string) {
	for _, path := range paths {
		_ = syscall.Rmdir(path)
	}
}
