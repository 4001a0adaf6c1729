package lock

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/zarrerr"
)

// The holder of an awaited lease shows that it is alive by renewing it often, so that a rival
// needs only its own clock, and little time, to tell that it has died.
const (
	pulse    = 1500 * time.Millisecond // GCS takes one change of an object in a second
	patience = 5 * time.Second
	poll     = 500 * time.Millisecond
)

// Await is Take, except that it waits for a holder who is at work, and takes over within seconds
// from one who is not. All who take the lease at key have to do so by Await.
func Await(ctx context.Context, s store.Store, key string) (*Lease, error) {
	var last holder
	var since time.Time
	silent := func(h holder) bool {
		if h.name != last.name || !h.end.Equal(last.end) {
			last, since = h, time.Now()
		}
		return h.ended() || time.Since(since) >= patience
	}
	return take(ctx, s, key, &Lease{name: rand.Text(), every: pulse}, func(l *Lease) error {
		for {
			if err := l.put(ctx, silent); !errors.Is(err, zarrerr.ErrClash) {
				return err
			}
			if err := Sleep(ctx, poll); err != nil {
				return err
			}
		}
	})
}

// Also takes another lease for the time in which l is held. To others it is one from Take, but
// the next holder of l takes it over at once.
func (l *Lease) Also(ctx context.Context, s store.Store, key string) (*Lease, error) {
	// The way from l to key is the same whichever folder is the store's root.
	folder := l.key[:strings.LastIndex(l.key, "/")+1]
	mark := fmt.Sprintf(" under %.8x", sha256.Sum256([]byte(strings.TrimPrefix(key, folder))))
	return take(ctx, s, key, &Lease{name: rand.Text() + mark, every: renewEvery}, func(also *Lease) error {
		// The check keeps an earlier holder of l, who was only paused, from taking it back.
		return also.put(ctx, func(h holder) bool { return h.ended() || strings.HasSuffix(h.name, mark) && l.Check(ctx) == nil })
	})
}
