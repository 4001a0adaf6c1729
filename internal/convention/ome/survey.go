package ome

import (
	"cmp"
	"errors"
	"slices"

	"github.com/zarr/zarr/internal/base/jsondoc"
)

// SeriesGroup is the member of a group in bioformats2raw's layout that may list its images.
const SeriesGroup = "OME"

// A Plate has the names of its rows and columns, and the paths of its wells.
type Plate struct {
	Version string   `json:"version"`
	Name    string   `json:"name"`
	Rows    []string `json:"rows"`
	Columns []string `json:"columns"`
	Wells   []string `json:"wells"`
}

// Plate returns the one that a group's attributes describe, or nil.
func (Convention) Plate(attrs jsondoc.Object) *Plate {
	own, _ := split(attrs, "")
	plate := own.Get("plate").Object()
	if plate == nil {
		return nil
	}
	return &Plate{
		Version: cmp.Or(text(own.Get("version")), text(plate.Get("version"))), Name: text(plate.Get("name")),
		Rows: namesIn(plate.Get("rows")), Columns: namesIn(plate.Get("columns")), Wells: pathsIn(plate.Get("wells")),
	}
}

// WithoutLevels takes those that are gone out of a group's images. It fails if one would have none left.
func (Convention) WithoutLevels(attrs jsondoc.Object, gone func(path string) bool) (_ jsondoc.Object, err error) {
	attrs = editMetadata(attrs, func(own jsondoc.Object) jsondoc.Object {
		return editEach(own, "multiscales", func(_ int, entry jsondoc.Object) jsondoc.Object {
			all := entry.Get("datasets").List()
			left := slices.DeleteFunc(slices.Clone(all), func(v jsondoc.Value) bool {
				at, ok := memberPath(v.Object().Get("path"))
				return ok && gone(at)
			})
			if len(left) == len(all) {
				return entry
			} else if len(left) == 0 {
				err = errors.New("the image would have no level left: delete the whole image")
			}
			return entry.With("datasets", jsondoc.ListOf(left...))
		})
	})
	return attrs, err
}
