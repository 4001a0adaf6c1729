package interop

import (
	"context"
	"encoding/json"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/refstore"
)

// writeParquetReferences makes folders of references, and prints the chunks that each was given.
const writeParquetReferences = `
import base64, json, os, random, sys
import h5py, numpy as np, pandas as pd
from fsspec.implementations.reference import LazyReferenceMapper
from kerchunk.df import refs_to_dataframe
from kerchunk.hdf import SingleHdf5ToZarr

os.chdir(sys.argv[1])
pd.set_option("future.infer_string", False)  # fastparquet cannot write pandas' own strings
dice = random.Random(1)
files = {f"{i}.bin": dice.randbytes(64) for i in range(300)}
names = list(files)
for name, data in files.items():
    with open(name, "wb") as f:
        f.write(data)

def span(name):
    at, n = dice.randrange(32), dice.randrange(1, 32)
    return [name, at, n], files[name][at:at + n]

def whole():
    name = dice.choice(names)
    return [name], files[name]

def raw():
    data = dice.randbytes(dice.randrange(1, 9))
    return dice.choice([data, "base64:" + base64.b64encode(data).decode()]), data

arrays = {
    "few-files": ([70, 61], lambda: span(dice.choice(names[:3]))),
    "many-files": ([4001], lambda: span(dice.choice(names))),
    "g/h/mixed": ([5, 6, 7], lambda: dice.choice([whole, raw, lambda: span(dice.choice(names)), lambda: None])()),
    "g/raw": ([50], raw),
    "g/scalar": ([], raw),
    "unwritten": ([9000], lambda: None),
}
given = {}
for engine in ["fastparquet", "pyarrow"]:
    chunks = given[engine + ".parq"] = {}
    refs = LazyReferenceMapper.create(os.path.abspath(engine + ".parq"), record_size=4000, engine=engine)
    for array, (shape, make) in arrays.items():
        refs[array + "/.zarray"] = json.dumps({"shape": shape, "chunks": [1] * len(shape)})
        for at in np.ndindex(*shape or [1]):
            if made := make():
                key = array + "/" + ".".join(map(str, at))
                refs[key], chunks[key] = made
    refs.flush()
    # A partition that is changed has been through pandas twice.
    refs = LazyReferenceMapper(os.path.abspath(engine + ".parq"), engine=engine)
    del refs["few-files/0.5"], chunks["few-files/0.5"]
    refs["many-files/7"], chunks["many-files/7"] = span(names[0])
    refs.flush()

with h5py.File("ocean.h5", "w") as f:
    sst = f.create_dataset("g/sst", (40, 50), "<i4", chunks=(2, 25), compression="gzip", fillvalue=-1)
    sst[:10] = np.arange(500).reshape(10, 50)
    sst.attrs["limit"] = np.nan
    f["depth"] = np.int32(7)
refs_to_dataframe(SingleHdf5ToZarr("ocean.h5", inline_threshold=10).translate(), os.path.abspath("ocean.parq"), record_size=6)
print(json.dumps(given, default=lambda data: base64.b64encode(data).decode()))
`

func TestParquetReferences(t *testing.T) {
	dir := t.TempDir()
	var given map[string]map[string][]byte
	ok(t, json.Unmarshal(peers.Run(t, peers.Zarr(t), writeParquetReferences, dir), &given))
	equal(t, "the number of engines", len(given), 2)

	for name, chunks := range given {
		t.Run(name, func(t *testing.T) {
			got := filesOf(t, need(refstore.OpenParquet(t.Context(), folder(t, dir), name)).in(t))
			for key, want := range chunks {
				equal(t, key, got[key], string(want))
				delete(got, key)
			}
			for key := range got {
				if !strings.Contains(key, ".z") {
					t.Errorf("%s is listed, but was not given", key)
				}
			}
		})
	}

	t.Run("kerchunk's on a web server", func(t *testing.T) {
		server := serve(t, func(w http.ResponseWriter, r *http.Request, _ int) { http.FileServer(http.Dir(dir)).ServeHTTP(w, r) })
		web := server.store(t)
		byName := refstore.Resolver(func(_ context.Context, _, ref string) (store.Store, string, error) {
			return web, filepath.Base(ref), nil
		})
		s := need(refstore.OpenParquet(t.Context(), web, "ocean.parq", byName)).in(t)
		root := need(zarr.OpenGroup(t.Context(), s, "")).in(t)
		equal(t, "the nodes", tree(t, root), []string{"depth", "g", "g/sst"})
		equal(t, "the requests", server.take(), map[string]int{"/ocean.parq/.zmetadata": 1})

		// kerchunk writes no partition for the rows that were never stored.
		equal(t, "sst", read[int32](t, root, "g/sst"), append(ramp[int32](0, 500), slices.Repeat([]int32{-1}, 1500)...))
		equal(t, "depth", read[int32](t, root, "depth"), []int32{7})
	})
}
