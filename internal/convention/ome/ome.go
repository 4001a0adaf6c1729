// Package ome holds the rules of OME-Zarr, where a group is an image and its arrays are levels.
package ome

import (
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd/index"
)

// Convention answers the questions of package convention.
type Convention struct{}

// Select refuses to cut an image along a dimension in whose length its arrays differ.
func (c Convention) Select(groups []*meta.Node, arrays []*layout.Layout, selections [][]index.Term) error {
	if !slices.ContainsFunc(groups, c.IsImage) {
		return nil
	}
	lengths := map[string]int64{}
	for i, l := range arrays {
		for _, t := range selections[i] {
			axis := slices.Index(l.DimensionNames, t.Name)
			if axis < 0 {
				continue
			}
			if length, seen := lengths[t.Name]; seen && length != l.Shape[axis] {
				return fmt.Errorf("the levels of an OME-Zarr image differ in scale along %q, so the same positions are different regions: copy one level", t.Name)
			}
			lengths[t.Name] = l.Shape[axis]
		}
	}
	return nil
}

// IsImage knows both OME-Zarr 0.4, and 0.5 with its attribute "ome". A pyramid of maps in GeoZarr
// has an object in place of the list, and its zeros may well be missing.
func (Convention) IsImage(group *meta.Node) bool {
	attrs := group.Attributes()
	return attrs.Get("multiscales").IsList() || attrs.Get("ome").Object().Get("multiscales").IsList()
}
