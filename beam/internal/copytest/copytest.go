// Package copytest holds what the tests of this module share: a source, a change of its
// layout, and the bytes that an uninterrupted local copy gives.
package copytest

import (
	"errors"
	"io"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/location"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/transfer"
)

// Options turns the source's v2 maps into sharded v3 time series.
func Options() transfer.Options {
	return transfer.Options{
		Format: 3,
		Chunks: transfer.Shape{Names: []string{"time", "y", "x"}, Lengths: []int64{-1, 4, 4}},
		Shards: transfer.Shape{Names: []string{"y", "x"}, Lengths: []int64{8, 16}},
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, loc string) store.Store {
	t.Helper()
	l, err := location.Open(t.Context(), loc, location.NoSync())
	check(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l.Store
}

// Source writes a consolidated hierarchy to loc, and returns the objects of its local copy.
func Source(t testing.TB, loc string) map[string]string {
	t.Helper()
	ctx, s := t.Context(), open(t, loc)
	g, err := zarr.CreateGroup(ctx, s, "", zarr.GroupSpec{Format: 2, Attributes: map[string]any{"title": "maps"}})
	check(t, err)
	maps, err := zarr.CreateArray(ctx, s, "maps", zarr.ArraySpec{
		Shape: []int64{12, 30, 40}, ChunkShape: []int64{1, 30, 40}, DataType: dtype.Uint16, Fill: 0, DimensionNames: []string{"time", "y", "x"},
	})
	check(t, err)
	values := make([]uint16, 12*30*40)
	for i := range values {
		if i%40 >= 16 { // the shards on the left hold only fill
			values[i] = uint16(i * i)
		}
	}
	check(t, zarr.Write(ctx, maps, values))
	names, err := zarr.CreateArray(ctx, s, "more/names", zarr.ArraySpec{Shape: []int64{3}, ChunkShape: []int64{2}, DataType: dtype.String})
	check(t, err)
	check(t, errors.Join(zarr.Write(ctx, names, []string{"a", "", "ç"}), g.Consolidate(ctx)))

	node, err := zarr.OpenNode(ctx, s, "")
	check(t, err)
	local := t.TempDir()
	check(t, transfer.Copy(ctx, node, open(t, local), "", Options()))
	return Objects(t, local)
}

// Objects returns all that is stored at loc, by key.
func Objects(t testing.TB, loc string) map[string]string {
	t.Helper()
	s, objects := open(t, loc), map[string]string{}
	for e, err := range s.List(t.Context(), "", store.ListOptions{Recursive: true}) {
		check(t, err)
		got, err := s.Get(t.Context(), e.Key, store.GetOptions{})
		check(t, err)
		data, err := io.ReadAll(got.Body)
		check(t, errors.Join(err, got.Body.Close()))
		objects[e.Key] = string(data)
	}
	return objects
}

// Same fails the test unless loc holds exactly the wanted objects.
func Same(t testing.TB, loc string, want map[string]string) {
	t.Helper()
	got := Objects(t, loc)
	for key, data := range want {
		if found, ok := got[key]; !ok || found != data {
			t.Errorf("%s is missing, or is not what a local copy has", key)
		}
	}
	if len(got) != len(want) || len(want) < 10 {
		t.Errorf("there are %d objects, and a local copy has %d", len(got), len(want))
	}
}
