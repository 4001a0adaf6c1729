// Package dataset reads arrays by what they mean under the CF conventions, as netCDF and xarray
// write them: it selects by date and place, undoes packing, and knows missing values and each calendar.
//
// # Conditions
//
// [Select] takes conditions on coordinates, divided by commas:
//
//	lat=52.5                        the nearest, unless that is more than a step outside
//	lat=35:70                       a range with both ends; either may be left out
//	lon=-20:30                      longitudes wrap, and come in one piece
//	time=2023-03                    all of a period
//	time=2023-03-01T06:00..2023-06  ".." stands for ":" in any range
//	level=[500,850]                 a list
//	station=Berlin                  a text; one with a comma or a bracket needs double quotes
//
// A name is that of a dimension, or of a coordinate with one dimension that the array lists. A
// single value drops its axis. A date does so if it is a day or less, and the coordinate is no finer.
// Conditions along one dimension pick what meets them all. It is an error if one picks nothing.
//
// Coordinates are looked for beside the array, and then in the groups above it. So its store has to
// reach its group, or be a store.Nested, as those of folders and of web servers are.
//
// A level of an OME-Zarr image has the image's axes for dimensions, and for coordinates the names of
// the channels and the centres of its own pixels, in the units of the axes.
//
// This package imports no cloud SDK.
package dataset

import (
	"context"
	"fmt"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
)

// Contents are the names of a group's arrays, sorted, by what they are for.
type Contents struct {
	Data        []string
	Coordinates []string // those of dimensions, and those that an array or the group lists
	Others      []string // what describes coordinates: bounds, grid mappings, the areas of cells
}

// List sorts the arrays that lie directly in a group. It reads no values.
func List(ctx context.Context, g *zarr.Group) (Contents, error) {
	group := core.Of(g)
	nodes := map[string]*core.Node{g.Path(): group}
	var paths []string
	for _, m := range group.Members(ctx) {
		if m.Err != nil {
			return Contents{}, fmt.Errorf("/%s: %w", m.Path, m.Err)
		} else if m.Node.Entry().Array {
			nodes[m.Path], paths = m.Node, append(paths, m.Path)
		}
	}
	roles := core.DatasetOf(nodes)
	var c Contents
	for _, path := range paths {
		switch _, name := meta.Split(path); {
		case roles.IsData(path):
			c.Data = append(c.Data, name)
		case roles.Role(path) == role.Coordinate:
			c.Coordinates = append(c.Coordinates, name)
		default:
			c.Others = append(c.Others, name)
		}
	}
	return c, nil
}
