package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/zarr/zarr/store"
)

// A Copier is a [Bucket] whose service copies an object by itself.
type Copier interface {
	// Copy replaces the object at to, whole and atomically.
	Copy(ctx context.Context, from, to string) error
}

// Move implements [store.Mover] as a copy and then a delete. A folder is "not found".
func (s *Store) Move(ctx context.Context, from, to string) error {
	return s.describe("move", from+" to "+to, s.move(ctx, from, to))
}

func (s *Store) move(ctx context.Context, from, to string) error {
	copier, ok := s.bucket.(Copier)
	switch {
	case !ok:
		return fmt.Errorf("the service does not copy: %w", errors.ErrUnsupported)
	case !s.valid(from), !s.valid(to):
		return errKey
	case from == to:
		_, exists, err := s.tagOf(ctx, from)
		if err == nil && !exists {
			return fs.ErrNotExist
		}
		return err
	}
	err := s.config.Retry.Patient().Do(ctx, func(ctx context.Context) error {
		return conflict(store.Condition{}, copier.Copy(ctx, from, to))
	})
	if err != nil {
		return err
	}
	return s.delete(ctx, from, store.Condition{})
}
