package storekit

import (
	"context"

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
