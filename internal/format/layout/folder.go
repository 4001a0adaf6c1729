package layout

import "github.com/zarr/zarr/store"

// Folder returns the array's folder as it is stored: without storage transformers, and with the keys that [Layout.StoredKey] gives.
func (l *Layout) Folder() store.Store { return store.Sub(l.env.Store, l.path) }
