package store

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"path"
	"strings"
)

// Sub returns the part of s that lies below folder. It is s itself if folder is "".
func Sub(s Store, folder string) Store {
	if folder == "" {
		return s
	}
	below := &sub{Store: s, prefix: folder + "/"}
	if address := s.Capabilities().Address; address != "" {
		below.address = address + "/" + folder
	}
	return below
}

// sub joins keys without cleaning them, so that the store below refuses "..".
type sub struct {
	Store
	prefix, address string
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

func (s *sub) Capabilities() Capabilities {
	caps := s.Store.Capabilities()
	caps.Address = s.address
	return caps
}

func (s *sub) Share(ctx context.Context, key string) (func(), error) {
	if sharer, ok := s.Store.(Sharer); ok {
		return sharer.Share(ctx, s.prefix+key)
	}
	return nil, errors.ErrUnsupported
}

func (s *sub) Drain(ctx context.Context, key string) error {
	if sharer, ok := s.Store.(Sharer); ok {
		return sharer.Drain(ctx, s.prefix+key)
	}
	return errors.ErrUnsupported
}

func (s *sub) Move(ctx context.Context, from, to string) error {
	if mover, ok := s.Store.(Mover); ok {
		return mover.Move(ctx, s.prefix+from, s.prefix+to)
	}
	return errors.ErrUnsupported
}

func (s *sub) Parents() []Parent {
	folder, name := path.Split(strings.TrimSuffix(s.prefix, "/"))
	return []Parent{{Sub(s.Store, strings.TrimSuffix(folder, "/")), name}}
}
