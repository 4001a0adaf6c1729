// Package ome holds the rules of OME-Zarr, where a group is an image and its arrays are levels.
package ome

import (
	"slices"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/meta"
)

// Convention answers the questions of package convention.
type Convention struct{}

// IsImage knows both OME-Zarr 0.4, and 0.5 with its attribute "ome". A pyramid of maps in GeoZarr
// has an object in place of the list, and its zeros may well be missing.
func (Convention) IsImage(group *meta.Node) bool {
	attrs := group.Attributes()
	return attrs.Get("multiscales").IsList() || attrs.Get("ome").Object().Get("multiscales").IsList()
}

// Owns tells OME-Zarr from the pyramids that borrow its words, as those of maps do. They have
// no axes, and either no version or groups for levels.
func (Convention) Owns(attrs jsondoc.Object, isGroup func(path string) bool) bool {
	return slices.ContainsFunc(Metadata(attrs).Get("multiscales").List(), func(v jsondoc.Value) bool {
		entry := v.Object()
		levels := pathsIn(entry.Get("datasets"))
		return isNamespaced(attrs) || entry.Get("axes") != nil || entry.Get("version") != nil && len(levels) > 0 && !isGroup(levels[0])
	})
}
