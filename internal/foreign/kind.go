package foreign

import "github.com/zarr/zarr/store"

// A Kind is a format of files. The zero value is Zarr.
type Kind struct {
	Name string // for people, such as "a .npy file"
	// ValuesOnly says that the format has no chunks, attributes or version of its own. What
	// the documents say of those is nobody's choice, so no job keeps, compares or limits it.
	ValuesOnly bool
}

// KindOf returns the format of the file that a store presents, or presents a folder of.
func KindOf(s store.Store) Kind {
	if p, _ := presenter(s); p != nil {
		return p.kind
	}
	return Kind{}
}

// presenter returns the store from Present that s stands on, or nil, and what goes before the keys of s there.
func presenter(s any) (_ *presented, prefix string) {
	for {
		switch found := s.(type) {
		case *presented:
			return found, prefix
		case interface{ Wrapped() (any, string) }:
			inner, before := found.Wrapped()
			s, prefix = inner, before+prefix
		default:
			return nil, ""
		}
	}
}
