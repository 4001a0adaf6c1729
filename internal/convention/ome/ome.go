// Package ome holds the rules of OME-Zarr, where a group is an image and its arrays are levels.
package ome

import (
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
