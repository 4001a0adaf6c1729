package transfer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

// jsonArray returns a json2 array in chunks of 4. A chunk that is "" is absent.
func jsonArray(t *testing.T, length int, fill string, chunks ...string) store.Store {
	s := memstore.New()
	put(t, s, ".zarray", fmt.Sprintf(`{"zarr_format":2,"shape":[%d],"chunks":[4],"dtype":"|O","fill_value":%s,"filters":[{"id":"json2"}]}`, length, fill))
	for i, chunk := range chunks {
		if chunk != "" {
			put(t, s, fmt.Sprint(i), "["+chunk+`,"|O",[4]]`)
		}
	}
	return s
}

func wantChunks(t *testing.T, s store.Store, want ...string) {
	t.Helper()
	for i, chunk := range want {
		got, _, _ := strings.Cut(strings.TrimPrefix(testkit.Contents(t, s)[fmt.Sprint(i)], "["), `,"|O"`)
		if got != chunk {
			t.Errorf("chunk %d holds %s, want %s", i, got, chunk)
		}
	}
}

func TestJSONValuesKeepTheirTypesInACopy(t *testing.T) {
	for _, fill := range []string{"null", "0", "NaN", `"x"`} {
		src := jsonArray(t, 12, fill, `{"k":[1]},7,"7",null`, "", `true,"",1.50,[]`)
		dst := copied(t, src, transfer.Options{Chunks: lengths(3)})
		wantChunks(t, dst, `{"k":[1]},7,"7"`, "null,"+fill+","+fill, fill+","+fill+",true", `"",1.50,[]`)
		check(t, transfer.Copy(t.Context(), node(t, src, ""), dst, "", transfer.Options{Chunks: lengths(3), Resume: true}))
		put(t, dst, "0", `[{"k":[1]},"7","7","|O",[3]]`)
		wantError(t, transfer.Copy(t.Context(), node(t, src, ""), dst, "", transfer.Options{Chunks: lengths(3), Resume: true}), "differ")

		wantChunks(t, copied(t, src, transfer.Options{Select: "3::-1"}), `null,"7",7,{"k":[1]}`)
		for _, s := range []store.Store{dst, copied(t, src, transfer.Options{})} {
			if got := member(t, s, ".zarray", "fill_value"); got != fill {
				t.Errorf("the fill value %s became %s", fill, got)
			}
		}
	}
}

func TestOnlyStringsLeaveJSON(t *testing.T) {
	for _, opts := range []transfer.Options{{Format: 3}, {Codecs: []byte(`["vlen-utf8"]`)}, {Format: 3, Shards: lengths(8)}} {
		for _, other := range []string{"7", "null", "{}", "false"} {
			src := jsonArray(t, 4, "null", `"a","b","c",`+other)
			wantError(t, transfer.Copy(t.Context(), node(t, src, ""), memstore.New(), "", opts), "json2 holds "+other)
		}
		// Neither padding nor an absent chunk is a value.
		src := jsonArray(t, 10, "0", `"a","7","","null"`, "", `"b","c",0,0`)
		sameValues(t, values(t, copied(t, src, opts), ""), values(t, src, ""))
	}
}

func TestChangesKeepTheTypesOfJSONNeighbours(t *testing.T) {
	ctx, s := t.Context(), jsonArray(t, 10, "0", `{"k":1},7,"7",null`, "", `1.0,false,0,0`)
	a := must(zarr.OpenArray(ctx, s, ""))
	check(t, zarr.Write(ctx, a, []string{"8"}, zarr.At(2)))
	check(t, zarr.Write(ctx, a, []string{""}, zarr.At(5)))
	must(zarr.Append(ctx, a, 0, []string{"9"}))
	wantChunks(t, s, `{"k":1},7,"8",null`, `0,"",0,0`, `1.0,false,"9",0`)
	check(t, a.Resize(ctx, 2))
	check(t, a.Resize(ctx, 4))
	wantChunks(t, s, `{"k":1},7,0,0`)
}

func TestNumcodecsFindsItsObjectsAfterARechunk(t *testing.T) {
	const script = `
import json, sys, numcodecs, numpy as np
from pathlib import Path
folder, codec = Path(sys.argv[2]), numcodecs.JSON(indent=1)
values = np.array([[{"é": [1, None]}, 7, "7"], [None, 2**70, -0.5]], dtype=object)
if sys.argv[1] == "write":
    document = dict(zarr_format=2, shape=[2, 3], chunks=[1, 3], dtype="|O", fill_value=0, order="F", filters=[codec.get_config()], compressor=None)
    (folder / ".zarray").write_text(json.dumps(document))
    for row in range(2):
        (folder / f"{row}.0").write_bytes(codec.encode(values[row : row + 1]))
else:
    codec = numcodecs.get_codec(json.loads((folder / ".zarray").read_text())["filters"][0])
    got = np.hstack([codec.decode((folder / f"0.{column}").read_bytes()) for column in range(3)])
    assert repr(got.tolist()) == repr(values.tolist()), got`
	python, from, to := peers.Zarr(t), t.TempDir(), t.TempDir()
	peers.Run(t, python, script, "write", from)
	check(t, transfer.Copy(t.Context(), node(t, onDisk(from), ""), onDisk(to), "", transfer.Options{Chunks: lengths(2, 1)}))
	peers.Run(t, python, script, "compare", to)
}
