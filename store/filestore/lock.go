package filestore

import (
	"cmp"
	"context"
	cryptorand "crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"sync"
	"syscall"
	"time"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/stores/retry"
)

// Lock implements [store.Locker]. Calling unlock again does nothing.
func (s *Store) Lock(ctx context.Context, key string) (unlock func(), err error) {
	if err := check(ctx, key); err != nil {
		return nil, failure("lock", key, err)
	}
	name := beside(key, lockPrefix)
	held, err := s.lock(ctx, name)
	if errors.Is(err, errNoLocks) {
		err = cmp.Or(s.awaitElsewhere(ctx, name), err)
	}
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

	// inFolder says that name is the entry of a folder that is the lock. For a delete or
	// a move it is a folder itself, and there is no file.
	inFolder  bool
	stopPulse func()
}

func (l *lockedFile) close() {
	if l.stopPulse != nil {
		l.stopPulse()
	}
	if l.file != nil {
		l.file.Close()
	}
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
	if s.noLocks.Load() {
		return nil, errNoLocks
	}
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

// testLocks looks for locks once, with a file that nobody else knows of. One with a name that
// others use could not safely be removed without its lock.
func (s *Store) testLocks(folder string) error {
	if s.tested.Load() {
		return nil
	}
	name := path.Join(folder, preparedPrefix+cryptorand.Text())
	f, err := s.disk.Open(name, os.O_RDWR|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return err
	}
	info, err := f.Stat()
	if err == nil {
		_, err = s.tryLock(f, info)
	}
	f.Close()
	if failure := s.disk.Remove(name); failure != nil && !address.Absent(failure) {
		_ = s.disk.Remove(name) // since no later write would
	}
	s.tested.Store(err == nil)
	return err
}

// tryCreate creates and locks the file at name, or else says whether to wait before the next try.
func (s *Store) tryCreate(name string) (held *lockedFile, busy bool, err error) {
	if err := s.testLocks(parent(name)); err != nil {
		return nil, false, err
	}
	f, err := s.disk.Open(name, os.O_RDWR|os.O_CREATE|os.O_EXCL)
	if errors.Is(err, fs.ErrExist) {
		busy, err = s.clearAbandoned(name)
		return nil, busy, err
	} else if err != nil {
		return nil, false, err
	}
	info, err := s.hold(f, name)
	if info != nil {
		return &lockedFile{file: f, name: name, info: info}, false, nil
	}
	if errors.Is(err, errCannotLock) || errors.Is(err, errNoLocks) {
		s.removeOwn(f, name)
	}
	f.Close()
	return nil, err == nil, err
}

// removeOwn removes a file that could not be locked after all, as below another mount, unless a rival has replaced it.
func (s *Store) removeOwn(f file, name string) {
	opened, err := f.Stat()
	if named, absent := s.disk.Lstat(name); err == nil && absent == nil && identical(opened, named) {
		_ = s.disk.Remove(name)
	}
}

// clearAbandoned removes the file at name if nobody holds it. Reusing the file
// would be wrong if it belonged to another user or had another name too.
func (s *Store) clearAbandoned(name string) (busy bool, err error) {
	if info, err := s.disk.Lstat(name); err == nil && info.IsDir() {
		return false, errNoLocks // on the machine that made it
	} else if err == nil && !info.Mode().IsRegular() {
		return false, fmt.Errorf("%s is in the way: remove it", name)
	}
	f, err := s.openToLock(name)
	if address.Absent(err) || errors.Is(err, syscall.EISDIR) {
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

var (
	errCannotLock = errors.New("cannot lock a file here")
	errNoLocks    = fmt.Errorf("%w: the file system has no locks that all its machines share", errors.ErrUnsupported)
)

// tryLock locks f, which info describes, unless another holds it.
func (s *Store) tryLock(f file, info fs.FileInfo) (bool, error) {
	locked, err := s.disk.TryLock(f)
	switch {
	case lacksLocks(err), locksStayLocal(info):
		s.noLocks.Store(true)
		return false, errNoLocks
	case err != nil:
		return false, fmt.Errorf("%w: %w", errCannotLock, err)
	}
	return locked, nil
}

// lacksLocks reports whether err is how a file system says that it has no locks.
func lacksLocks(err error) bool {
	const notSupported = syscall.Errno(524) // the kernel's own code, which Cray's DVS lets out
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.ENOLCK) || errors.Is(err, notSupported)
}

// hold locks f and describes it, or returns nil if it is busy or no longer the file
// at name: the previous holder may have renamed or removed it since it was opened.
func (s *Store) hold(f file, name string) (fs.FileInfo, error) {
	opened, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if locked, err := s.tryLock(f, opened); !locked {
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
	if held.inFolder {
		held.close()
		_ = s.removeAll(held.name)
	} else {
		_ = s.disk.Remove(held.name)
		held.close()
	}
	s.prune(parent(held.name))
}
