package extend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/jobs/coordinate"
)

// A dataset is the destination.
type dataset struct {
	*convention.Dataset
	root   string                // its path in its store
	nodes  map[string]*core.Node // by their paths from the root
	arrays []string              // those paths, sorted
	album  *convention.Album
}

func openDataset(ctx context.Context, root *core.Node) (*dataset, error) {
	d := &dataset{root: root.Entry().Path, nodes: map[string]*core.Node{}}
	for _, f := range root.Snapshot(ctx) {
		if f.Err != nil {
			return nil, f.Err
		}
		d.nodes[f.Name] = f.Node
		if f.Node.Entry().Array {
			d.arrays = append(d.arrays, f.Name)
		}
	}
	slices.Sort(d.arrays)
	d.Dataset = core.DatasetOf(d.nodes)
	d.album = d.Album()
	return d, d.album.Err()
}

// dimensions returns a name, or "", for each axis of the array at a path.
func (d *dataset) dimensions(path string) []string {
	if names := d.album.Axes(path); names != nil {
		return names
	}
	return dimensionsOf(d.nodes[path].Layout())
}

// has reports whether there is an array at the path, and it has the dimension.
func (d *dataset) has(path, dimension string) bool {
	n := d.nodes[path]
	return n != nil && n.Entry().Array && slices.Contains(d.dimensions(path), dimension)
}

// openDestination reads its own documents, and settles the dimension.
func (j *job) openDestination(ctx context.Context, path string) error {
	root, err := j.env.Open(ctx, path)
	if err != nil {
		return err
	}
	d, err := openDataset(ctx, root)
	if err != nil {
		return err
	}
	j.destination = d
	all, times := map[string]bool{}, map[string]bool{}
	for _, at := range d.arrays {
		for _, name := range d.dimensions(at) {
			var docs *meta.Node
			if coordinate, ok := d.Coordinate(at, name); ok {
				docs = d.nodes[coordinate].Entry().Node
			}
			all[name] = true
			if convention.Direction(name, docs) == role.Time || docs != nil && d.holdsDates(at, name) {
				times[name] = true
			}
		}
	}
	for _, at := range d.arrays {
		if m, _ := d.album.Level(at); m != nil && m.AxisOfType(multiscale.Time) >= 0 {
			times[m.Axes[m.AxisOfType(multiscale.Time)].Name] = true
		}
	}
	delete(all, "")
	list := func(names map[string]bool) string { return strings.Join(slices.Sorted(maps.Keys(names)), ", ") }
	switch {
	case len(all) == 0:
		return errors.New("the group has no array with names for its dimensions: append to one array at a time")
	case j.Dimension != "" && !all[j.Dimension]:
		return fmt.Errorf("the group has no dimension %q, but only %s", j.Dimension, list(all))
	case j.Dimension == "" && len(times) == 0:
		return fmt.Errorf("the group has no dimension of time, so AppendOptions.Dimension has to name one of %s", list(all))
	case j.Dimension == "" && len(times) > 1:
		return fmt.Errorf("the group has several dimensions of time, so AppendOptions.Dimension has to name one of %s", list(times))
	}
	j.Dimension = cmp.Or(j.Dimension, list(times))
	if err := j.eachImage(j.checkGrowth); err != nil {
		return err
	}
	return j.checkCoordinateInside(ctx, root)
}

// holdsDates reports whether the coordinate of one of an array's dimensions does.
func (d *dataset) holdsDates(at, dimension string) bool {
	coordinate, _ := d.Coordinate(at, dimension)
	c, _ := d.Coding(coordinate)
	return c.Clock != nil
}

// checkCoordinateInside refuses to lengthen a part of a dataset whose coordinate lies in a group above.
func (j *job) checkCoordinateInside(ctx context.Context, root *core.Node) error {
	d := j.destination
	lacks := slices.ContainsFunc(d.arrays, func(at string) bool {
		_, labelled := d.Coordinate(at, j.Dimension)
		return d.has(at, j.Dimension) && !labelled
	})
	if !lacks {
		return nil
	}
	above, err := coordinate.Around(root).Dimension(ctx, j.Dimension, -1)
	if above != nil {
		return fmt.Errorf("the coordinate %s lies in a group above, so append to that group", j.Dimension)
	}
	return err
}
