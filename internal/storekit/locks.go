package storekit

import (
	"context"
	"sync"
)

// Locks is a set of named locks within one process. The zero value is ready for use.
type Locks struct {
	mu   sync.Mutex
	held map[string]chan struct{} // closed on release
}

// Lock implements store.Locker.
func (l *Locks) Lock(ctx context.Context, key string) (unlock func(), err error) {
	if err := Check(ctx, key); err != nil {
		return nil, Error("lock", key, err)
	}
	for {
		released, mine := l.try(key)
		if mine {
			return sync.OnceFunc(func() {
				l.mu.Lock()
				defer l.mu.Unlock()
				delete(l.held, key)
				close(released)
			}), nil
		}
		select {
		case <-released:
		case <-ctx.Done():
			return nil, Error("lock", key, ctx.Err())
		}
	}
}

func (l *Locks) try(key string) (released chan struct{}, mine bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if released, taken := l.held[key]; taken {
		return released, false
	}
	if l.held == nil {
		l.held = map[string]chan struct{}{}
	}
	l.held[key] = make(chan struct{})
	return l.held[key], true
}
