package serve

import (
	"context"
	"math"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/app/picture"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/jobs/coordinate"
)

// maxLinks bounds the arrays that are looked at for one page.
const maxLinks = 16

// orientCurved finds north and east on a grid that gives each cell its own latitude and
// longitude, as ocean and regional models do. It goes by the middle of the grid.
func (s *Server) orientCurved(ctx context.Context, n *core.Node, around *coordinate.Finder, axes []axis) error {
	l := n.Layout()
	slopes := map[role.Direction]map[int]float64{} // by the array's axis
	links := slices.DeleteFunc(convention.Links(l.Node), func(link role.Link) bool { return link.Role != role.Coordinate })
	for _, link := range links[:min(len(links), maxLinks)] {
		found, err := around.Array(ctx, link.Name)
		if err != nil {
			return err
		} else if found == nil {
			continue
		}
		direction, names := convention.Direction(found.Name(), found.Entry().Node), found.Layout().DimensionNames
		if direction != role.Latitude && direction != role.Longitude || len(names) < 2 || slopes[direction] != nil {
			continue
		}
		first, second := slices.Index(l.DimensionNames, names[len(names)-2]), slices.Index(l.DimensionNames, names[len(names)-1])
		if first < 0 || second < 0 || first == second {
			continue
		}
		slope, err := s.slopeOf(ctx, found)
		if err != nil {
			return err
		}
		slopes[direction] = map[int]float64{first: slope[0], second: slope[1]}
	}
	north, east := slopes[role.Latitude], slopes[role.Longitude]
	for y := range north {
		for x := range east {
			// Of the two ways to pair them, the right one has the steeper slopes.
			if math.Abs(north[y]*east[x]) > math.Abs(north[x]*east[y]) {
				axes[y].direction, axes[y].Course = role.Y, &course{Upwards: north[y] > 0, Leftwards: north[y] < 0}
				axes[x].direction, axes[x].Course = role.X, &course{Upwards: east[x] > 0, Leftwards: east[x] < 0}
			}
		}
	}
	return nil
}

// slopeOf returns how an array of degrees changes along its last two axes. Both are 0 or NaN if that cannot be told.
func (s *Server) slopeOf(ctx context.Context, n *core.Node) (slope [2]float64, err error) {
	a, err := n.Readable()
	if err != nil {
		return slope, nil //nolint:nilerr // its own page says why, and asking again will not help
	}
	c, _ := convention.Coding(a.Layout, convention.Surroundings{}) // stored numbers run the same way
	rank := len(a.Shape)
	w := window{make([]int64, rank), slices.Repeat([]int64{1}, rank), slices.Repeat([]int64{1}, rank)}
	for i := rank - 2; i < rank; i++ {
		w.Start[i], w.Count[i], w.Step[i] = (a.Shape[i]-1)/2, 2, max(a.Shape[i]/8, 1)
	}
	if !c.HasNumbers() || slices.Min(a.Shape) < 1 || slices.Min(a.Shape[rank-2:]) < 2 || !newMeter(a).price(w).within(1) {
		return slope, nil
	}
	_, err = request{w, a, newMeter(a), c}.read(ctx, s.reading, w, func(_ *frame, c coding.Coding, values dtype.Values) error {
		x, err := picture.Numbers(c, values)
		if err == nil {
			slope = [2]float64{math.Remainder(x[2]-x[0], coordinate.Turn), math.Remainder(x[1]-x[0], coordinate.Turn)}
		}
		return err
	})
	return slope, err
}
