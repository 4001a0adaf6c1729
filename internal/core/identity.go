package core

import (
	"reflect"
	"unique"

	"github.com/zarr/zarr/store"
)

// findIdentity returns what tells an array's entries in a cache from those of others at the same
// address. Handles share entries if they have one store, one registry and equal documents. An
// equal address will not do for the store, since it leaves out the credentials and a URL's query.
func (s *state) findIdentity() any {
	from := s.env.Tree.Store
	// What a storage transformer may reach depends on the resolver, which cannot be compared.
	if len(s.entry.Doc.Get("storage_transformers").List()) > 0 || !reflect.ValueOf(from).Comparable() {
		return s
	}
	type identity struct {
		store              store.Store
		registry           any
		document, dataType string
	}
	return unique.Make(identity{from, s.env.Options.Registry, string(s.entry.Doc.Value().Compact()), s.layout().Type.String()})
}
