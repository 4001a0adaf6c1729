package interop

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

// zarr-python takes 4 in v2, and the size of an element in v3.
func TestAShuffleWithoutASizeIsThatOfZarrPython(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	documents := map[string]files{
		"v2 short": array(line2(`"filters":[{"id":"shuffle"}]`)),
		"v2 long":  array(line2(`"dtype":"<i8","compressor":{"id":"shuffle"}`)),
		"v3 short": array(line3(`"codecs":[%s,{"name":"numcodecs.shuffle","configuration":{}}]`, little)),
		"v3 long":  array(line3(`"data_type":"int64","codecs":[%s,{"name":"numcodecs.shuffle","configuration":{}}]`, little)),
	}
	for name, f := range documents {
		ok(t, os.Mkdir(filepath.Join(dir, name), 0o700))
		for key, document := range f {
			ok(t, os.WriteFile(filepath.Join(dir, name, key), []byte(document), 0o600))
		}
	}
	peers.Run(t, peers.Zarr(t), `import sys, pathlib, zarr
for path in pathlib.Path(sys.argv[1]).iterdir():
    zarr.open_array(path, mode="r+")[:] = [1, 2, 3, 260]`, dir)

	want := []int64{1, 2, 3, 260}
	for name := range documents {
		a := need(zarr.OpenArray(ctx, need(filestore.Open(filepath.Join(dir, name))).in(t), "")).in(t)
		equal(t, name, need(zarr.Read[int64](ctx, a)).in(t), want)
		for _, format := range []int{2, 3} {
			s := memstore.New()
			ok(t, transfer.Copy(ctx, &a.Node, s, "", transfer.Options{Format: format}))
			equal(t, "a copy of "+name, need(zarr.Read[int64](ctx, need(zarr.OpenArray(ctx, s, "")).in(t))).in(t), want)
		}
	}
}
