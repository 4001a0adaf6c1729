package transfer_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/foreign/netcdf"
	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/transfer"
)

// inFolder returns the netCDF files and Zarr stores of a folder, the last first.
func inFolder(dir string) (sources []transfer.Source) {
	for _, e := range slices.Backward(must(os.ReadDir(dir))) {
		sources = append(sources, transfer.Source{Name: e.Name(), Open: func(ctx context.Context) (*zarr.Node, error) {
			if e.IsDir() {
				return zarr.OpenNode(ctx, onDisk(dir, e.Name()), "")
			}
			return zarr.OpenNode(ctx, must(netcdf.Open(ctx, onDisk(dir, ""), e.Name())), "")
		}})
	}
	return sources
}

func TestXarrayConcatenatesAsWeJoin(t *testing.T) {
	python, dir := peers.Zarr(t), t.TempDir()
	var dimensions map[string]string
	check(t, json.Unmarshal(peers.Run(t, python, "testdata/joins.py", "write", dir), &dimensions))
	var results []string
	for name, dimension := range dimensions {
		ways := map[string]transfer.Options{"v2": {Format: 2}, "v3": {Format: 3}}
		if strings.HasSuffix(name, "first") {
			ways["part"] = transfer.Options{Variables: []string{"t2m"}, Where: "time=2023-01-02:2023-03-01,lat=52,lon=-90:90"}
		}
		for way, opts := range ways {
			result := fmt.Sprintf("%s-%s.zarr", name, way)
			opts.Concat = dimension
			for _, opts.Resume = range []bool{false, true} {
				if err := transfer.Join(t.Context(), inFolder(filepath.Join(dir, name)), onDisk(dir, result), "", opts); err != nil {
					t.Fatalf("%s: %v", result, err)
				}
			}
			results = append(results, result)
		}
	}
	if got := string(peers.Run(t, python, "testdata/joins.py", append([]string{"compare", dir}, results...)...)); strings.TrimSpace(got) != "24" {
		t.Fatalf("compared %s stores", got)
	}
}
