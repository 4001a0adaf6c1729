package transfer_test

import (
	"testing"

	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/transfer"
)

// Under a null fill value zarr-python reads an absent chunk as NaT, but as zeros in a struct.
func TestAbsentTimesAgreeWithZarrPython(t *testing.T) {
	const write = `
import json, os, sys, numpy as np, zarr
for name, dtype in {"when": "<M8[s]", "lag": ">m8[ms]", "struct": [["at", "<M8[s]"]]}.items():
    for suffix in ("", "-migrated"):
        path = f"{sys.argv[1]}/{name}{suffix}"
        os.mkdir(path)
        with open(path + "/.zarray", "w") as f:
            json.dump(dict(zarr_format=2, shape=[6], chunks=[2], dtype=dtype, fill_value=None, order="C", filters=None, compressor=None), f)
        a = zarr.open_array(path)
        a[:3] = np.array([0, 0, 5]).astype(a.dtype)`
	const compare = `
import glob, sys, zarr
copies = glob.glob("*-*", root_dir=sys.argv[1])
for name in copies:
    got, want = (zarr.open_array(f"{sys.argv[1]}/{n}", mode="r")[:].tolist() for n in (name, name.split("-")[0]))
    assert got == want and want[5] == (want[0] if "struct" in name else None), (name, got, want)
print(len(copies))`
	python, dir := peers.Zarr(t), t.TempDir()
	peers.Run(t, python, write, dir)
	for _, name := range []string{"when", "lag", "struct"} {
		for way, opts := range map[string]transfer.Options{
			"copied": {Format: 3}, "rechunked": {Chunks: lengths(5)}, "converted": {Format: 3, Chunks: lengths(5)},
		} {
			check(t, transfer.Copy(t.Context(), node(t, onDisk(dir, name), ""), onDisk(dir, name+"-"+way), "", opts))
		}
		check(t, migrate(t, onDisk(dir, name+"-migrated"), "", transfer.MigrateOptions{RemoveV2: true}))
	}
	if got := string(peers.Run(t, python, compare, dir)); got != "12\n" {
		t.Errorf("compared %s copies", got)
	}
}
