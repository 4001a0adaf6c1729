package interop

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit/peers"
)

// n5Prelude opens N5 datasets with tensorstore. They hold 0, 1, 2 and so on.
const n5Prelude = `import json, pathlib, sys, numpy as np, tensorstore as ts
root, cases = pathlib.Path(sys.argv[1]), json.loads(sys.argv[2])
def dataset(path, **more):
    return ts.open({"driver": "n5", "kvstore": {"driver": "file", "path": f"{path}/"}, **more}).result()
def create(path, case, values, block):
    metadata = {"dimensions": values.shape, "blockSize": block, "dataType": case["Type"], "compression": json.loads(case["N5"])}
    dataset(path, create=True, metadata=metadata).write(values).result()
def ramp(case):
    return np.arange(5 * 4 * 6).reshape(5, 4, 6).astype(case["Type"])
`

// tensorstore pads the blocks at the edges. The library in Java ends them with the array, and
// such a block is the only one of a dataset that is no larger.
const n5Write = n5Prelude + `
for name, case in cases.items():
    values = ramp(case)
    create(root / name, case, values, [2, 3, 4])
    for key, part in {"2/0/0": values[4:, :3, :4], "0/1/1": values[:2, 3:, 4:], "1/0/1": values[2:4, :3, 4:]}.items():
        edge = root / "edges" / name / key
        create(edge, case, part, part.shape)
        (root / name / key).write_bytes((edge / "0/0/0").read_bytes())
    np.testing.assert_array_equal(dataset(root / name).read().result(), values)
`

const n5Read = n5Prelude + `
for name, case in cases.items():
    want = ramp(case)
    want[1:, 2:, 1:] = np.arange(1, 41).reshape(4, 2, 5)
    np.testing.assert_array_equal(dataset(root / name).read().result(), want)
`

// readAndChange reads the ramp, and writes what n5Read expects: parts of padded blocks and of shorter ones.
func readAndChange[T uint8 | int16 | uint16 | int32 | int64 | float32 | float64](t *testing.T, a *zarr.Array) {
	want := make([]T, 5*4*6)
	for i := range want {
		want[i] = T(i)
	}
	equal(t, "the values", need(zarr.Read[T](t.Context(), a)).in(t), want)
	ok(t, zarr.Write(t.Context(), a, want[1:41], zarr.Span(1, 5), zarr.Span(2, 4), zarr.Span(1, 6)))
}

func TestN5BlocksAreExchangedWithTensorstore(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	cases := map[string]struct {
		Type, N5, compressor string
		exchange             func(*testing.T, *zarr.Array)
	}{
		"raw":   {"int16", `{"type":"raw"}`, "", readAndChange[int16]},
		"gzip":  {"uint8", `{"type":"gzip"}`, "," + gzip1, readAndChange[uint8]},
		"zlib":  {"int32", `{"type":"gzip","useZlib":true}`, `,"numcodecs.zlib"`, readAndChange[int32]},
		"zstd":  {"float32", `{"type":"zstd"}`, "," + zstd3, readAndChange[float32]},
		"bzip2": {"uint16", `{"type":"bzip2"}`, `,"numcodecs.bz2"`, readAndChange[uint16]},
		"xz":    {"int64", `{"type":"xz"}`, `,"numcodecs.lzma"`, readAndChange[int64]},
		"blosc": {"float64", `{"type":"blosc","cname":"lz4","clevel":5,"shuffle":1}`, `,"blosc"`, readAndChange[float64]},
	}
	peers.Run(t, peers.Tensorstore(t), n5Write, dir, text(cases))
	for name, c := range cases {
		codecs := named("n5_default", fmt.Sprintf(`"codecs":[%s,%s%s]`, named("transpose", `"order":[2,1,0]`), big, c.compressor))
		document := v3(name, both, `"shape":[5,4,6],%s,"data_type":%q,"fill_value":0,"chunk_key_encoding":%s,"codecs":[%s]`,
			grid("2,3,4"), c.Type, named("v2", `"separator":"/"`), codecs).document
		ok(t, os.WriteFile(filepath.Join(dir, name, "zarr.json"), []byte(document), 0o600))

		a := need(zarr.OpenArray(ctx, folder(t, dir, name), "")).in(t)
		t.Run(name, func(t *testing.T) { c.exchange(t, a) })
	}
	peers.Run(t, peers.Tensorstore(t), n5Read, dir, text(cases))
}
