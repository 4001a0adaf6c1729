package storekit

import (
	"context"
	"io/fs"
	"iter"
	"os"
	"strings"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/store"
)

// Reserved starts the names of a file store's temporary and lock files, which are never keys.
const Reserved = ".gozarr~"

// LocalPath returns the path of a store's folder, if the store is one of files.
func LocalPath(s store.Store, folder string) (string, bool) {
	return address.Path(address.Join(s.Capabilities().Address, folder))
}

// Leftovers yields the paths of such files below a folder, if the store is one of files. It follows
// no link below the folder, and passes over what it cannot read.
func Leftovers(ctx context.Context, s store.Store, folder string) iter.Seq[string] {
	return func(yield func(string) bool) {
		root, ok := LocalPath(s, folder)
		if !ok {
			return
		}
		_ = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, _ error) error {
			if entry != nil && strings.HasPrefix(entry.Name(), Reserved) && !yield(Prefix(folder)+path) {
				return fs.SkipAll
			}
			return ctx.Err()
		})
	}
}
