package transfer_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

var fine, coarse = resolution{shape: []int64{4, 4}, scale: []float64{1, 1}}, resolution{shape: []int64{2, 2}, scale: []float64{2, 2}}

func wantPixels(t *testing.T, s store.Store, path string, want ...int32) {
	t.Helper()
	if got := must(zarr.Read[int32](t.Context(), must(zarr.OpenArray(t.Context(), s, path)))); !slices.Equal(got, want) {
		t.Errorf("%s has %v, want %v", path, got, want)
	}
}

func TestAPyramidKeepsAFinestLevelThatIsListedLast(t *testing.T) {
	s := memstore.New()
	putImage(t, s, "", "yx", "", coarse, fine)
	before := keys(t, s)
	wantError(t, transfer.Pyramid(t.Context(), node(t, s, ""), transfer.Options{}), "the level 1 is larger than 0")
	if got := keys(t, s); got != before {
		t.Errorf("it has the keys %s", got)
	}
}

func TestAPyramidKeepsAnImagesOnlyPixels(t *testing.T) {
	s := memstore.New()
	putImage(t, s, "", "yx", "", fine, coarse)
	check(t, zarr.Write(t.Context(), must(zarr.OpenArray(t.Context(), s, "0")), make([]int32, 16)))
	check(t, s.Delete(t.Context(), "0/0.0", store.Condition{}))
	wantError(t, transfer.Pyramid(t.Context(), node(t, s, ""), transfer.Options{Levels: 2}), "would erase the pixels of 1")
	wantPixels(t, s, "1", 1, 2, 3, 4)
	check(t, transfer.Pyramid(t.Context(), node(t, s, ""), transfer.Options{Levels: 2, Overwrite: true}))
	wantPixels(t, s, "1", 0, 0, 0, 0)
}

func TestANewLevelTakesNoStrayChunks(t *testing.T) {
	s := memstore.New()
	putImage(t, s, "", "yx", "", fine)
	check(t, zarr.Write(t.Context(), must(zarr.OpenArray(t.Context(), s, "0")), make([]int32, 16)))
	put(t, s, "1/0/0", "of a former level")
	opts := transfer.Options{Levels: 2}
	dst := copied(t, s, opts)
	check(t, transfer.Pyramid(t.Context(), node(t, s, ""), opts))
	for _, made := range []store.Store{dst, s} {
		wantPixels(t, made, imageAt(t, made, "").Levels[1].Path, 0, 0, 0, 0)
	}
}

func TestLabelsWithoutTheirImageGetNoMeans(t *testing.T) {
	s := must(filestore.Open(t.TempDir()))
	putImage(t, s, "", "yx", "", fine)
	putGroup(t, s, "labels", `{"labels":["cells"]}`)
	putImage(t, s, "labels/cells", "yx", "", fine)
	check(t, zarr.Write(t.Context(), must(zarr.OpenArray(t.Context(), s, "labels/cells/0")), []int32{8, 8, 4, 4, 8, 0, 4, 40, 0, 0, 2, 2, 0, 12, 2, 2}))
	for from, level := range map[string]string{"labels": "cells/1", "labels/cells": "1", "labels/cells/0": "1"} {
		dst := memstore.New()
		check(t, transfer.Copy(t.Context(), node(t, s, from), dst, "", transfer.Options{Levels: 2}))
		wantPixels(t, dst, level, 8, 4, 0, 2)
	}
}

func TestSpatialDataKeepsItsCoordinateSystems(t *testing.T) {
	const systems = `"coordinateTransformations":[{"type":"scale","scale":[2,2],"input":{"name":"yx"},"output":{"name":"global"}},` +
		`{"type":"affine","affine":[[0,1,5],[1,0,7]],"input":{"name":"yx"},"output":{"name":"aligned"}}]`
	s := memstore.New()
	putImage(t, s, "", "yx", "", fine)
	putGroup(t, s, "", strings.Replace(attributesOf(t, s, ""), `"version":"0.4"`, `"version":"0.4-dev-spatialdata",`+systems, 1))
	wantError(t, transfer.Copy(t.Context(), node(t, s, ""), memstore.New(), "", transfer.Options{Select: "y=2:"}), "named coordinate systems")
	corner, newer := copied(t, s, transfer.Options{Select: "y=:2"}), copied(t, s, transfer.Options{Format: 3})
	check(t, transfer.Pyramid(t.Context(), node(t, s, ""), transfer.Options{Levels: 2}))
	for made, version := range map[store.Store]string{s: "0.4", corner: "0.4", newer: "0.5"} {
		if got := attributesOf(t, made, ""); !strings.Contains(got, systems) || !strings.Contains(got, `"`+version+`-dev-spatialdata"`) {
			t.Errorf("it has the attributes %s", got)
		}
	}
	if got := imageAt(t, s, "").Physical(1).Scale; !slices.Equal(got, []float64{4, 4}) {
		t.Errorf("the new level has the scale %v", got)
	}
}

func TestAPhotographsColoursAreNotAveraged(t *testing.T) {
	s := memstore.New()
	must(zarr.CreateArray(t.Context(), s, "", zarr.ArraySpec{Shape: []int64{48, 64, 3}, DataType: dtype.Uint8}))
	wantError(t, transfer.Copy(t.Context(), node(t, s, ""), memstore.New(), "", transfer.Options{Levels: 2}), "like colours")
}

func TestFewerLevelsThanBeforeGetANote(t *testing.T) {
	s := memstore.New()
	putImage(t, s, "", "yx", "", fine, coarse)
	notes := must(transfer.NewPyramidPlan(t.Context(), node(t, s, ""), transfer.Options{})).Notes()
	if !strings.Contains(strings.Join(notes, "\n"), "is left with 1 of 2 levels") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestLevelsThatTwoGroupsListStay(t *testing.T) {
	s := memstore.New()
	putImage(t, s, "inner", "yx", "", fine, coarse)
	putGroup(t, s, "", strings.ReplaceAll(attributesOf(t, s, "inner"), `"path":"`, `"path":"inner/`))
	wantError(t, transfer.Pyramid(t.Context(), node(t, s, ""), transfer.Options{Levels: 1}), "a group above lists")
	wantPixels(t, s, "inner/1", 1, 2, 3, 4)
}
