package transfer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/fsstore"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/store/refstore"
	"github.com/zarr/zarr/transfer"
)

func TestWhatLiesBesideAStoreIsNotCopiedWithIt(t *testing.T) {
	for _, format := range []int{2, 3} {
		dir, elsewhere := t.TempDir(), t.TempDir()
		project := files(t, dir)
		must(zarr.CreateGroup(t.Context(), files(t, dir+"/work/data"), "", zarr.GroupSpec{Format: format}))
		for _, path := range []string{"work/data/a", "work/data/.trash/a", "work/data/tables/a"} {
			fill(t, store.Sub(project, path), testkit.Contents(t, small(t, format, 3)))
		}
		for _, key := range []string{"key.json", "notes/diary", "work/letter", "work/data/.trash/secret"} {
			put(t, project, key, "PRIVATE")
		}
		put(t, files(t, elsewhere), "part", "PRIVATE")
		symlink(t, elsewhere, dir+"/work/data/linked")
		put(t, project, "work/data/tables/rows.csv", "rows")

		for _, src := range []store.Store{project, fsstore.New(os.DirFS(dir))} {
			var warnings strings.Builder
			root, dst := must(zarr.OpenNode(t.Context(), src, "", zarr.WithWarnings(func(err error) { fmt.Fprintln(&warnings, err) }))), memstore.New()
			check(t, transfer.Copy(t.Context(), root, dst, "", transfer.Options{}))
			if got := testkit.Contents(t, dst); strings.Contains(fmt.Sprint(got), "PRIVATE") || got["work/data/tables/rows.csv"] != "rows" {
				t.Errorf("the copy has %s", keys(t, dst))
			}
			for _, left := range []string{`"key.json"`, `"notes"`, `"letter"`, `"secret"`, `"linked"`} {
				if !strings.Contains(warnings.String(), left) {
					t.Errorf("the warnings do not name %s:\n%s", left, &warnings)
				}
			}
			if plan := must(transfer.NewPlan(t.Context(), root, dst, "", transfer.Options{})).String(); !strings.Contains(plan, "other files      1, with 4 B") {
				t.Errorf("the plan is\n%s", plan)
			}
		}
	}
}

func TestAnotherFileDoesNotPassForAttributes(t *testing.T) {
	for _, path := range []string{"", "air", "air/t"} {
		dir, elsewhere := t.TempDir(), t.TempDir()
		fill(t, files(t, dir), testkit.Contents(t, dataset(t, 2)))
		fill(t, files(t, elsewhere), map[string]string{"key.json": `{"key": "PRIVATE"}`, ".zattrs": `{"shared": 1}`})
		link := func(name, target string) {
			check(t, os.RemoveAll(filepath.Join(dir, path, name)))
			symlink(t, filepath.Join(elsewhere, target), filepath.Join(dir, path, name))
		}
		link(".zattrs", "key.json")
		for _, src := range []store.Store{files(t, dir), fsstore.New(os.DirFS(dir))} {
			wantError(t, transfer.Copy(t.Context(), node(t, src, ""), memstore.New(), "", transfer.Options{}), "outside the source")
		}
		link(".zattrs", ".zattrs")
		if got := node(t, copied(t, files(t, dir), transfer.Options{}), path).Attributes(); got["shared"] == nil {
			t.Errorf("%q has the attributes %v", path, got)
		}
	}
	s := memstore.New()
	fill(t, s, map[string]string{"key.json": `{"key": "PRIVATE"}`, "refs.json": `{".zgroup": "{}", ".zattrs": ["key.json"]}`})
	refs := must(refstore.Open(t.Context(), s, "refs.json"))
	wantError(t, transfer.Copy(t.Context(), node(t, refs, ""), memstore.New(), "", transfer.Options{}), "outside the source")
}

func TestAStoreWhoseFilesAreAllLinksIsCopied(t *testing.T) {
	dir, blobs, src := t.TempDir(), t.TempDir(), dataset(t, 2)
	for key, text := range testkit.Contents(t, src) {
		blob := fmt.Sprintf("%x", key)
		put(t, files(t, blobs), blob, text)
		symlink(t, filepath.Join(blobs, blob), filepath.Join(dir, key))
	}
	sameBytes(t, copied(t, files(t, dir), transfer.Options{}), src)
}
