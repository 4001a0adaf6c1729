package location

import (
	"context"

	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// bounded is the store at a root that was named or found. It passes on all but
// [store.Nested], so that no change climbs past that root.
type bounded struct{ store.Store }

func (b bounded) Lock(ctx context.Context, key string) (func(), error) {
	return storekit.Lock(ctx, b.Store, key)
}

func (b bounded) Share(ctx context.Context, key string) (func(), error) {
	return storekit.Share(ctx, b.Store, key)
}

func (b bounded) Drain(ctx context.Context, key string) error {
	return storekit.Drain(ctx, b.Store, key)
}

func (b bounded) Move(ctx context.Context, from, to string) error {
	return storekit.Move(ctx, b.Store, from, to)
}
