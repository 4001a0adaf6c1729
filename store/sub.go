package store

import (
	"context"
	"iter"
	"path"
	"strings"

	"github.com/zarr/zarr/internal/base/optional"
)

// Sub returns the part of s that lies below folder. It is s itself if folder is "".
func Sub(s Store, folder string) Store {
	if folder == "" {
		return s
	}
	below := &sub{Store: s, Methods: optional.Methods{Of: s, Prefix: folder + "/"}}
	if address := s.Capabilities().Address; address != "" {
		below.address = address + "/" + folder
	}
	return below
}

// sub joins keys without cleaning them, so that the store below refuses "..".
type sub struct {
	Store
	optional.Methods
	address string
}

func (s *sub) Get(ctx context.Context, key string, opts GetOptions) (*Object, error) {
	return s.Store.Get(ctx, s.Prefix+key, opts)
}

func (s *sub) Put(ctx context.Context, key string, value Value, cond Condition) error {
	return s.Store.Put(ctx, s.Prefix+key, value, cond)
}

func (s *sub) Delete(ctx context.Context, key string, cond Condition) error {
	return s.Store.Delete(ctx, s.Prefix+key, cond)
}

func (s *sub) List(ctx context.Context, folder string, opts ListOptions) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for e, err := range s.Store.List(ctx, strings.TrimSuffix(s.Prefix+folder, "/"), opts) {
			e.Key = strings.TrimPrefix(e.Key, s.Prefix)
			if !yield(e, err) {
				return
			}
		}
	}
}

func (s *sub) Capabilities() Capabilities {
	caps := s.Store.Capabilities()
	caps.Address = s.address
	return caps
}

func (s *sub) Parents() []Parent {
	folder, name := path.Split(strings.TrimSuffix(s.Prefix, "/"))
	return []Parent{{Sub(s.Store, strings.TrimSuffix(folder, "/")), name}}
}
