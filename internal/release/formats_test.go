package release

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/transfer"
)

// unpack returns a copy of a folder that a test may change.
func unpack(t *testing.T, folder string) string {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(folder)))
	return dir
}

// Each folder of testdata/formats holds stores as a release wrote them, and never changes.
// Its file "digests" lists locations, each followed by what gozarr digest printed for it.
func TestWhatAReleaseStoredStillOpens(t *testing.T) {
	versions, err := filepath.Glob("testdata/formats/*/digests")
	if check(t, err); len(versions) == 0 {
		t.Fatal("there are no stores")
	}
	for _, digests := range versions {
		dir := unpack(t, filepath.Dir(digests))
		for section := range strings.SplitSeq(strings.TrimSpace(read(t, digests)), "\n\n") {
			location, want, _ := strings.Cut(section, "\n")
			if got := strings.TrimSpace(run(t, dir, "gozarr", "digest", location)); got != strings.TrimSpace(want) {
				t.Errorf("%s has the digests\n%s\nbut was stored with\n%s", location, got, want)
			}
			run(t, dir, "gozarr", "verify", location)
		}
	}
}

func TestACopyThatAReleaseBeganCanBeFinished(t *testing.T) {
	dir := unpack(t, "testdata/formats/1")
	st, err := filestore.Open(dir)
	check(t, err)
	src, err := zarr.OpenNode(t.Context(), st, "v3.zarr/plain")
	check(t, err)
	dst, err := filestore.Open(dir + "/unfinished.zarr")
	check(t, err)
	check(t, transfer.Copy(t.Context(), src, dst, "", transfer.Options{Chunks: transfer.Shape{Lengths: []int64{1, 6}}, Source: "plain", Resume: true}))
	run(t, dir, "gozarr", "diff", "v3.zarr/plain", "unfinished.zarr")
}
