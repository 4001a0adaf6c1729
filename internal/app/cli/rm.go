package cli

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/location"
)

func (a *app) rmCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "rm LOC",
		Short: "Delete an array, or a group with all below it",
		Long: `Deletes a node for good, and keeps the consolidated metadata above it current. An array
also leaves the "coordinates" attributes that name it, and a level, label image, well or field
the list of its image or plate.

It deletes only Zarr: documents, and the folders of arrays. Other files in a group stay.
A member that is a symbolic link is removed, and what it leads to is kept.`,
		Example: `  gozarr rm era5.zarr/sst
  gozarr rm era5.zarr --force`,
		Args: arguments("LOC"),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			t, err := a.place(ctx, args[0], location.FindRoot()) // the node may be too damaged to open
			if err != nil {
				return err
			}
			defer t.Close()
			tree := t.env.Tree
			if err := tree.CheckWritable(); err != nil {
				return t.blame(err)
			}
			root, err := tree.IsRoot(ctx, t.Path)
			if err != nil {
				return t.blame(err)
			}
			// Other commands take a document for its node, but here that would delete more than is named.
			named := namedPath(t.String())
			if meta.IsDocument(filepath.ToSlash(named)) {
				return t.blame(errors.New("it is a document: to delete its node, name the folder"))
			}
			// The store would delete what such a link leads to.
			folder, local := storekit.LocalPath(t.Store, t.Path)
			if isLink(named) && (t.Path == "" || !isLink(folder)) {
				return t.blame(errors.New("it is a symbolic link from outside the hierarchy: name what it leads to, or remove the link itself"))
			}
			if root && !force {
				if docs, err := tree.OwnDocuments(ctx, t.Path, 0); docs == nil && err == nil {
					return t.blame(hierarchy.NotFound(t.Path))
				}
				return t.blame(errors.New("it is the root of a hierarchy: --force deletes all of it"))
			}
			defer a.progress("deleting", noCount).done()
			if err := zarr.Remove(ctx, t.Store, t.Path, t.options...); err != nil {
				return t.blame(err)
			}
			if local && t.Path == "" {
				_ = os.Remove(folder) // a store keeps its own folder; this takes it if it is empty
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "delete the root of a hierarchy too")
	return cmd
}

// namedPath returns a location as a clean path, which for a file URL is that of the file.
func namedPath(loc string) string {
	if u, err := url.Parse(loc); err == nil && u.Scheme == "file" {
		loc, _ = address.Path("file://" + u.Path)
	}
	return filepath.Clean(loc)
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}
