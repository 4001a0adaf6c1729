package filestore

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/store"
)

// Parents implements [store.Nested]. A store that is [Confined] has none, and
// neither has the root of a file system.
func (s *Store) Parents() []store.Parent {
	if s.confined() {
		return nil
	}
	paths := []string{s.root}
	if info, err := os.Lstat(s.root); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		paths = append(paths, address.Real(s.root))
	}
	var parents []store.Parent
	for _, path := range paths {
		if folder := filepath.Dir(path); folder != path {
			above := newStore(folder)
			above.noSync = s.noSync
			parents = append(parents, store.Parent{Store: above, Name: filepath.Base(path)})
		}
	}
	return parents
}
