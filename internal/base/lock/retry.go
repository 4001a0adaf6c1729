package lock

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/zarr/zarr/store"
)

// Every lost race is another writer's win, so the limit is met only by a store
// whose conditions never hold.
const (
	maxAttempts = 1000
	maxPause    = 500 * time.Millisecond
)

// Retry calls attempt until it fails with something other than store.ErrChanged.
func Retry(ctx context.Context, attempt func() error) error {
	for n := 1; ; n++ {
		start := time.Now()
		err := attempt()
		if !errors.Is(err, store.ErrChanged) {
			return err
		}
		if n == maxAttempts {
			return fmt.Errorf("gave up after %d attempts: %w", n, err)
		}
		// The length of an attempt is the scale on which writers collide.
		pause := min((time.Since(start)+100*time.Microsecond)<<min(n, 4), maxPause)
		if err := Sleep(ctx, rand.N(pause)); err != nil {
			return err
		}
	}
}

// Sleep waits for d, or until ctx ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
