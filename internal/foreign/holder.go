package foreign

import "github.com/zarr/zarr/store"

// Holder returns the store and the key of the file that s presents, or presents a folder of. It returns nil for any other store.
func Holder(s store.Store) (holder store.Store, key string) {
	if p, _ := presenter(s); p != nil {
		return p.file.holder, p.file.key
	}
	return nil, ""
}
