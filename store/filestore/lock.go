package filestore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"sync"
	"time"

	"github.com/zarr/zarr/internal/base/address"
)

// Lock implements [store.Locker]. Calling unlock again does nothing.
func (s *Store) Lock(ctx context.Context, key string) (unlock func(), err error) {
	if err := check(ctx, key); err != nil {
		return nil, failure("lock", key, err)
	}
	c, err := s.claim(ctx, beside(key, lockPrefix))
	if err != nil {
		return nil, failure("lock", key, err)
	}
	return sync.OnceFunc(func() { s.release(c) }), nil
}

// A claim is an empty file that we created and have locked. Only the holder of a
// file's lock may rename or remove it, so the name stays ours until we do.
type claim struct {
	file *os.File
	name string
	info fs.FileInfo // as it was created
}

// maxVanished bounds how often a claim makes its folder only to find it missing.
// Rivals that prune it do not win that often; a file system that takes no new files does.
const maxVanished = 1000

var errNoNewFiles = errors.New("cannot create a file in its folder")

// A backoff paces the tries of a lock, since a blocked lock call cannot be cancelled.
type backoff struct{ pause time.Duration }

func (b *backoff) sleep(ctx context.Context) error {
	b.pause = min(max(2*b.pause, 100*time.Microsecond), 10*time.Millisecond)
	return sleep(ctx, b.pause/2+rand.N(b.pause))
}

// claim waits until it can claim name, and makes the folders above it.
func (s *Store) claim(ctx context.Context, name string) (*claim, error) {
	var wait backoff
	for vanished := 0; ; {
		c, busy, err := s.tryClaim(name)
		switch {
		case c != nil:
			return c, nil
		case errors.Is(err, fs.ErrNotExist) && vanished == maxVanished:
			err = errNoNewFiles
		case errors.Is(err, fs.ErrNotExist):
			vanished++
			err = s.makeFolder(parent(name))
		case busy:
			vanished = 0
			err = wait.sleep(ctx)
		}
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			s.prune(parent(name))
			return nil, err
		}
	}
}

// tryClaim returns the claim, or else whether to wait before the next try.
func (s *Store) tryClaim(name string) (c *claim, busy bool, err error) {
	f, err := s.disk.Open(name, os.O_RDWR|os.O_CREATE|os.O_EXCL)
	if errors.Is(err, fs.ErrExist) {
		busy, err = s.clearAbandoned(name)
		return nil, busy, err
	} else if err != nil {
		return nil, false, err
	}
	held, err := s.hold(f, name)
	if held != nil {
		return &claim{f, name, held}, false, nil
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
	if held, err := s.hold(f, name); held == nil {
		return err == nil, err
	}
	return false, s.disk.Remove(name)
}

func (s *Store) openToLock(name string) (*os.File, error) {
	f, err := s.disk.Open(name, os.O_RDWR) // NFS locks only what is open for writing
	if errors.Is(err, fs.ErrPermission) {
		return s.disk.Open(name, os.O_RDONLY)
	}
	return f, err
}

var errCannotLock = errors.New("cannot lock a file here")

// hold locks f and describes it, or returns nil if it is busy or no longer the file
// at name: the previous holder may have renamed or removed it since it was opened.
func (s *Store) hold(f *os.File, name string) (fs.FileInfo, error) {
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
	if address.Absent(err) || err == nil && !os.SameFile(opened, named) {
		return nil, nil
	}
	return named, err
}

// release is discard for a claim that has been held for long. Its folder may have
// been moved meanwhile, and the name taken by another's file.
func (s *Store) release(c *claim) {
	if named, err := s.disk.Lstat(c.name); err == nil && os.SameFile(c.info, named) {
		s.discard(c)
	} else {
		c.file.Close()
	}
}

// discard gives up a claim and the folders that only it kept. A file that cannot
// be removed is left to the next writer.
func (s *Store) discard(c *claim) {
	_ = s.disk.Remove(c.name)
	c.file.Close()
	s.prune(parent(c.name))
}
