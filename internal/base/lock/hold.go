package lock

import (
	"context"
	"errors"

	"github.com/zarr/zarr/internal/base/optional"
	"github.com/zarr/zarr/store"
)

// Hold takes the store's lock called key, and reports whether it could. A file system can
// have locks on some machines only, and on the others Hold just waits for the present holder.
func Hold(ctx context.Context, s store.Store, key string) (unlock func(), held bool, err error) {
	switch unlock, err := (optional.Methods{Of: s}).Lock(ctx, key); {
	case err == nil && s.Capabilities().Lock:
		return unlock, true, nil
	case err == nil:
		unlock()
	case !errors.Is(err, errors.ErrUnsupported):
		return nil, false, err
	}
	return func() {}, false, nil
}

// Pass waits for whoever holds the store's lock called key now.
//
// That is how one without locks shuts out those who have them. It stores a sign of its work
// and then passes the lock, while they take the lock and then look for the sign.
func Pass(ctx context.Context, s store.Store, key string) error {
	unlock, _, err := Hold(ctx, s, key)
	if err == nil {
		unlock()
	}
	return err
}
