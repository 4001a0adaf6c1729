package foreign

import (
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/store"
)

// A Kind is a format of files. The zero value is Zarr.
type Kind struct {
	Name string // for people, such as "a .npy file"
	// ValuesOnly says that the format has no chunks, attributes or version of its own. What
	// the documents say of those is nobody's choice, so no job keeps, compares or limits it.
	ValuesOnly bool
	// Set names, within their folder, the files that all present the same root. It is "" for a file that stands alone.
	Set string
}

// KindOf returns the format of the file that a store presents, or presents a folder of.
func KindOf(s store.Store) Kind {
	if p, _ := presenter(s); p != nil {
		return p.kind
	}
	return Kind{}
}

// Identity returns what is equal for a node in each of a set of files, or "" if s presents no such file.
func Identity(s store.Store, path string) string {
	p, prefix := presenter(s)
	if p == nil || p.kind.Set == "" {
		return ""
	}
	folder, _ := meta.Split(p.file.address())
	return meta.Join(folder, p.kind.Set) + "/" + prefix + path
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
