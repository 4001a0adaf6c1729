// Package peers finds and runs, for tests, the other Zarr implementations that
// scripts/peers.sh installs. Where one is absent the test is skipped, or fails
// if CI is "true".
package peers

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/testkit"
)

// Zarr returns the path of a Python with zarr-python, xarray, netCDF4 and h5py.
func Zarr(t testing.TB) string {
	t.Helper()
	return Tool(t, "python")
}

// Tensorstore returns the path of a Python with tensorstore.
func Tensorstore(t testing.TB) string {
	t.Helper()
	return testkit.Installed(t, "peers", "tensorstore/bin/python")
}

// Tool returns the path of a program that is installed beside [Zarr], such as ncdump.
func Tool(t testing.TB, name string) string {
	t.Helper()
	return testkit.Installed(t, "peers", "zarr/bin/"+name)
}

// Run runs a script and returns its standard output. The script is the path of
// a file if it ends in ".py", and otherwise source text. If it fails, so does the test.
func Run(t testing.TB, python, script string, args ...string) []byte {
	t.Helper()
	first := []string{"-B", "-c", script}
	if strings.HasSuffix(script, ".py") {
		first = []string{"-B", script}
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), python, append(first, args...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", python, err, out, &stderr)
	}
	return out
}
