package serve

import (
	"cmp"
	"context"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/app/display"
	"github.com/zarr/zarr/internal/app/picture"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/jobs/coordinate"
)

// An axis is what the metadata says of one dimension.
type axis struct {
	Coordinate string `json:"coordinate"` // the path of the array that labels it, or ""
	Units      string `json:"units"`
	Numeric    bool   `json:"numeric"`
	Dated      bool   `json:"dated"`
	Failure    string `json:"failure"` // why the search for coordinates did not end

	// Course is set on a curved grid, where the axis's own coordinate does not say which way is north.
	Course *course `json:"course"`

	direction role.Direction
}

func (s *Server) axes(ctx context.Context, n *core.Node, around *coordinate.Finder) []axis {
	l := n.Layout()
	axes := make([]axis, len(l.Shape))
	_, own := meta.Split(n.Entry().Path)
	for i, name := range l.DimensionNames {
		a := &axes[i]
		a.direction = convention.Direction(name, nil)
		if name == own {
			continue
		}
		found, err := findCoordinate(ctx, around, name, l.Shape[i])
		if err != nil {
			a.Failure = display.WithFlags(err.Error())
		} else if found != nil {
			s.handles.keep(found)
			c, _ := convention.Coding(found.Layout(), convention.Surroundings{}) // a request for labels reports a failure
			a.Coordinate, a.Units = found.Entry().Path, shorten(c.Units, maxCaption)
			a.Numeric, a.Dated = c.HasNumbers(), c.Clock != nil || c.Stored.Kind() == dtype.KindDatetime
			a.direction = convention.Direction(name, found.Entry().Node)
		}
	}
	givesNorth := func(a axis) bool {
		return a.Coordinate != "" && (a.direction == role.Latitude || a.direction == role.Y)
	}
	if len(axes) >= 2 && !slices.ContainsFunc(axes, givesNorth) {
		if err := s.orientCurved(ctx, n, around, axes); err != nil {
			for i := range axes {
				axes[i].Failure = cmp.Or(axes[i].Failure, display.WithFlags(err.Error()))
			}
		}
	}
	return axes
}

// findCoordinate also takes an array that has the dimension's name and length, but does not name its own dimension.
func findCoordinate(ctx context.Context, around *coordinate.Finder, name string, length int64) (*core.Node, error) {
	n, err := around.Dimension(ctx, name, length)
	if n == nil && err == nil {
		n, err = around.Array(ctx, name)
		if n != nil && (len(n.Layout().DimensionNames) > 0 || !slices.Equal(n.Layout().Shape, []int64{length})) {
			n = nil
		}
	}
	return n, err
}

// short is the most positions of an axis that is more likely channels than a side of a picture.
const short = 4

// openingAxes returns the axes down and across the first picture of an array, and that of its first line.
func openingAxes(shape []int64, axes []axis) (y, x, along int) {
	if len(shape) < 2 {
		return 0, 0, 0
	}
	find := func(directions ...role.Direction) int {
		for i, a := range slices.Backward(axes) {
			if shape[i] > 1 && slices.Contains(directions, a.direction) {
				return i
			}
		}
		return -1
	}
	if y, x = find(role.Latitude, role.Y), find(role.Longitude, role.X); y < 0 || x < 0 {
		y, x = picture.Plane(planeShape(shape, axes))
	}
	upright := map[role.Direction]int{role.Up: 2, role.Down: 2, role.Latitude: 1, role.Y: 1, role.Longitude: -1, role.X: -1}
	if upright[axes[x].direction] > upright[axes[y].direction] {
		y, x = x, y
	}
	if along = find(role.Time); along >= 0 {
		return y, x, along
	}
	for i, length := range shape {
		if length > short && i != y && i != x {
			return y, x, i
		}
	}
	return y, x, x
}

// planeShape leaves time and height to sliders, or only time, as far as two long axes remain.
func planeShape(shape []int64, axes []axis) []int64 {
	for _, aside := range [][]role.Direction{{role.Time, role.Up, role.Down}, {role.Time}} {
		rest, long := slices.Clone(shape), 0
		for i, a := range axes {
			if slices.Contains(aside, a.direction) {
				rest[i] = 1
			} else if rest[i] > short {
				long++
			}
		}
		if long >= 2 {
			return rest
		}
	}
	return shape
}
