package hierarchy

import (
	"context"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/zarr/zarr/internal/format/meta"
)

// chunkLike matches the keys of chunks, from their array's folder, in the usual encodings.
var chunkLike = regexp.MustCompile(`^c?[0-9./]*$`)

// DeleteZarr is Delete, except that it removes only documents, our own records, and what lies in
// the folders of arrays. It returns the number of the other objects.
func (t *Tree) DeleteZarr(ctx context.Context, path string) (left int64, err error) {
	var mu sync.Mutex
	folders := map[string]bool{} // of arrays, and with false of nodes that are too damaged to tell
	err = t.eachFolder(ctx, path, func(folder string, _ []string) error {
		if n, err := t.OwnDocuments(ctx, folder, 0); err != nil || n != nil && n.Array {
			mu.Lock()
			defer mu.Unlock()
			folders[folder] = err == nil
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	var spared atomic.Int64
	spare := func(key string) bool {
		if meta.IsDocument(key) || strings.Contains("/"+meta.Relative(path, key), "/.gozarr-") {
			return false
		}
		for _, folder := range ancestors(key) {
			if array, found := folders[folder]; array || found && chunkLike.MatchString(meta.Relative(folder, key)) {
				return false
			}
		}
		spared.Add(1)
		return true
	}
	err = deletion{Tree: t, spare: spare}.delete(ctx, path)
	return spared.Load(), err
}

// IsRoot reports whether no folder above path, within the store, has a document.
func (t *Tree) IsRoot(ctx context.Context, path string) (bool, error) {
	for _, folder := range ancestors(path) {
		if n, err := t.OwnDocuments(ctx, folder, 0); n != nil || IsDamage(err) {
			return false, nil
		} else if err != nil {
			return false, err
		}
	}
	return true, nil
}
