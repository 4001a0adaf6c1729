package lock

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
	"github.com/zarr/zarr/zarrerr"
)

// A lease that is not renewed ends after leaseTime, which allows for clocks that differ.
const (
	leaseTime  = 2 * time.Minute
	renewEvery = 20 * time.Second
)

// A Lease is the sole right to something. Where the store has locks it is one, which
// cannot be lost, and rivals wait. Otherwise it is an object that holds its end and a
// random name, and rivals fail.
type Lease struct {
	unlock func()

	store store.Store // nil for a lock
	key   string
	name  string
	every time.Duration // between renewals

	// TookOver says that the lease had been left by another, who may only be paused.
	TookOver bool

	renewing sync.Mutex
	renewed  atomic.Pointer[time.Time]
	permit   Permit
}

// CanBeLost reports whether the lease can be lost.
func (l *Lease) CanBeLost() bool { return l.store != nil }

// Take takes the lease at key. A store without conditions can have none, and then it does nothing.
func Take(ctx context.Context, s store.Store, key string) (*Lease, error) {
	return take(ctx, s, key, &Lease{name: rand.Text(), every: renewEvery}, func(l *Lease) error { return l.put(ctx, holder.ended) })
}

// take uses l and acquire only where the lease is an object: in a store without locks, and in
// one where a machine that lacks them has put it.
func take(ctx context.Context, s store.Store, key string, l *Lease, acquire func(*Lease) error) (*Lease, error) {
	l.store, l.key = s, key
	unlock, locked, err := Hold(ctx, s, key)
	if err != nil {
		return nil, err
	} else if locked {
		_, found, err := l.read(ctx)
		if err == nil && (found.Absent || !s.Capabilities().ConditionalPut) {
			return &Lease{unlock: unlock, key: key}, nil
		}
		if unlock(); err != nil {
			return nil, err
		}
	}
	if conditional, err := HasConditions(ctx, s, key); !conditional {
		return &Lease{unlock: func() {}}, err
	}
	if err := acquire(l); err != nil {
		return nil, err
	}
	alive, stop := context.WithCancel(context.WithoutCancel(ctx))
	var renewer sync.WaitGroup
	renewer.Go(func() {
		for Sleep(alive, l.every) == nil {
			_ = l.put(alive, nil) // the holder checks again before it commits
		}
	})
	l.unlock = func() {
		stop()
		renewer.Wait()
	}
	if err := Pass(ctx, s, key); err != nil {
		return nil, errors.Join(err, l.Release(ctx))
	}
	return l, nil
}

// A holder is what the object of a lease says. It is zero if there is none.
type holder struct {
	name string
	end  time.Time
}

func (h holder) ended() bool { return !time.Now().Before(h.end) }

// read returns the lease's holder, and the condition that it still stands.
func (l *Lease) read(ctx context.Context) (h holder, cond store.Condition, err error) {
	got, err := l.store.Get(ctx, l.key, store.GetOptions{})
	if errors.Is(err, fs.ErrNotExist) {
		return h, store.Condition{Absent: true}, nil
	} else if err != nil {
		return h, cond, err
	}
	defer got.Body.Close()
	text, err := io.ReadAll(io.LimitReader(got.Body, 256))
	until, name, _ := strings.Cut(string(text), " ")
	end, _ := time.Parse(time.RFC3339, until) // one that cannot be read has ended
	return holder{name, end}, store.Condition{Version: got.Version}, err
}

// put takes the lease from a holder who yields it, or with nil renews it.
func (l *Lease) put(ctx context.Context, yields func(holder) bool) error {
	l.renewing.Lock()
	defer l.renewing.Unlock()
	return Retry(ctx, func() error {
		h, cond, err := l.read(ctx)
		switch {
		case err != nil:
			return err
		case h.name != l.name && yields == nil:
			return l.lost()
		case h.name != l.name && !yields(h):
			return fmt.Errorf("%w: try again when it is done; if it has died, its lease %s ends at %s", zarrerr.ErrClash, l.key, h.end.Format(time.RFC3339))
		}
		now := time.Now()
		if err := l.store.Put(ctx, l.key, strings.NewReader(now.Add(leaseTime).UTC().Format(time.RFC3339)+" "+l.name), cond); err != nil {
			return err
		}
		l.permit.Grant(now)
		l.renewed.Store(&now)
		if yields != nil {
			l.TookOver = !cond.Absent
		}
		return nil
	})
}

func (l *Lease) lost() error { return fmt.Errorf("%w: the lease %s was lost", zarrerr.ErrClash, l.key) }

// recent reports whether the lease was renewed so lately that no rival can take it for ended.
func (l *Lease) recent() bool { return Since(*l.renewed.Load()) < 2*l.every }

// Keep is Check, but in a bucket makes no request if one has just shown that the lease stands.
func (l *Lease) Keep(ctx context.Context) error {
	if !l.CanBeLost() || l.store.Capabilities().Local {
		return l.Check(ctx)
	}
	return l.permit.Keep(ctx, func() error { return l.ask(ctx) })
}

// Check asks the store whether the lease still stands.
func (l *Lease) Check(ctx context.Context) error {
	if !l.CanBeLost() {
		return nil
	}
	return l.permit.Renew(ctx, func() error { return l.ask(ctx) })
}

func (l *Lease) ask(ctx context.Context) error {
	if !l.recent() {
		return l.put(ctx, nil)
	}
	h, _, err := l.read(ctx)
	if err == nil && h.name != l.name {
		err = l.lost()
	}
	return err
}

// Release gives the lease up, even if ctx has ended.
func (l *Lease) Release(ctx context.Context) error {
	l.unlock()
	if l.store == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	h, cond, err := l.read(ctx)
	if err != nil || h.name != l.name {
		return err
	}
	if !l.store.Capabilities().ConditionalDelete {
		if !l.recent() { // it could be a rival's by the time it is deleted
			if err := l.put(ctx, nil); err != nil {
				return err
			}
		}
		cond = store.Condition{}
	}
	return l.store.Delete(ctx, l.key, cond)
}
