package cli

import (
	"io"
	"maps"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/testkit/testserver"
)

func TestAServiceWithoutConditions(t *testing.T) {
	for name, quirks := range map[string]testserver.Quirks{"refuses": {RefusesConditions: true}, "ignores": {IgnoresIfMatch: true, IgnoresIfNone: true}} {
		t.Run(name, func(t *testing.T) {
			service := testserver.MockS3(t, quirks)
			service.Setenv(t)
			t.Chdir(t.TempDir())
			run := func(line string) { succeeds(t, nil, io.Discard, strings.Fields(line)...) }
			run("create ones.zarr --shape 5,3 --dtype int32 --fill 1")
			run("read ones.zarr -o all.npy")
			run("read ones.zarr -s 0:3 -o three.npy")

			// Whole objects need no condition, also those at the array's end.
			run("create s3://bucket/g.zarr/a --shape 5,3 --chunks 1,3 --shards 2,3 --dtype int32")
			run("write s3://bucket/g.zarr/a all.npy")
			run("copy all.npy s3://bucket/g.zarr/b")
			run("copy all.npy s3://bucket/g.zarr/b --overwrite")
			run("copy all.npy s3://bucket/g.zarr/sub/a")
			run("copy all.npy s3://bucket/g.zarr/c")
			run("rm s3://bucket/g.zarr/c")
			run("consolidate s3://bucket/g.zarr")

			for _, line := range []string{
				"write s3://bucket/g.zarr/a three.npy -s 0:3",
				"append s3://bucket/g.zarr/a three.npy",
				"resize s3://bucket/g.zarr/a 7,3",
				"attrs s3://bucket/g.zarr/a --set k=1",
				"create s3://bucket/g.zarr/d --shape 1 --dtype int8",
				"copy all.npy s3://bucket/g.zarr/e",
				"copy three.npy s3://bucket/g.zarr/b --overwrite",
				"rm s3://bucket/g.zarr/b",
				"consolidate s3://bucket/g.zarr/sub",
			} {
				before := service.Objects()
				code, message := runInProcess(t.Context(), nil, io.Discard, strings.Fields(line)...)
				if code != 1 || !strings.Contains(message, "--unsafe-writes") || !maps.Equal(before, service.Objects()) {
					t.Errorf("%s ends with %d and %q, or has changed something", line, code, message)
				}
				run(line + " --unsafe-writes")
			}
			run("verify s3://bucket/g.zarr --strict")
		})
	}
}

func TestRequesterPays(t *testing.T) {
	testserver.MockS3(t, testserver.Quirks{RequesterPays: true}).Setenv(t)
	const location = "s3://tenant:bucket/a.zarr"
	succeeds(t, nil, io.Discard, "create", "--requester-pays", location, "--shape", "1", "--dtype", "int8")
	succeeds(t, nil, io.Discard, "info", location, "--requester-pays=project")
	for _, args := range [][]string{{"info", location}, {"info", location, "--requester-pays=false"}} {
		if code, message := runInProcess(t.Context(), nil, io.Discard, args...); code != 1 || !strings.Contains(message, "needs --requester-pays") {
			t.Errorf("%s ends with %d and %q", args, code, message)
		}
	}
}
