package transfer_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/transfer"
)

// TestPeers has xarray and zarr-python write stores, and then compare their conversions with them.
func TestPeers(t *testing.T) {
	python, dir := peers.Zarr(t), t.TempDir()
	peers.Run(t, python, "testdata/conversions.py", "write", dir)
	open := func(name string) store.Store {
		return must(filestore.Open(filepath.Join(dir, name), filestore.NoSync()))
	}
	series := transfer.Shape{Names: []string{"time"}, Lengths: []int64{-1}}
	for name, opts := range map[string]transfer.Options{
		"v2-copied":         {Format: 3},
		"v2-rechunked":      {Format: 3, Chunks: series, Shards: transfer.Shape{Auto: true}},
		"v2-migrated":       {},
		"v3-copied":         {Format: 2},
		"v3-rechunked":      {Format: 2, Chunks: series},
		"filters-copied":    {Format: 3},
		"filters-rechunked": {Chunks: lengths(5, 2)},
		"filters-migrated":  {},
	} {
		from, way, _ := strings.Cut(name, "-")
		check(t, transfer.Copy(t.Context(), node(t, open(from), ""), open(name), "", opts))
		if way == "migrated" {
			check(t, migrate(t, open(name), "", transfer.MigrateOptions{RemoveV2: true}))
		}
	}
	check(t, transfer.Copy(t.Context(), node(t, open("v2-copied"), ""), open("v2-back"), "", transfer.Options{Format: 2}))
	if got := string(peers.Run(t, python, "testdata/conversions.py", "compare", dir)); strings.TrimSpace(got) != "9" {
		t.Fatalf("compared %s stores", got)
	}
}
