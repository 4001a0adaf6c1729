package transfer_test

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/hookstore"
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
			before := testkit.Contents(t, other)
			check(t, remove(s))
			if after := testkit.Contents(t, other); !maps.Equal(after, before) {
				t.Errorf("the link's target now holds only %q", keys(t, other))
			}
			if _, err := os.Lstat(link); err == nil {
				t.Error("the link is still there")
			}
		})
	}
}

func TestRemovingAGroupBehindALinkWaitsForItsWriters(t *testing.T) {
	remove := func(ctx context.Context, s store.Store, path string) error { return zarr.Delete(ctx, s, path) }
	replace := func(ctx context.Context, s store.Store, path string) error {
		return transfer.Copy(ctx, node(t, small(t, 3, 3), ""), s, path, overwrite)
	}
	for name, c := range map[string]struct {
		change func(context.Context, store.Store, string) error
		path   string
	}{
		"delete below the link":    {remove, "disk/g"},
		"overwrite below the link": {replace, "disk/g"},
		"overwrite at the link":    {replace, "disk"},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, here, there := t.Context(), t.TempDir(), t.TempDir()
			s, other := files(t, here), files(t, there)
			counting(t, other, "g/h/a", zarr.ArraySpec{Shape: []int64{4}, ChunkShape: []int64{2}})
			symlink(t, there, filepath.Join(here, "disk"))
			before := values(t, other, "g/h/a")

			// A write is under way for as long as the removal is willing to wait.
			writing := hookstore.Once(other, "put g/h/a/c/0", func() {
				brief, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
				defer cancel()
				if err := c.change(brief, s, c.path); !errors.Is(err, context.DeadlineExceeded) {
					t.Errorf("the removal did not wait: %v", err)
				}
			})
			check(t, must(zarr.OpenArray(ctx, writing, "g/h/a")).WriteValues(ctx, before))
			sameValues(t, values(t, other, "g/h/a"), before)

			check(t, c.change(ctx, s, c.path))
			if left := keys(t, other); strings.Contains(left, "h/a") {
				t.Errorf("%s are left", left)
			}
		})
	}
}
