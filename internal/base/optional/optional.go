// Package optional calls the methods that a store may lack: those of store.Locker,
// store.Sharer and store.Mover. The package store uses it, so it imports only the
// standard library.
package optional

import (
	"context"
	"errors"
	"fmt"
)

// Methods passes each call on to a store. If the store lacks the method, the error
// matches [errors.ErrUnsupported]. A wrapper embeds Methods to keep what its store can do.
type Methods struct {
	Of     any    // the store
	Prefix string // goes before each key
}

// Lock implements store.Locker.
func (m Methods) Lock(ctx context.Context, key string) (unlock func(), err error) {
	if s, ok := m.Of.(locker); ok {
		return s.Lock(ctx, m.Prefix+key)
	}
	return nil, fmt.Errorf("lock %s: %w", m.Prefix+key, errors.ErrUnsupported)
}

// Share implements store.Sharer.
func (m Methods) Share(ctx context.Context, key string) (release func(), err error) {
	if s, ok := m.Of.(sharer); ok {
		return s.Share(ctx, m.Prefix+key)
	}
	return nil, errors.ErrUnsupported
}

// Drain implements store.Sharer.
func (m Methods) Drain(ctx context.Context, key string) error {
	if s, ok := m.Of.(sharer); ok {
		return s.Drain(ctx, m.Prefix+key)
	}
	return errors.ErrUnsupported
}

// Move implements store.Mover.
func (m Methods) Move(ctx context.Context, from, to string) error {
	if s, ok := m.Of.(mover); ok {
		return s.Move(ctx, m.Prefix+from, m.Prefix+to)
	}
	return errors.ErrUnsupported
}

type locker interface {
	Lock(context.Context, string) (func(), error)
}

type sharer interface {
	Share(context.Context, string) (func(), error)
	Drain(context.Context, string) error
}

type mover interface {
	Move(context.Context, string, string) error
}

// Wrapped returns the store and the prefix, so that one can find what a wrapper stands on.
func (m Methods) Wrapped() (store any, prefix string) { return m.Of, m.Prefix }
