package filestore

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/zarr/zarr/internal/base/address"
)

// Machines with and without file locks can share a folder. One without cannot ask whether the
// file of a lock is held. So it takes the file for its holder, and never removes it: that
// holder would not notice the loss.

// awaitElsewhere waits until the lock file that is now at name, if any, has gone.
func (s *Store) awaitElsewhere(ctx context.Context, name string) error {
	var watched stillness
	for wait := new(backoff); ; {
		switch info, err := s.statAfresh(name); {
		case address.Absent(err):
			return nil
		case err != nil:
			return err
		case watched.state != "" && watched.state != versionOf(info):
			return nil // it is a later holder's
		case watched.long(info):
			return s.lockedElsewhere(name)
		}
		if err := wait.sleep(ctx); err != nil {
			return err
		}
	}
}

func (s *Store) lockedElsewhere(name string) error {
	return fmt.Errorf("%s is in the way: remove it unless a writer on another machine is at work", filepath.Join(s.root, name))
}
