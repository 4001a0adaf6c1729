// Package peers finds and runs, for tests, the other Zarr implementations that
// scripts/peers.sh installs. Where one is absent the test is skipped, or fails
// if CI is "true".
package peers

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Zarr returns the path of a Python with zarr-python, xarray, netCDF4 and h5py.
func Zarr(t testing.TB) string {
	t.Helper()
	return Tool(t, "python")
}

// Tensorstore returns the path of a Python with tensorstore.
func Tensorstore(t testing.TB) string {
	t.Helper()
	return find(t, "tensorstore", "python")
}

// Tool returns the path of a program that is installed beside [Zarr], such as ncdump.
func Tool(t testing.TB, name string) string {
	t.Helper()
	return find(t, "zarr", name)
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

func find(t testing.TB, environment, name string) string {
	t.Helper()
	dir := os.Getenv("ZARR_PEERS")
	if dir == "" {
		cache := os.Getenv("XDG_CACHE_HOME")
		if cache == "" {
			home, _ := os.UserHomeDir()
			cache = filepath.Join(home, ".cache")
		}
		dir = filepath.Join(cache, "zarr-peers")
	}
	path := filepath.Join(dir, environment, "bin", name)
	if _, err := os.Stat(path); err != nil {
		stop := t.Skipf
		if os.Getenv("CI") == "true" {
			stop = t.Fatalf
		}
		stop("%s is not installed; run scripts/peers.sh", path)
	}
	return path
}
