package transfer

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/zarr/zarr/internal/base/access"
	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/stores/storekit"
)

// An overwrite makes new files and deletes the old ones, so no store sees it replace any.
// This file gives it the care that a store of files takes of those that it does replace.

// checkNoneReadOnly fails if the node that is to be replaced has a read-only file. It follows no link.
func (p *Plan) checkNoneReadOnly(ctx context.Context) error {
	root, local := storekit.LocalPath(p.env.Tree.Store, p.path)
	if !local {
		return nil
	}
	return fs.WalkDir(os.DirFS(root), ".", func(key string, entry fs.DirEntry, _ error) error {
		if entry == nil || !entry.Type().IsRegular() || hierarchy.IsCopyRecord(key) {
			return ctx.Err() // what cannot be read is for the deletion to report
		}
		if info, err := entry.Info(); err == nil && access.ReadOnly(info) {
			return fmt.Errorf("%s: %w", meta.Join(p.path, key), access.ErrReadOnly)
		}
		return ctx.Err()
	})
}

// inheritAccess gives the files of a complete copy the group and permissions of the old node's
// document, and its folders those of the old node's folder.
func (p *Plan) inheritAccess(ctx context.Context, book *journal) error {
	root, local := storekit.LocalPath(p.env.Tree.Store, p.path)
	if !local {
		return nil
	}
	old, _ := p.env.Tree.OwnDocuments(ctx, p.path, 0)
	staging, _ := storekit.LocalPath(p.env.Tree.Store, p.rootOf(book))
	if _, err := os.Stat(staging); old == nil || err != nil {
		return nil //nolint:nilerr // there is nothing to pass on, or the store is no folder after all
	}
	// The journal was made as the copy's files were.
	document := filepath.Join(root, old.Name())
	if access.Alike(staging, root) && access.Alike(filepath.Join(root, hierarchy.Journal), document) {
		return nil
	}
	return filepath.WalkDir(staging, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir():
			err = access.InheritAt(path, root)
		case entry.Type().IsRegular():
			err = access.InheritAt(path, document)
		}
		if address.Absent(err) { // another process is putting it in place
			return ctx.Err()
		}
		return cmp.Or(err, ctx.Err())
	})
}
