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

	"github.com/zarr/zarr/internal/base/access"
	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/stores/retry"
	"github.com/zarr/zarr/store"
)

// Where the system has no file locks, the lock of a key is a folder, which is held while it
// has an entry. A writer prepares such a folder, and takes the lock by renaming it: that
// fails while the name is another's. The entry has a random name, and a change goes through
// it: a put renames it to the key, and a delete renames the key into it.
//
// Nothing ends this lock with its process, so the holder keeps touching the folder, and a rival
// removes an entry whose holder has been silent for long. That is safe whatever the clocks say,
// since a holder who was only paused finds the entry gone, and changes nothing. A move, which has
// no condition, can only look for its entries just before it renames.

// lockKey keeps other writers of key out. With forPut, the lock comes with an empty file.
func (s *Store) lockKey(ctx context.Context, key string, forPut bool) (*lockedFile, error) {
	name := beside(key, putPrefix)
	// One file is both the lock and the new content, so a crash leaves only it.
	if held, err := s.lock(ctx, name); !errors.Is(err, errNoLocks) {
		return held, err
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
		s.shareFolder(prepared)
		if !forPut {
			s.shareFolder(prepared + "/" + entry)
		}
		if err = s.disk.Rename(prepared, name); err == nil {
			held.stopPulse = s.startPulse(name)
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

// shareFolder lets all who may write beside a new folder write in it too, whatever the umask.
// They could not otherwise take over from its holder.
func (s *Store) shareFolder(name string) {
	above, err := s.disk.Stat(parent(name))
	if err != nil || above.Mode()&0o022 == 0 || above.Mode()&fs.ModeSticky != 0 {
		return
	}
	if f, err := s.disk.OpenFolder(name); err == nil {
		defer f.Close()
		if own, err := f.Stat(); err == nil {
			_ = access.Inherit(f, own, filepath.Join(s.root, parent(name)), above)
		}
	}
}

// startPulse touches the folder at name now and then, to show that its holder is at work.
func (s *Store) startPulse(name string) (stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		for retry.Sleep(ctx, s.pulse) == nil {
			if f, err := s.disk.Open(name, os.O_RDONLY); err == nil {
				_ = s.disk.SetModTime(f, name, time.Now())
				f.Close()
			}
		}
	}()
	return stop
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

// clearFolder removes the lock at name if it is empty or abandoned. The time of a folder
// changes with its holder, and with that one's pulse.
func (s *Store) clearFolder(name string, abandoned func(fs.FileInfo) bool) (busy bool, err error) {
	// The entries are read first, so that a new holder's is never judged by the silence of the last.
	var entries []string
	for file, err := range s.files(name) {
		if err != nil {
			return inUse(err)
		}
		entries = append(entries, name+"/"+file.Name())
	}
	switch info, err := s.disk.Lstat(name); {
	case err != nil:
		return inUse(err)
	case (len(entries) > 0 || !info.IsDir()) && !abandoned(info):
		return true, nil
	case !info.IsDir():
		return false, s.lockedElsewhere(name)
	}
	for _, entry := range entries {
		if err := s.removeAll(entry); errors.Is(err, fs.ErrPermission) {
			return false, fmt.Errorf("%s is in the way, and only its owner can remove it: %w", filepath.Join(s.root, name), fs.ErrPermission)
		} else if err != nil {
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

// patience is how long the holder of a lock may be silent.
const patience = 30 * time.Second

func longUnchanged(info fs.FileInfo) bool { return time.Since(info.ModTime()) > patience }

// A stillness is what a writer that waits has seen of a lock.
type stillness struct {
	state store.Version
	since time.Time
}

// long reports whether a lock has stood still for long. Its own time shortens
// the wait to just over a pulse, but does not replace it, since that may come from a clock that is slow.
func (w *stillness) long(info fs.FileInfo) bool {
	if state := versionOf(info); state != w.state {
		w.state, w.since = state, time.Now()
	}
	watched := time.Since(w.since)
	return watched > patience || watched > patience/4 && longUnchanged(info)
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
