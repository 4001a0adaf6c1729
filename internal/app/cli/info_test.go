package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/testkit/peers"
)

func TestAnHDF5FileShowsWhatItRefuses(t *testing.T) {
	file := filepath.Join(t.TempDir(), "scan.h5")
	peers.Run(t, peers.Zarr(t), `
import sys, h5py
with h5py.File(sys.argv[1], "w") as f:
    f["entry/data"], f["other"] = [1, 2, 3], h5py.ExternalLink("other.h5", "/v")
    f.create_dataset("packed", data=[1, 2], compression="lzf")
`, file)
	for _, c := range []struct {
		args []string
		code int
		want []string
	}{
		{[]string{"info", file}, 0, []string{"group in an HDF5 file", "data", "! the external link", "filter 32000 (lzf)"}},
		{[]string{"read", file + "/entry/data", "--format", "json"}, 0, []string{"3"}},
		{[]string{"read", file + "/packed"}, 1, []string{"filter 32000"}},
		{[]string{"read", file + "/absent"}, 1, []string{"no such array or group in an HDF5 file"}},
		{[]string{"info", file + ".nc"}, 1, []string{"no such file"}},
		{[]string{"resize", file + "/entry/data", "5"}, 1, []string{"read-only"}},
		{[]string{"copy", file + "/entry", file + ".nc"}, 1, []string{"promises netCDF"}},
	} {
		var stdout strings.Builder
		code, stderr := runInProcess(t.Context(), nil, &stdout, c.args...)
		for _, want := range c.want {
			if code != c.code || !strings.Contains(stdout.String()+stderr, want) {
				t.Errorf("%q exits with %d, want %d and %q:\n%s%s", c.args, code, c.code, want, &stdout, stderr)
			}
		}
	}
}
