package interop

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/transfer"
)

func TestThePeersReadTheDefaultCodecs(t *testing.T) {
	t.Parallel()
	ctx, dir, random := t.Context(), t.TempDir(), rand.New(rand.NewPCG(1, 2))
	want := map[peerSet]map[string]string{python: {}, tensorstore: {}} // the digests of the arrays that each can read

	// A chunk has a whole block of blosc and part of another, and overhangs the array.
	add := func(name string, readers peerSet, typ dtype.Type, filters ...codec.Config) {
		v3, v2 := folder(t, dir, "v3", name), folder(t, dir, "v2", name) // xarray opens all of a group or nothing
		rows := int64(600 / typ.Size())
		values := make([]byte, int(rows+3)*1000*typ.Size())
		for i := range values {
			// Noise in the lowest byte of a number, and a slope in the others, which makes no NaN.
			if values[i] = byte(i / 5000 % 60); i%typ.Size() == 0 {
				values[i] = byte(random.Uint32())
			}
		}
		spec := zarr.ArraySpec{
			Shape: []int64{rows + 3, 1000}, DataType: typ, ChunkShape: []int64{rows, 1001}, Filters: filters,
			DimensionNames: []string{"y", "x"},
		}
		for layout, shard := range map[string][]int64{"chunks": nil, "shards": {2 * rows, 1001}} {
			spec.ShardShape = shard
			a := need(zarr.CreateArray(ctx, v3, layout, spec)).in(t)
			if codecs := string(a.Document()); !strings.Contains(codecs, "blosc") {
				t.Fatalf("%s has %s", name, codecs)
			}
			ok(t, a.WriteValues(ctx, dtype.Values{Bytes: values}))
			paths := []string{"v3/" + name + "/" + layout}
			if typ == dtype.Float32 {
				ok(t, transfer.Copy(ctx, &a.Node, v2, a.Path(), transfer.Options{Format: 2, Shards: transfer.Shape{None: true}}))
				paths = append(paths, "v2/"+name+"/"+layout)
			}
			for _, path := range paths {
				for peer, digests := range want {
					if readers&peer != 0 {
						digests[path] = fmt.Sprintf("%x", sha256.Sum256(values))
					}
				}
			}
		}
	}
	for readers, names := range map[peerSet]string{
		both:        "int16 int32 int64 uint16 uint32 uint64 float16 float32 float64 complex64 complex128",
		python:      "datetime64[ns] timedelta64[ns]",
		tensorstore: "bfloat16",
	} {
		for name := range strings.FieldsSeq(names) {
			add(strings.TrimSuffix(name, "[ns]"), readers, need(dtype.Parse(name)).in(t))
		}
	}
	add("differences", python, dtype.Int32, codec.Config{Name: "numcodecs.delta"})

	for reader, peer := range map[string]peerSet{"zarr-python": python, "xarray": python, "tensorstore": tensorstore} {
		t.Run(reader, func(t *testing.T) {
			program, args := peers.Zarr(t), []string{reader, dir}
			if peer == tensorstore {
				program = peers.Tensorstore(t)
			}
			for path := range want[peer] {
				args = append(args, path)
			}
			var got map[string]string
			ok(t, json.Unmarshal(peers.Run(t, program, "testdata/digests.py", args...), &got))
			for path, digest := range want[peer] {
				equal(t, path, got[path], digest)
			}
		})
	}
}
