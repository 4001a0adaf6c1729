// Package cf holds the CF conventions, and the way in which xarray stores them in Zarr.
package cf

import (
	"slices"

	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd/index"
)

// Convention answers the questions of package convention.
type Convention struct{}

// Title returns the most readable of a node's names.
func (Convention) Title(n *meta.Node) string {
	for _, name := range []string{"long_name", "title", "standard_name"} {
		if text, ok := n.Attributes().Get(name).Text(); ok {
			return text
		}
	}
	return ""
}

// Select leaves each array of a group the terms that name one of its dimensions.
func (Convention) Select(groups []*meta.Node, arrays []*layout.Layout, selections [][]index.Term) error {
	for i, l := range arrays {
		selections[i] = slices.DeleteFunc(selections[i], func(t index.Term) bool {
			return len(groups) > 0 && !slices.Contains(l.DimensionNames, t.Name)
		})
	}
	return nil
}
