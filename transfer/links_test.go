package transfer_test

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

func TestRemovingANodeKeepsWhatItsLinksLeadTo(t *testing.T) {
	spec := zarr.ArraySpec{Shape: []int64{4}, ChunkShape: []int64{2}}
	src := memstore.New()
	counting(t, src, "", spec)
	for name, remove := range map[string]func(store.Store) error{
		"delete the group": func(s store.Store) error { return zarr.Delete(t.Context(), s, "g") },
		"delete the link":  func(s store.Store) error { return zarr.Delete(t.Context(), s, "g/h/linked") },
		"overwrite": func(s store.Store) error {
			return transfer.Copy(t.Context(), node(t, src, ""), s, "g", transfer.Options{Overwrite: true})
		},
	} {
		t.Run(name, func(t *testing.T) {
			here, there := t.TempDir(), t.TempDir()
			s, other := must(filestore.Open(here, filestore.NoSync())), must(filestore.Open(there, filestore.NoSync()))
			counting(t, s, "g/h/own", spec)
			counting(t, other, "", spec)
			link := filepath.Join(here, "g", "h", "linked")
			if err := os.Symlink(there, link); err != nil {
				t.Skip(err)
			}
			before := contents(t, other)
			check(t, remove(s))
			if after := contents(t, other); !maps.Equal(after, before) {
				t.Errorf("the link's target now holds only %q", keys(t, other))
			}
			if _, err := os.Lstat(link); err == nil {
				t.Error("the link is still there")
			}
		})
	}
}
