package reference

import (
	"context"

	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// A Place is where an object's bytes lie: from Offset on, in the object at Key of a store that
// holds its own bytes. Store is nil for bytes that lie in a document of references.
type Place struct {
	Store store.Store
	Key   string

	Whole          bool // it is all of that object, and Length is not known
	Offset, Length int64
}

// Part returns the place of some of the bytes.
func (p Place) Part(offset, length int64) Place {
	return Place{Store: p.Store, Key: p.Key, Offset: p.Offset + offset, Length: length}
}

// Locate follows a key through the wrappers and the references of a store. It asks for no object.
func Locate(ctx context.Context, s store.Store, key string) (Place, error) {
	switch found := s.(type) {
	case locator:
		p, err := found.locate(ctx, key)
		return p, storekit.Error("get", key, err)
	case interface{ Wrapped() (any, string) }:
		inner, prefix := found.Wrapped()
		if inner, ok := inner.(store.Store); ok {
			return Locate(ctx, inner, prefix+key)
		}
	}
	return Place{Store: s, Key: key, Whole: true}, nil
}

// A locator is a Table, or a store that embeds one.
type locator interface {
	locate(ctx context.Context, key string) (Place, error)
}

func (t *Table) locate(ctx context.Context, key string) (Place, error) {
	target, err := t.index.Find(ctx, key)
	if err != nil {
		return Place{}, err
	} else if target.kind == inline {
		return Place{Length: target.length}, nil
	}
	from, err := t.source(ctx, target)
	if err != nil {
		return Place{}, Required(err)
	}
	p, err := Locate(ctx, from.store, from.key)
	if target.kind != whole {
		p = p.Part(target.offset, target.length)
	}
	return p, err
}
