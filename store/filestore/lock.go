package filestore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"sync"
	"time"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/stores/retry"
)

// Lock implements [store.Locker]. Calling unlock again does nothing.
func (s *Store) Lock(ctx context.Context, key string) (unlock func(), err error) {
	if err := check(ctx, key); err != nil {
		return nil, failure("lock", key, err)
	}
	held, err := s.lock(ctx, beside(key, lockPrefix))
	if err != nil {
		return nil, failure("lock", key, err)
	}
	return sync.OnceFunc(func() { s.release(held) }), nil
}

// A lockedFile is a file that we created, empty, and have locked. Only the holder of
// a file's lock may rename or remove it, so the name stays ours until we do.
type lockedFile struct {
	file file
	name string
	info fs.FileInfo // as it was created
}

// maxVanished bounds how often a writer makes its folder only to find it missing.
// Rivals that prune it do not win that often; a file system that takes no new files does.
const maxVanished = 1000

var errNoNewFiles = errors.New("cannot create a file in its folder")

// A backoff paces the tries of a lock, since a blocked lock call cannot be cancelled.
type backoff struct{ pause time.Duration }

func (b *backoff) sleep(ctx context.Context) error {
	b.pause = min(max(2*b.pause, 100*time.Microsecond), 10*time.Millisecond)
	return retry.Sleep(ctx, b.pause/2+rand.N(b.pause))
}

// lock waits until it can lock the file at name, and makes the folders above it.
func (s *Store) lock(ctx context.Context, name string) (*lockedFile, error) {
	var wait backoff
	return s.keepTrying(ctx, parent(name), func() (*lockedFile, bool, error) {
		held, busy, err := s.tryCreate(name)
		if busy {
			err = wait.sleep(ctx)
		}
		return held, busy, err
	})
}

// keepTrying calls try until it has locked a file in folder. It makes the folder
// whenever that is missing, and prunes it after a failure.
func (s *Store) keepTrying(ctx context.Context, folder string, try func() (held *lockedFile, busy bool, err error)) (*lockedFile, error) {
	for vanished := 0; ; {
		held, busy, err := try()
		switch {
		case held != nil:
			return held, nil
		case errors.Is(err, fs.ErrNotExist) && vanished == maxVanished:
			err = errNoNewFiles
		case errors.Is(err, fs.ErrNotExist):
			vanished++
			err = s.makeFolder(folder)
		case busy:
			vanished = 0
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			s.prune(folder)
			return nil, err
		}
	}
}

// tryCreate creates and locks the file at name, or else says whether to wait before the next try.
func (s *Store) tryCreate(name string) (held *lockedFile, busy bool, err error) {
	f, err := s.disk.Open(name, os.O_RDWR|os.O_CREATE|os.O_EXCL)
	if errors.Is(err, fs.ErrExist) {
		busy, err = s.clearAbandoned(name)
		return nil, busy, err
	} else if err != nil {
		return nil, false, err
	}
	info, err := s.hold(f, name)
	if info != nil {
		return &lockedFile{f, name, info}, false, nil
	}
	if errors.Is(err, errCannotLock) {
		_ = s.disk.Remove(name)
	}
	f.Close()
	return nil, err == nil, err
}

// clearAbandoned removes the file at name if nobody holds it. Reusing the file
// would be wrong if it belonged to another user or had another name too.
func (s *Store) clearAbandoned(name string) (busy bool, err error) {
	if info, err := s.disk.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return false, fmt.Errorf("%s is in the way: remove it", name)
	}
	f, err := s.openToLock(name)
	if address.Absent(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer f.Close()
	if info, err := s.hold(f, name); info == nil {
		return err == nil, err
	}
	return false, s.disk.Remove(name)
}

func (s *Store) openToLock(name string) (file, error) {
	f, err := s.disk.Open(name, os.O_RDWR) // NFS locks only what is open for writing
	if errors.Is(err, fs.ErrPermission) {
		return s.disk.Open(name, os.O_RDONLY)
	}
	return f, err
}

var errCannotLock = errors.New("cannot lock a file here")

// hold locks f and describes it, or returns nil if it is busy or no longer the file
// at name: the previous holder may have renamed or removed it since it was opened.
func (s *Store) hold(f file, name string) (fs.FileInfo, error) {
	if locked, err := tryLock(f); err != nil {
		return nil, fmt.Errorf("%w: %w", errCannotLock, err)
	} else if !locked {
		return nil, nil
	}
	opened, err := f.Stat()
	if err != nil {
		return nil, err
	}
	named, err := s.disk.Lstat(name)
	if address.Absent(err) || err == nil && !identical(opened, named) {
		return nil, nil
	}
	return named, err
}

// release is discard for a file that has been held for long. Its folder may have
// been moved meanwhile, and the name taken by another's file.
func (s *Store) release(held *lockedFile) {
	if named, err := s.disk.Lstat(held.name); err == nil && identical(held.info, named) {
		s.discard(held)
	} else {
		held.file.Close()
	}
}

// discard gives up a locked file and the folders that only it kept. A file that cannot
// be removed is left to the next writer.
func (s *Store) discard(held *lockedFile) {
	_ = s.disk.Remove(held.name)
	held.file.Close()
	s.prune(parent(held.name))
}
