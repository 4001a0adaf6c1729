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
	"sync/atomic"
	"time"

	"github.com/zarr/zarr/store"
)

// ErrClash is matched when another writer holds, or has taken over, a claim.
var ErrClash = errors.New("another writer is changing the array's shape")

// A lease that is not renewed ends after leaseTime, which allows for clocks that differ.
const (
	leaseTime  = 2 * time.Minute
	renewEvery = 20 * time.Second
	trustFor   = 2 * renewEvery // after a renewal, so long is the lease surely ours
)

// A Claim is the sole right to something. Where the store has locks it is one, and
// rivals wait. Otherwise it is a lease, an object that holds its end and a random
// name, and rivals fail.
type Claim struct {
	unlock func()

	store store.Store // nil without a lease
	key   string
	name  string

	// TookOver says that the lease had been left by another, who may only be paused.
	TookOver bool

	renewing sync.Mutex
	renewed  atomic.Pointer[time.Time]
	permit   Permit
}

// IsLease reports whether the claim can be lost.
func (c *Claim) IsLease() bool { return c.store != nil }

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
			_ = c.put(alive, false) // the holder checks again before it commits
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
			return c.lost()
		case name != c.name && time.Now().Before(end):
			return fmt.Errorf("%w: try again when it is done; if it has died, its lease %s ends at %s", ErrClash, c.key, end.Format(time.RFC3339))
		}
		now := time.Now()
		if err := c.store.Put(ctx, c.key, strings.NewReader(now.Add(leaseTime).UTC().Format(time.RFC3339)+" "+c.name), cond); err != nil {
			return err
		}
		c.permit.Grant(now)
		if c.renewed.Store(&now); take {
			c.TookOver = !cond.Absent
		}
		return nil
	})
}

func (c *Claim) lost() error { return fmt.Errorf("%w: the lease %s was lost", ErrClash, c.key) }

func (c *Claim) recent() bool { return Since(*c.renewed.Load()) < trustFor }

// Keep is Check, but makes no request if one has just shown that the claim stands.
func (c *Claim) Keep(ctx context.Context) error {
	if !c.IsLease() {
		return nil
	}
	return c.permit.Keep(ctx, func() error { return c.ask(ctx) })
}

// Check asks the store whether the claim still stands.
func (c *Claim) Check(ctx context.Context) error {
	if !c.IsLease() {
		return nil
	}
	return c.permit.Renew(ctx, func() error { return c.ask(ctx) })
}

func (c *Claim) ask(ctx context.Context) error {
	if !c.recent() {
		return c.put(ctx, false)
	}
	name, _, _, err := c.read(ctx)
	if err == nil && name != c.name {
		err = c.lost()
	}
	return err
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
		if !c.recent() { // it could be a rival's by the time it is deleted
			if err := c.put(ctx, false); err != nil {
				return err
			}
		}
		cond = store.Condition{}
	}
	return c.store.Delete(ctx, c.key, cond)
}
