package store

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
)

// Sub returns the part of s that lies below folder. It is s itself if folder is "".
func Sub(s Store, folder string) Store {
	if folder == "" {
		return s
	}
	return &sub{s, folder + "/"}
}

// sub joins keys without cleaning them, so that the store below refuses "..".
type sub struct {
	Store
	prefix string
}

func (s *sub) Get(ctx context.Context, key string, opts GetOptions) (*Object, error) {
	return s.Store.Get(ctx, s.prefix+key, opts)
}

func (s *sub) Put(ctx context.Context, key string, value Value, cond Condition) error {
	return s.Store.Put(ctx, s.prefix+key, value, cond)
}

func (s *sub) Delete(ctx context.Context, key string, cond Condition) error {
	return s.Store.Delete(ctx, s.prefix+key, cond)
}

func (s *sub) List(ctx context.Context, folder string, opts ListOptions) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for e, err := range s.Store.List(ctx, strings.TrimSuffix(s.prefix+folder, "/"), opts) {
			e.Key = strings.TrimPrefix(e.Key, s.prefix)
			if !yield(e, err) {
				return
			}
		}
	}
}

func (s *sub) Lock(ctx context.Context, key string) (func(), error) {
	if l, ok := s.Store.(Locker); ok {
		return l.Lock(ctx, s.prefix+key)
	}
	return nil, fmt.Errorf("lock %s: %w", s.prefix+key, errors.ErrUnsupported)
}
