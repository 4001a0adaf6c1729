package ome

import (
	"cmp"

	"github.com/zarr/zarr/internal/base/jsondoc"
)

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

// Wells returns the paths of the wells that a plate lists.
func (Convention) Wells(attrs jsondoc.Object) []string {
	return pathsIn(Metadata(attrs).Get("plate").Object().Get("wells"))
}

// WithFields describes a well that does not list its images, at the given paths.
func (Convention) WithFields(attrs jsondoc.Object, images []string) jsondoc.Object {
	if Metadata(attrs).Get("well") != nil || len(images) == 0 {
		return attrs
	}
	fields := make([]jsondoc.Value, len(images))
	for i, at := range images {
		fields[i] = withText(nil, "path", at).Value()
	}
	well := jsondoc.Object{{Name: "images", Value: jsondoc.ListOf(fields...)}}
	return editMetadata(attrs, func(own jsondoc.Object) jsondoc.Object { return own.With("well", well.Value()) })
}

// Parts returns the paths of the wells that a plate lists, or of the images that a well lists.
func (c Convention) Parts(attrs jsondoc.Object) []string {
	return append(c.Wells(attrs), pathsIn(Metadata(attrs).Get("well").Object().Get("images"))...)
}
