package interop

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

func TestZFPArraysAreReadCopiedAndMigrated(t *testing.T) {
	dir := t.TempDir()
	var arrays map[string][]byte
	ok(t, json.Unmarshal(peers.Run(t, peers.Zarr(t), "testdata/zfp_arrays.py", dir), &arrays))
	// In v3 zfpy would get other values from these filters than it did in v2, or in another order.
	notMigrated := []string{"v2 order F and delta", "v2 scaled", "v2 big-endian", "v2 quantized", "v2 rounded"}

	for name, want := range arrays {
		t.Run(name, func(t *testing.T) {
			check := func(s store.Store) *zarr.Array {
				t.Helper()
				a := need(zarr.OpenArray(t.Context(), s, "")).in(t)
				if got := need(a.ReadValues(t.Context())).in(t); !bytes.Equal(got.Bytes, want) {
					t.Errorf("the values are not zarr-python's in %s", a.Document())
				}
				var doc struct{ Codecs []codec.Config }
				ok(t, json.Unmarshal(a.Document(), &doc))
				has := func(name string) bool {
					return slices.ContainsFunc(doc.Codecs, func(c codec.Config) bool { return c.Name == name })
				}
				if has("bytes") && has("numcodecs.zfpy") {
					t.Errorf("there are two array-to-bytes codecs in %s", a.Document())
				}
				return a
			}
			source := folder(t, dir, name)
			a := check(source)
			for _, format := range []int{2, 3} {
				if format == 2 && name == "v3 sharded" {
					continue
				}
				copied := memstore.New()
				ok(t, transfer.Copy(t.Context(), &a.Node, copied, "", transfer.Options{Format: format}))
				check(copied)
			}
			if strings.HasPrefix(name, "v2") {
				_, err := transfer.Migrate(t.Context(), &a.Node, transfer.MigrateOptions{})
				if slices.Contains(notMigrated, name) {
					mentions(t, err, "zfpy")
					return
				}
				ok(t, err)
				kept := bytes.Contains(check(source).Document(), []byte(`"numcodecs.zfpy"`))
				equal(t, "the migrated array has zfpy", kept, true)
			}
		})
	}
}
