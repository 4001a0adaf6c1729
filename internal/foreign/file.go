package foreign

import (
	"context"
	"iter"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// A Kind is a format of files. The zero value is Zarr.
type Kind struct {
	Name string // for people, such as "a .npy file"
	// ValuesOnly says that the format has no chunks, attributes or version of its own. What
	// the documents say of those is nobody's choice, so no job keeps, compares or limits it.
	ValuesOnly bool
}

// KindOf returns the format of the file that a store presents.
func KindOf(s store.Store) Kind {
	f, _ := s.(file)
	return f.kind
}

// Present returns the store of the file at key in s. Its targets are documents, and parts of the file.
func Present(kind Kind, s store.Store, key string, targets map[string]reference.Target) store.Store {
	resolve := func(context.Context, string) (store.Store, string, error) { return s, key, nil }
	return file{reference.NewTable(targets, resolve, s), kind, address.Join(s.Capabilities().Address, key)}
}

type file struct {
	store.Store
	kind    Kind
	address string
}

func (f file) Capabilities() store.Capabilities {
	caps := f.Store.Capabilities()
	caps.Address = f.address
	return caps
}

// List asks each object for its version, so that a copy notices a file that changes.
func (f file) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		for e, err := range f.Store.List(ctx, folder, opts) {
			if err == nil && !e.Folder {
				var got store.Entry
				got, err = storekit.Stat(ctx, f, e.Key)
				e.Version = got.Version
			}
			if !yield(e, err) || err != nil {
				return
			}
		}
	}
}
