package storekit

import (
	"context"
	"slices"
	"sync"
)

// Shares is a set of named, shared locks within one process. The zero value is ready for use.
type Shares struct {
	mu   sync.Mutex
	held map[string][]chan struct{} // one for each holder, closed on release
}

// Share implements store.Sharer.
func (s *Shares) Share(ctx context.Context, key string) (release func(), err error) {
	if err := Check(ctx, key); err != nil {
		return nil, Error("share", key, err)
	}
	released := make(chan struct{})
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held == nil {
		s.held = map[string][]chan struct{}{}
	}
	s.held[key] = append(s.held[key], released)
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.held[key] = slices.DeleteFunc(s.held[key], func(c chan struct{}) bool { return c == released })
		if len(s.held[key]) == 0 {
			delete(s.held, key)
		}
		close(released)
	}), nil
}

// Drain implements store.Sharer.
func (s *Shares) Drain(ctx context.Context, key string) error {
	if err := Check(ctx, key); err != nil {
		return Error("drain", key, err)
	}
	s.mu.Lock()
	holders := slices.Clone(s.held[key])
	s.mu.Unlock()
	for _, released := range holders {
		select {
		case <-released:
		case <-ctx.Done():
			return Error("drain", key, ctx.Err())
		}
	}
	return nil
}
