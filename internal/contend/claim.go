package contend

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"
	"time"

	"github.com/zarr/zarr/store"
)

// ErrClash is matched when another writer holds, or has taken over, a claim.
var ErrClash = errors.New("another writer is changing the array's shape")

// A lease that is not renewed ends after leaseTime, which allows for clocks that differ.
const (
	leaseTime  = 2 * time.Minute
	renewEvery = 20 * time.Second
)

// A Claim is the sole right to something. Where the store has locks it is one, and
// rivals wait. Otherwise it is a lease, an object that holds its end and a random
// name, and rivals fail.
type Claim struct {
	unlock func()

	store store.Store // nil without a lease
	key   string
	name  string

	renewing sync.Mutex
}

// Take claims key. In a store without conditions nothing can be claimed, and it does nothing.
func Take(ctx context.Context, s store.Store, key string) (*Claim, error) {
	caps := s.Capabilities()
	if locker, ok := s.(store.Locker); ok && caps.Lock {
		unlock, err := locker.Lock(ctx, key)
		return &Claim{unlock: unlock}, err
	} else if !caps.ConditionalPut {
		return &Claim{unlock: func() {}}, nil
	}
	c := &Claim{store: s, key: key, name: rand.Text()}
	if err := c.put(ctx, true); err != nil {
		return nil, err
	}
	alive, stop := context.WithCancel(context.WithoutCancel(ctx))
	var renewer sync.WaitGroup
	renewer.Go(func() {
		for Sleep(alive, renewEvery) == nil {
			_ = c.Check(alive) // the holder checks again before it commits
		}
	})
	c.unlock = func() {
		stop()
		renewer.Wait()
	}
	return c, nil
}

// read returns the lease's holder and end, and the condition that it still stands.
func (c *Claim) read(ctx context.Context) (name string, end time.Time, cond store.Condition, err error) {
	got, err := c.store.Get(ctx, c.key, store.GetOptions{})
	if errors.Is(err, fs.ErrNotExist) {
		return "", end, store.Condition{Absent: true}, nil
	} else if err != nil {
		return "", end, cond, err
	}
	defer got.Body.Close()
	text, err := io.ReadAll(io.LimitReader(got.Body, 256))
	until, name, _ := strings.Cut(string(text), " ")
	end, _ = time.Parse(time.RFC3339, until) // one that cannot be read has ended
	return name, end, store.Condition{Version: got.Version}, err
}

// put takes or renews the lease.
func (c *Claim) put(ctx context.Context, take bool) error {
	c.renewing.Lock()
	defer c.renewing.Unlock()
	return Retry(ctx, func() error {
		name, end, cond, err := c.read(ctx)
		switch {
		case err != nil:
			return err
		case name != c.name && !take:
			return fmt.Errorf("%w: the lease %s was lost", ErrClash, c.key)
		case name != c.name && time.Now().Before(end):
			return fmt.Errorf("%w: try again when it is done; if it has died, its lease %s ends at %s", ErrClash, c.key, end.Format(time.RFC3339))
		}
		return c.store.Put(ctx, c.key, strings.NewReader(time.Now().Add(leaseTime).UTC().Format(time.RFC3339)+" "+c.name), cond)
	})
}

// Check fails if the claim has been lost, and otherwise extends it.
func (c *Claim) Check(ctx context.Context) error {
	if c.store == nil {
		return nil
	}
	return c.put(ctx, false)
}

// Release gives the claim up, even if ctx has ended.
func (c *Claim) Release(ctx context.Context) error {
	if c.unlock(); c.store == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	name, _, cond, err := c.read(ctx)
	if err != nil || name != c.name {
		return err
	}
	if !c.store.Capabilities().ConditionalDelete {
		cond = store.Condition{}
	}
	return c.store.Delete(ctx, c.key, cond)
}
