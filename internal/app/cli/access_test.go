//go:build unix

package cli

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/testkit"
)

func TestProtectedFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	run := func(line string) { succeeds(t, nil, io.Discard, strings.Fields(line)...) }
	for fill, name := range []string{"zeros", "ones"} {
		run("create " + name + ".zarr --shape 4 --dtype int8 --fill " + "01"[fill:fill+1])
		run("read " + name + ".zarr -o " + name + ".npy")
	}
	run("copy ones.npy a.zarr --chunks 2")
	run("copy ones.npy a.zip")

	for _, path := range []string{"a.zarr/c/1", "a.zip"} {
		testkit.Must(t, os.Chmod(path, 0o444))
	}
	run("read zeros.zarr -s 0:2 -o two.npy")
	for _, line := range []string{"write a.zarr two.npy -s 2:4", "copy zeros.npy a.zarr --overwrite", "copy zeros.npy a.zip --overwrite"} {
		if code, message := runInProcess(t.Context(), nil, io.Discard, strings.Fields(line)...); code != 1 || !strings.Contains(message, "read-only") {
			t.Errorf("%s ends with %d and %q", line, code, message)
		}
		run("diff a.zarr a.zip")
		run("diff a.zarr ones.zarr")
		run("verify a.zarr --strict")
	}

	modes := map[string]fs.FileMode{"a.zarr": 0o770, "a.zarr/c": 0o770, "a.zarr/zarr.json": 0o660, "a.zarr/c/1": 0o660, "a.zip": 0o600}
	for path, mode := range modes {
		testkit.Must(t, os.Chmod(path, mode))
	}
	run("copy ones.npy a.zarr --chunks 1 --overwrite")
	run("copy ones.npy a.zip --overwrite")
	for path, mode := range modes {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != mode {
			t.Errorf("%s is %v, with %v", path, info, err)
		}
	}

	testkit.Must(t, os.Chmod(filepath.Join("a.zarr", "c", "1"), 0o444))
	run("rm a.zarr --force")
}
