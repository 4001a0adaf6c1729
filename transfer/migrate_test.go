package transfer_test

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

func migrate(t *testing.T, s store.Store, path string, opts transfer.MigrateOptions) error {
	_, err := transfer.Migrate(t.Context(), node(t, s, path), opts)
	return err
}

func TestMigrateInterruptedAtEveryChange(t *testing.T) {
	old, want, opts := dataset(t, 2), dataset(t, 2), transfer.MigrateOptions{RemoveV2: true}
	counted := watch(want, -1)
	check(t, migrate(t, counted, "", opts))
	if len(counted.puts) != 5 || strings.Contains(keys(t, want), ".z") {
		t.Fatalf("wrote %v, and left %s", counted.puts, keys(t, want))
	}
	must(zarr.OpenArray(t.Context(), want, "air/t", zarr.WithConsolidated(zarr.ConsolidatedRequire)))
	for cut, finished := 0, false; !finished; cut++ {
		s := dataset(t, 2)
		err := migrate(t, watch(s, cut), "", opts)
		finished = err == nil
		if !finished && !errors.Is(err, errCut) {
			t.Fatal(err)
		}
		for _, path := range []string{"air/t", "time", "x"} {
			sameValues(t, values(t, s, path), values(t, old, path))
		}
		check(t, migrate(t, s, "", opts))
		sameBytes(t, s, want)
	}
}

func TestMigrateChecksAllFirst(t *testing.T) {
	s := dataset(t, 2)
	put(t, s, "y/.zarray", `{"zarr_format": 2, "shape": [1], "chunks": [1], "dtype": "|O", "fill_value": null, "filters": [{"id": "json2"}]}`)
	put(t, s, "z/.zarray", `{"zarr_format": 2, "shape": [1], "chunks": [1], "dtype": "<i4", "fill_value": 0, "compressor": {"id": "odd"}}`)
	before := testkit.Contents(t, s)
	err := migrate(t, s, "", transfer.MigrateOptions{RemoveV2: true})
	wantError(t, err, `y/.zarray: Zarr v3 has no equivalent of "json2"`)
	wantError(t, err, `z/.zarray: unsupported codec "odd"`)
	wantError(t, migrate(t, s, "x", transfer.MigrateOptions{}), "from its root")
	if !maps.Equal(testkit.Contents(t, s), before) {
		t.Fatal("the store has changed")
	}
}

func TestMigrateKeepsLaterChanges(t *testing.T) {
	s := dataset(t, 2)
	check(t, migrate(t, s, "", transfer.MigrateOptions{}))
	check(t, must(zarr.OpenArray(t.Context(), s, "x")).Resize(t.Context(), 9))
	check(t, migrate(t, s, "", transfer.MigrateOptions{RemoveV2: true}))
	if got := member(t, s, "x/zarr.json", "shape"); got != "[9]" {
		t.Fatal(got)
	}
}

func TestMigrateLosesNoArrayOfTheConsolidatedCopy(t *testing.T) {
	s := dataset(t, 2)
	check(t, s.Delete(t.Context(), "x/.zarray", store.Condition{}))
	wantError(t, migrate(t, s, "", transfer.MigrateOptions{RemoveV2: true}), "x is only described in .zmetadata")
}

func TestMigrateOddArrays(t *testing.T) {
	s := memstore.New()
	put(t, s, "nested/.zarray", `{"zarr_format": 2, "shape": [1, 2], "chunks": [1, 1], "dtype": ">i2", "fill_value": 3, "order": "F"}`)
	put(t, s, "nested/0/1", "\x01\x02")
	put(t, s, "times/.zarray", `{"zarr_format": 2, "shape": [1], "chunks": [1], "dtype": "<M8[s]", "fill_value": null}`)
	check(t, migrate(t, s, "", transfer.MigrateOptions{RemoveV2: true}))
	for path, want := range map[string]string{"nested": "\x03\x00\x02\x01", "times": strings.Repeat("\x00", 7) + "\x80"} {
		if got := string(values(t, s, path).Bytes); got != want {
			t.Errorf("%s has %q, want %q", path, got, want)
		}
	}
}

// Older versions of anndata write such names, and other readers of v3 take them.
func TestReservedNamesStay(t *testing.T) {
	s := memstore.New()
	put(t, s, "__categories/.zgroup", `{"zarr_format": 2}`)
	v3 := copied(t, s, transfer.Options{Format: 3})
	check(t, migrate(t, s, "", transfer.MigrateOptions{RemoveV2: true}))
	sameBytes(t, s, v3)
	if keys(t, s) != "__categories/zarr.json zarr.json" {
		t.Fatal(keys(t, s))
	}
}
