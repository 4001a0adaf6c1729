package zarr_test

import (
	"errors"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store/memstore"
)

// FuzzArray opens any document and reads any bytes as its first object, shard indexes
// included. Whatever reads has to survive being written back.
func FuzzArray(f *testing.F) {
	for seed := range 40 {
		d, s := newDice(seed), memstore.New()
		shape := d.shape(d.IntN(3))
		doc := d.document(shape, false)
		a := create(f, s, "", doc)
		check(f, zarr.Write(f.Context(), a, count(int(product(shape)))))
		c, _ := a.Locate(f.Context(), make([]int64, len(shape))...)
		f.Add(doc, []byte(testkit.Contents(f, s)[c.Key]))
	}
	f.Add(`{"zarr_format":3,"node_type":"group","consolidated_metadata":{"kind":"inline","metadata":{"a/b":`+good+`}}}`, []byte{})
	f.Add(`{"zarr_consolidated_format":1,"metadata":{".zgroup":{"zarr_format":2},"a/.zarray":{}}}`, []byte{})
	f.Fuzz(func(t *testing.T, doc string, object []byte) {
		for _, name := range []string{"zarr.json", ".zarray", ".zmetadata"} {
			s := storeOf(t, map[string]string{name: doc})
			for _, key := range []string{"c", "c/0", "c.0", "c/0/0", "c.0.0", "0", "0.0", "0/0"} {
				put(t, s, key, string(object))
			}
			if n, err := zarr.OpenNode(t.Context(), s, "", zarr.WithLimits(zarr.Limits{ChunkBytes: 1 << 16})); err == nil {
				explore(t, n)
			}
		}
	})
}

func explore(t *testing.T, n *zarr.Node) {
	ctx := t.Context()
	n.Inspect()
	n.Attributes()
	if g, err := n.AsGroup(); err == nil {
		for member, err := range g.Members(ctx) {
			if err == nil {
				explore(t, member)
			}
		}
	}
	a, err := n.AsArray()
	if err != nil || len(a.Shape()) > 4 {
		return
	}
	where := make([]zarr.Index, len(a.Shape()))
	for i := range where {
		where[i] = zarr.Slice(0, 3, 1)
	}
	values, err := a.ReadValues(ctx, where...)
	if err == nil && a.WriteValues(ctx, values, where...) == nil {
		if _, err := a.ReadValues(ctx, where...); errors.As(err, new(*zarr.CorruptError)) {
			t.Fatalf("what was written does not read: %v", err)
		}
	}
}
