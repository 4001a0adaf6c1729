package serve

import (
	"context"
	"math"
	"net/url"
	"slices"

	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/jobs/coordinate"
	"github.com/zarr/zarr/internal/nd/index"
)

// labels returns what some elements of a coordinate stand for.
func (s *Server) labels(ctx context.Context, q url.Values) (any, error) {
	h, a, err := s.array(ctx, q.Get("path"))
	if err != nil {
		return nil, err
	}
	at, err := integers(q, "at")
	if err != nil {
		return nil, err
	}
	c, err := s.sample(ctx, h, a, at)
	if err != nil {
		return nil, err
	}
	labels := make([]string, len(at))
	for i := range labels {
		labels[i] = shorten(c.Text(i), maxText)
	}
	return labels, nil
}

// sample reads some positions of a coordinate.
func (s *Server) sample(ctx context.Context, h *handle, a *core.Array, at []int64) (c *coordinate.Coordinate, err error) {
	if convention.Rank(a.Layout) != 1 || len(at) == 0 || len(at) > maxTexts || slices.Max(at) >= a.Shape[0] {
		return nil, refuse("labels are from 1 to %d positions of an array with one dimension", maxTexts)
	}
	picks, err := index.Resolve([]index.Term{{Kind: index.Points, Coords: [][]int64{at}}}, a.Shape[:1], nil)
	if err != nil {
		return nil, err
	}
	m := newMeter(a)
	chunks, length := m.along(0, slices.Min(at), slices.Max(at), int64(len(at)))
	price := cost{chunks, length * m.itemSize}
	if len(a.Shape) > 1 && a.Shape[1] > 0 { // the characters of each text
		chunks, length = m.along(1, 0, a.Shape[1]-1, a.Shape[1])
		price = cost{price.Chunks * chunks, price.Bytes * length}
	}
	if !price.within(1) {
		return nil, refuse("the chunks of the coordinate %s are too large", h.Entry().Path)
	}
	err = s.reading.Memory.With(ctx, int64(price.Bytes), func() error {
		c, err = coordinate.LoadPart(ctx, h.Node, picks[0])
		return err
	})
	return c, err
}

// A course is how the values of a coordinate run.
type course struct {
	Upwards   bool `json:"upwards"`   // down a picture, position 0 belongs at the bottom
	Leftwards bool `json:"leftwards"` // across a picture, it belongs on the right

	// Where the numbers are evenly spaced, ticks can lie between them. Step is otherwise 0.
	First float64 `json:"first"`
	Step  float64 `json:"step"`
}

// course judges a coordinate by a few of its values.
func (s *Server) course(ctx context.Context, q url.Values) (any, error) {
	h, a, err := s.array(ctx, q.Get("path"))
	if err != nil || len(a.Shape) != 1 || a.Shape[0] < 2 {
		return course{}, err
	}
	last := a.Shape[0] - 1
	at := []int64{0, 1, last}
	for _, share := range []float64{0.13, 0.3, 0.5, 0.71, 0.9} {
		at = append(at, int64(share*float64(last)))
	}
	slices.Sort(at)
	at = slices.Compact(at)
	c, err := s.sample(ctx, h, a, at)
	if err != nil || !c.Coding.HasNumbers() || c.Coding.Clock != nil || number.IsTime(c.Coding.Stored) {
		return course{}, err
	}
	var positions, values []float64
	for i := range at {
		if x := c.Coding.Number(c.Values, i).Float(); number.IsFinite(x) && !c.Coding.IsMissing(c.Values, i) {
			positions, values = append(positions, float64(at[i])), append(values, x)
		}
	}
	return courseOf(c.Direction, positions, values), nil
}

func courseOf(direction role.Direction, positions, values []float64) (c course) {
	last := len(values) - 1
	if last < 1 {
		return c
	}
	step := (values[last] - values[0]) / (positions[last] - positions[0])
	growth := step
	if direction == role.Longitude && last > 1 {
		growth = math.Remainder(values[1]-values[0], coordinate.Turn) // the ends mislead across the seam
	}
	c.Upwards = growth > 0
	if direction == role.Down {
		c.Upwards = growth < 0
	}
	c.Leftwards = growth < 0 && slices.Contains([]role.Direction{role.Longitude, role.X, role.Latitude, role.Y}, direction)

	first := values[0] - positions[0]*step
	for i, x := range values {
		// Far larger numbers are too coarse as floats to tell.
		if even := math.Abs(x) < 1<<50 && math.Abs(first+positions[i]*step-x) < math.Abs(step)/50; !even {
			return c
		}
	}
	c.First, c.Step = first, step
	return c
}
