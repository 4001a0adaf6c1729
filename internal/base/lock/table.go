// Package lock settles races between writers: by trying again, by a table of locks
// within one process, or by a lease in a store.
package lock

import (
	"context"
	"slices"
	"sync"
)

// A Table holds the named locks of one process. The zero value is ready. A key's
// exclusive lock and its shared lock have nothing to do with each other.
type Table struct {
	mu   sync.Mutex
	held map[name][]chan struct{} // one for each holder, closed on release
}

type name struct {
	key    string
	shared bool
}

// Lock waits until nobody holds the key's exclusive lock, and takes it.
func (t *Table) Lock(ctx context.Context, key string) (unlock func(), err error) {
	for {
		unlock, holders := t.take(name{key, false})
		if unlock != nil {
			return unlock, nil
		}
		if err := await(ctx, holders); err != nil {
			return nil, err
		}
	}
}

// Share takes the key's shared lock, which any number can hold.
func (t *Table) Share(key string) (release func()) {
	release, _ = t.take(name{key, true})
	return release
}

// Drain waits for those who hold the key's shared lock now.
func (t *Table) Drain(ctx context.Context, key string) error {
	t.mu.Lock()
	holders := slices.Clone(t.held[name{key, true}])
	t.mu.Unlock()
	return await(ctx, holders)
}

// take returns the function that releases the lock, or else its holders.
func (t *Table) take(n name) (release func(), holders []chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !n.shared && t.held[n] != nil {
		return nil, slices.Clone(t.held[n])
	}
	if t.held == nil {
		t.held = map[name][]chan struct{}{}
	}
	released := make(chan struct{})
	t.held[n] = append(t.held[n], released)
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		i := slices.Index(t.held[n], released)
		if i < 0 {
			return // it has been called before
		}
		t.held[n] = slices.Delete(t.held[n], i, i+1)
		if len(t.held[n]) == 0 {
			delete(t.held, n)
		}
		close(released)
	}, nil
}

func await(ctx context.Context, holders []chan struct{}) error {
	for _, released := range holders {
		select {
		case <-released:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}
