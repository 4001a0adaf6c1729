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

// Locate follows a key through the wrappers and the references of a store. It asks only for a file
// that a reference has a check for.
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
	if target.check != nil {
		file, err := t.looks.Get(ctx, target.text, func() (*store.Object, int64, error) { return look(ctx, from) })
		if err == nil {
			err = target.check(file)
		}
		if err != nil {
			return Place{}, Required(err)
		}
	}
	p, err := Locate(ctx, from.store, from.key)
	if target.kind != whole {
		p = p.Part(target.offset, target.length)
	}
	return p, err
}

// look returns what a store says of a file, without its bytes, and the size of that.
func look(ctx context.Context, from source) (*store.Object, int64, error) {
	obj, err := from.store.Get(ctx, from.key, store.GetOptions{Range: store.Range{Length: 1}})
	if err != nil {
		return nil, 0, err
	}
	obj.Body.Close()
	return &store.Object{Size: obj.Size, ETag: obj.ETag, Modified: obj.Modified}, int64(len(from.address) + len(obj.ETag)), nil
}
