package zarr_test

import (
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/store/memstore"
)

func TestNoChecksumReachesEveryCompressor(t *testing.T) {
	for name, compressors := range map[string][]codec.Config{
		"the default":    nil,
		"codec.Zstd":     {codec.Zstd(5)},
		"zstd by name":   {{Name: "zstd"}},
		"numcodecs.zstd": {{Name: "numcodecs.zstd"}},
		"blosc":          {codec.Blosc("lz4", 5, codec.ByteShuffle)},
	} {
		for _, none := range []bool{false, true} {
			ctx, s := t.Context(), memstore.New()
			spec := zarr.ArraySpec{Shape: []int64{64}, DataType: dtype.Int32, Compressors: compressors, NoChecksum: none}
			a := ok(zarr.CreateArray(ctx, s, "", spec))(t)
			check(t, zarr.Write(ctx, a, count(64)))
			chunk := contents(t, s)["c/0"]
			inFrame := strings.HasPrefix(chunk, "\x28\xb5\x2f\xfd") && chunk[4]&4 != 0
			if has := inFrame || strings.Contains(string(a.Document()), "crc32c"); has == none {
				t.Errorf("%s with NoChecksum %t has the codecs %s", name, none, a.Inspect().WriteCodecs)
			}
		}
	}
}
