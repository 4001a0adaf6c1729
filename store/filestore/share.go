package filestore

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/zarr/zarr/internal/base/address"
)

// Share implements [store.Sharer]. Calling release again does nothing.
//
// Each holder has a numbered lock file of its own beside the key. With one file for
// all, holders that keep coming would keep Drain waiting for ever.
func (s *Store) Share(ctx context.Context, key string) (release func(), err error) {
	release, err = s.share(ctx, key)
	return release, failure("share", key, err)
}

func (s *Store) share(ctx context.Context, key string) (release func(), err error) {
	if s.noLocks.Load() {
		return nil, errNoLocks
	} else if err := check(ctx, key); err != nil {
		return nil, err
	}
	var made []string // the root and the folders above it, where only this call needed them
	slot := 0
	held, err := s.keepTrying(ctx, parent(key), func() (*lockedFile, bool, error) {
		held, busy, err := s.trySlot(shareName(key, strconv.Itoa(slot)))
		if busy {
			slot++
		} else if errors.Is(err, fs.ErrNotExist) {
			made = append(missingFolders(s.root), made...)
		}
		return held, busy, err
	})
	if err != nil {
		removeEmpty(made)
		return nil, err
	}
	return sync.OnceFunc(func() {
		s.release(held)
		s.slots.Delete(held.name)
		removeEmpty(made)
	}), nil
}

// trySlot is tryCreate, without asking the system about a slot that this store holds.
func (s *Store) trySlot(name string) (held *lockedFile, busy bool, err error) {
	if _, ours := s.slots.LoadOrStore(name, nil); ours {
		return nil, true, nil
	}
	held, busy, err = s.tryCreate(name)
	if held == nil {
		s.slots.Delete(name)
	}
	return held, busy, err
}

// Drain implements [store.Sharer]. It reads the key's folder once, and removes
// the files of holders that were killed.
func (s *Store) Drain(ctx context.Context, key string) error {
	return failure("drain", key, s.drain(ctx, key))
}

func (s *Store) drain(ctx context.Context, key string) error {
	if err := check(ctx, key); err != nil {
		return err
	}
	// All are opened before the first wait, during which a later holder may take a slot over.
	holders := map[string]file{}
	defer func() {
		for _, f := range holders {
			f.Close()
		}
	}()
	folder, _ := path.Split(key)
	for file, err := range s.files(parent(key)) {
		if err != nil {
			return err
		}
		rest, isShare := strings.CutPrefix(file.Name(), sharePrefix)
		if !isShare {
			continue
		}
		slot, _, _ := strings.Cut(rest, ".")
		name := folder + file.Name()
		if name != shareName(key, slot) || holders[name] != nil {
			continue
		}
		if f, err := s.openToLock(name); err == nil {
			holders[name] = f
		} else if !address.Absent(err) {
			return err
		}
	}
	for name, f := range holders {
		err := s.await(ctx, f, name)
		if errors.Is(err, errNoLocks) {
			err = s.awaitElsewhere(ctx, name)
		}
		if err != nil {
			return err
		}
	}
	if s.noLocks.Load() {
		return errNoLocks
	}
	return nil
}

// await waits until the holder of f lets go of it, and then closes f.
func (s *Store) await(ctx context.Context, f file, name string) error {
	info, err := f.Stat()
	for wait := new(backoff); err == nil; {
		var locked bool
		if locked, err = s.tryLock(f, info); locked {
			s.release(&lockedFile{file: f, name: name, info: info})
			break
		} else if err == nil {
			err = wait.sleep(ctx)
		}
	}
	return err
}

func shareName(key, slot string) string { return beside(key, sharePrefix+slot+".") }
