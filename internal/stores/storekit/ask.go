package storekit

import (
	"context"

	"github.com/zarr/zarr/internal/stores/optional"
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
	return optional.Methods{Of: s}.Lock(ctx, key)
}

// Share is like [Lock], for a [store.Sharer].
func Share(ctx context.Context, s store.Store, key string) (release func(), err error) {
	return optional.Methods{Of: s}.Share(ctx, key)
}

// Drain is like [Lock], for a [store.Sharer].
func Drain(ctx context.Context, s store.Store, key string) error {
	return optional.Methods{Of: s}.Drain(ctx, key)
}

// Move is like [Lock], for a [store.Mover].
func Move(ctx context.Context, s store.Store, from, to string) error {
	return optional.Methods{Of: s}.Move(ctx, from, to)
}
