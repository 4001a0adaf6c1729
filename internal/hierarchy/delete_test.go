package hierarchy

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/format/meta"
)

func TestChunksGoOnlyOnceNoMetadataPromisesThem(t *testing.T) {
	for format, want := range map[int]string{
		2: "delete g/.zgroup, delete g/a/.zarray, put .zmetadata, delete g/a/0",
		3: "delete g/zarr.json, delete g/a/zarr.json, put zarr.json, delete g/a/0",
	} {
		f := sample(t, format, true)
		check(t, f.Delete(t.Context(), "g"))
		same(t, f.requests(append(strings.Split(want, ", "), "put")...), want)
		same(t, f.keys(), map[int]string{2: ".zgroup .zmetadata", 3: "zarr.json"}[format])
	}
}

func TestVacateKeepsTheRecordsOfAJob(t *testing.T) {
	f := sample(t, 3, false)
	f.put("g/"+Journal, "{}")
	f.put("g/"+Staging+"/zarr.json", "{}")
	const records = "g/.gozarr-copy g/.gozarr-copy.new/zarr.json "
	var between string
	check(t, f.Vacate(t.Context(), "g", Replacement{SetAside: func(context.Context) error {
		between = f.keys()
		return nil
	}}))
	same(t, between, records+"g/a/0 zarr.json")
	same(t, f.keys(), records+"zarr.json")
}

func TestVacateRemovesNothingUnconfirmed(t *testing.T) {
	f := sample(t, 3, false)
	if err := f.Vacate(t.Context(), "g", Replacement{Confirm: func(context.Context) error { return io.EOF }}); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
	same(t, f.requests("delete"), "")
}

func TestClearEmptiesOneFolder(t *testing.T) {
	f := newFixture(t)
	for _, key := range []string{"temp/0", "temp/c/1", "temp2/0"} {
		f.put(key, "")
	}
	check(t, Clear(t.Context(), f.Budget, f.Store, "temp"))
	same(t, f.keys(), "temp2/0")
}

func TestAHierarchyTooDeepToWalkCanBeDeleted(t *testing.T) {
	f := newFixture(t)
	check(t, create(t.Context(), f.Tree, strings.Repeat("g/", meta.MaxDepth+2)+"a", array(3, 1)))
	check(t, f.Delete(t.Context(), "g"))
	same(t, f.keys(), "zarr.json")
}
