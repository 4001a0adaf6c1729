package cli

import (
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/testkit/testserver"
)

func TestReferencesInABucket(t *testing.T) {
	const header = "{'descr': '|u1', 'fortran_order': False, 'shape': (3,)}\n"
	npyFile := "\x93NUMPY\x01\x00" + string([]byte{byte(len(header)), 0}) + header + "\x01\x02\x03"
	server := testserver.S3(t)
	server.Setenv(t)
	run := func(wantCode int, want, line string) {
		t.Helper()
		var stdout strings.Builder
		code, stderr := runInProcess(t.Context(), strings.NewReader(npyFile), &stdout, strings.Fields(strings.ReplaceAll(line, "@", server.URL))...)
		if code != wantCode || !strings.Contains(strings.Join(strings.Fields(stdout.String()+stderr), ""), want) {
			t.Fatalf("%s exits with %d, want %d and %q:\n%s%s", line, code, wantCode, want, &stdout, stderr)
		}
	}
	run(0, "", "create @/z1.zarr --shape 3 --chunks 3 --dtype uint8")
	run(0, "", "write @/z1.zarr -")
	run(0, "", "copy @/z1.zarr @/z2.zarr")
	run(0, "", "copy @/z*.zarr @/all.json --concat 0")
	run(0, "[1,2,3,1,2,3]", "read @/all.json --format json")
	run(1, "exists", "copy @/z1.zarr @/all.json")
	run(0, "", "copy @/z1.zarr @/all.json --overwrite")
	run(0, "[1,2,3]", "read @/all.json --format json")

	run(0, "", "copy @/z1.zarr @/folder.json/")
	run(0, "", "copy @/z2.zarr @/folder.json --overwrite")
	run(0, "", "diff @/z2.zarr @/folder.json")
}
