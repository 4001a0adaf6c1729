package location

import (
	"context"
	"errors"
	"fmt"

	"github.com/zarr/zarr/store"
)

// bounded is the store at a root that was named or found. It passes on all but
// [store.Nested], so that no change climbs past that root.
type bounded struct{ store.Store }

func (b bounded) Lock(ctx context.Context, key string) (func(), error) {
	if locker, ok := b.Store.(store.Locker); ok {
		return locker.Lock(ctx, key)
	}
	return nil, fmt.Errorf("lock %s: %w", key, errors.ErrUnsupported)
}

func (b bounded) Share(ctx context.Context, key string) (func(), error) {
	if sharer, ok := b.Store.(store.Sharer); ok {
		return sharer.Share(ctx, key)
	}
	return nil, errors.ErrUnsupported
}

func (b bounded) Drain(ctx context.Context, key string) error {
	if sharer, ok := b.Store.(store.Sharer); ok {
		return sharer.Drain(ctx, key)
	}
	return errors.ErrUnsupported
}

func (b bounded) Move(ctx context.Context, from, to string) error {
	if mover, ok := b.Store.(store.Mover); ok {
		return mover.Move(ctx, from, to)
	}
	return errors.ErrUnsupported
}
