package storekit

import (
	"context"

	"github.com/zarr/zarr/internal/base/lock"
)

// Locks does the work of a store.Locker and a store.Sharer that only one process uses.
// The zero value is ready.
type Locks struct{ table lock.Table }

// Lock implements store.Locker.
func (l *Locks) Lock(ctx context.Context, key string) (unlock func(), err error) {
	if err = Check(ctx, key); err == nil {
		unlock, err = l.table.Lock(ctx, key)
	}
	return unlock, Error("lock", key, err)
}

// Share implements store.Sharer.
func (l *Locks) Share(ctx context.Context, key string) (release func(), err error) {
	if err := Check(ctx, key); err != nil {
		return nil, Error("share", key, err)
	}
	return l.table.Share(key), nil
}

// Drain implements store.Sharer.
func (l *Locks) Drain(ctx context.Context, key string) error {
	err := Check(ctx, key)
	if err == nil {
		err = l.table.Drain(ctx, key)
	}
	return Error("drain", key, err)
}
