package filestore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"
	"time"

	"github.com/zarr/zarr/internal/base/address"
)

// Where the system has no file locks, the lock of a key is a folder, which is held while it
// has an entry. A writer prepares such a folder, and takes the lock by renaming it: that
// fails while the name is another's. The entry has a random name, and every change goes through
// it: a put renames it to the key, and a delete renames the key into it.
//
// Nothing ends this lock with its process, so a rival removes an entry that has stood still
// for long. That is safe whatever the clocks say, since a holder who was only slow finds
// the entry gone, and changes nothing.

// lockKey keeps other writers of key out. With forPut, the lock comes with an empty file.
func (s *Store) lockKey(ctx context.Context, key string, forPut bool) (*lockedFile, error) {
	name := beside(key, putPrefix)
	if !s.noLocks.Load() {
		// One file is both the lock and the new content, so a crash leaves only it.
		if held, err := s.lock(ctx, name); !errors.Is(err, errNoLocks) {
			return held, err
		}
	}
	return s.keepTrying(ctx, parent(name), func() (*lockedFile, bool, error) {
		held, busy, err := s.tryFolder(name, forPut)
		if busy {
			err = s.awaitFolder(ctx, name)
		}
		return held, busy, err
	})
}

func (s *Store) tryFolder(name string, forPut bool) (_ *lockedFile, busy bool, err error) {
	entry := rand.Text()
	prepared := path.Join(parent(name), preparedPrefix+entry)
	if err := s.disk.Mkdir(prepared); err != nil {
		return nil, false, err
	}
	held := &lockedFile{name: name + "/" + entry, inFolder: true}
	if !forPut {
		err = s.disk.Mkdir(prepared + "/" + entry)
	} else if held.file, err = s.disk.Open(prepared+"/"+entry, os.O_RDWR|os.O_CREATE|os.O_EXCL); err == nil {
		held.info, err = held.file.Stat()
	}
	if err == nil {
		if err = s.disk.Rename(prepared, name); err == nil {
			return held, false, nil
		}
		_, absent := s.disk.Lstat(name)
		busy = absent == nil || errors.Is(err, fs.ErrExist) || errors.Is(err, syscall.ENOTDIR)
	}
	held.close()
	_ = s.removeAll(prepared)
	if busy {
		return nil, true, nil
	}
	return nil, false, err
}

// awaitFolder waits until the lock at name is free.
func (s *Store) awaitFolder(ctx context.Context, name string) error {
	var watched stillness
	for wait := new(backoff); ; {
		if busy, err := s.clearFolder(name, watched.long); !busy || err != nil {
			return err
		}
		if err := wait.sleep(ctx); err != nil {
			return err
		}
	}
}

// clearFolder removes the lock at name if it is empty, or if its entry is abandoned.
func (s *Store) clearFolder(name string, abandoned func(entry string, info fs.FileInfo) bool) (busy bool, err error) {
	switch info, err := s.disk.Lstat(name); {
	case address.Absent(err):
		return false, nil
	case err != nil:
		return false, err
	case !info.IsDir() && abandoned(name, info):
		// It is a file lock, from a machine that has those. Its holder would not notice the loss.
		return false, fmt.Errorf("%s is in the way: remove it unless a writer on another machine is at work", filepath.Join(s.root, name))
	case !info.IsDir():
		return true, nil
	}
	for file, err := range s.files(name) {
		if err != nil {
			return false, err
		}
		entry := name + "/" + file.Name()
		info, err := s.disk.Lstat(entry)
		if err == nil && !abandoned(entry, info) {
			return true, nil
		}
		if err := s.removeAll(entry); err != nil {
			return inUse(err)
		}
	}
	return inUse(s.disk.Rmdir(name))
}

// inUse sorts out the errors of a removal that another writer has overtaken. NFS keeps
// a file that is open under another name, until it is closed.
func inUse(err error) (busy bool, _ error) {
	switch {
	case errors.Is(err, fs.ErrExist), errors.Is(err, syscall.EBUSY):
		return true, nil
	case address.Absent(err), errors.Is(err, syscall.ESTALE):
		return false, nil
	}
	return false, err
}

// removeAll removes one of the store's own files or folders, with what is in it. It follows no link.
func (s *Store) removeAll(name string) error {
	info, err := s.disk.Lstat(name)
	if err != nil {
		return err
	} else if !info.IsDir() {
		return s.disk.Remove(name)
	}
	for file, err := range s.files(name) {
		if err == nil {
			err = s.removeAll(name + "/" + file.Name())
		}
		if err != nil && !address.Absent(err) {
			return err
		}
	}
	return s.disk.Rmdir(name)
}

// patience is how long the entry of a lock may stand still.
const patience = 30 * time.Second

func longUnchanged(_ string, info fs.FileInfo) bool { return time.Since(info.ModTime()) > patience }

// A stillness is what a writer that waits has seen of a lock.
type stillness struct {
	state string
	since time.Time
}

// long reports whether an entry has stood still for long. Its own time shortens
// the wait but does not replace it, since that may come from a clock that is slow.
func (w *stillness) long(entry string, info fs.FileInfo) bool {
	if state := entry + string(versionOf(info)); state != w.state {
		w.state, w.since = state, time.Now()
	}
	watched := time.Since(w.since)
	return watched > patience || watched > patience/15 && longUnchanged(entry, info)
}

var errLockLost = errors.New("another writer took over while this one stood still, so nothing was changed")

// lost reports whether a rival has removed the entry of a folder's lock.
func (s *Store) lost(held *lockedFile) bool {
	if !held.inFolder {
		return false
	}
	_, err := s.disk.Lstat(held.name)
	return address.Absent(err)
}
