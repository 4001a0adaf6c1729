package storekit

import (
	"context"
	"errors"
	"fmt"

	"github.com/zarr/zarr/store"
)

// Stat returns an object's size and version, for the price of its first byte.
func Stat(ctx context.Context, s store.Store, key string) (store.Entry, error) {
	got, err := s.Get(ctx, key, store.GetOptions{Range: store.Range{Length: 1}})
	if err != nil {
		return store.Entry{}, err
	}
	return store.Entry{Key: key, Size: got.Size, Version: got.Version}, got.Body.Close()
}

// Lock calls a [store.Locker]. For any other store the error matches [errors.ErrUnsupported].
func Lock(ctx context.Context, s store.Store, key string) (unlock func(), err error) {
	if locker, ok := s.(store.Locker); ok {
		return locker.Lock(ctx, key)
	}
	return nil, fmt.Errorf("lock %s: %w", key, errors.ErrUnsupported)
}

// Share is like [Lock], for a [store.Sharer].
func Share(ctx context.Context, s store.Store, key string) (release func(), err error) {
	if sharer, ok := s.(store.Sharer); ok {
		return sharer.Share(ctx, key)
	}
	return nil, errors.ErrUnsupported
}

// Drain is like [Lock], for a [store.Sharer].
func Drain(ctx context.Context, s store.Store, key string) error {
	if sharer, ok := s.(store.Sharer); ok {
		return sharer.Drain(ctx, key)
	}
	return errors.ErrUnsupported
}

// Move is like [Lock], for a [store.Mover].
func Move(ctx context.Context, s store.Store, from, to string) error {
	if mover, ok := s.(store.Mover); ok {
		return mover.Move(ctx, from, to)
	}
	return errors.ErrUnsupported
}
