package coordinate

import (
	"context"
	"fmt"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
)

// These bound a coordinate that is held in memory. A search takes 8 more bytes for each value.
const (
	maxBytes  = 1 << 30
	maxValues = 1 << 27
)

// A Coordinate is the stored values of an array with one dimension, and what they mean.
// The characters of an array that has a second dimension for them are joined into texts.
type Coordinate struct {
	Name      string // of the array
	Dimension string
	Direction role.Direction
	Coding    coding.Coding
	Values    dtype.Values
}

// Load reads a whole coordinate.
func Load(ctx context.Context, n *core.Node) (*Coordinate, error) {
	return load(ctx, n, func(l *layout.Layout) (index.Picks, error) { return index.Box(nil, l.Shape), checkRank(l) })
}

// LoadPart reads those values of a coordinate that a pick along one axis of another array takes.
func LoadPart(ctx context.Context, n *core.Node, pick index.Pick) (*Coordinate, error) {
	return load(ctx, n, func(l *layout.Layout) (index.Picks, error) {
		if err := checkRank(l); err != nil {
			return nil, err
		}
		picks := index.Box(nil, l.Shape)
		picks[0] = pick
		picks[0].Axis, picks[0].Dropped = 0, false
		return picks, nil
	})
}

func checkRank(l *layout.Layout) error {
	if rank := convention.Rank(l); rank != 1 {
		return fmt.Errorf("it has %d dimensions, and not one", rank)
	}
	return nil
}

// loadScalar reads a coordinate that is one value.
func loadScalar(ctx context.Context, n *core.Node) (*Coordinate, error) {
	c, err := load(ctx, n, func(l *layout.Layout) (index.Picks, error) {
		if len(l.Shape) > 0 && !isOneText(l) {
			return nil, fmt.Errorf("it has the dimensions %q, and not one of the array's or none", l.DimensionNames)
		}
		return index.Box(nil, l.Shape), nil
	})
	if err == nil && c.Dimension != "" {
		c.Dimension = ""
		c.joinCharacters(1, c.Len())
	}
	return c, err
}

// isOneText reports whether an array may hold the characters of a single text.
func isOneText(l *layout.Layout) bool {
	return len(l.Shape) == 1 && element.IsCharacter(l.Type)
}

func load(ctx context.Context, n *core.Node, pick func(*layout.Layout) (index.Picks, error)) (_ *Coordinate, err error) {
	c := &Coordinate{Name: n.Name()}
	defer func() {
		if err != nil {
			err = fmt.Errorf("the coordinate %s: %w", c.Name, err)
		}
	}()
	a, err := n.Readable()
	if err != nil {
		return nil, err
	}
	picks, err := pick(a.Layout)
	if err != nil {
		return nil, err
	}
	if c.Coding, err = convention.Coding(a.Layout, convention.Surroundings{}); err != nil {
		return nil, err
	}
	if len(a.DimensionNames) > 0 {
		c.Dimension = a.DimensionNames[0]
	}
	c.Direction = convention.Direction(c.Name, a.Node)
	limit := min(element.Fitting(a.Type, maxBytes), maxValues)
	if len(a.Shape) > 1 {
		limit = maxBytes
	}
	count, fits := nd.Product(limit, picks.Shape()...)
	if !fits || len(picks) > 0 && picks[0].Count > maxValues {
		return nil, fault.FixedLimit("the number of its values", min(limit, maxValues))
	}
	c.Values = element.Make(a.Type, int(count))
	if err := a.ReadInto(ctx, picks.Selection(), c.Values, maxBytes); err != nil {
		return nil, err
	}
	if len(a.Shape) > 1 {
		c.joinCharacters(int(picks[0].Count), int(a.Shape[1]))
	}
	return c, nil
}

func (c *Coordinate) joinCharacters(count, width int) {
	texts := make([]string, count)
	for i := range texts {
		texts[i] = element.JoinCharacters(c.Values.Bytes[i*width:][:width])
	}
	c.Coding, c.Values = coding.Plain(dtype.String), dtype.Values{Strings: texts}
}

// at returns the values at some positions.
func (c *Coordinate) at(positions []int64) *Coordinate {
	part, t := *c, c.Coding.Stored
	part.Values = element.Make(t, len(positions))
	for i, at := range positions {
		nd.Fill(element.Slice(t, part.Values, i, i+1), element.Slice(t, c.Values, int(at), int(at)+1))
	}
	return &part
}

// WithClock returns the coordinate itself, unless it holds datetimes in a unit that no clock
// counts, such as months. It then returns the same times in another.
func (c *Coordinate) WithClock() (*Coordinate, error) {
	from := c.Coding.Stored
	if from.Kind() != dtype.KindDatetime || c.Coding.Clock != nil {
		return c, nil
	}
	unit := "ns"
	if name, _ := from.Unit(); name == "Y" || name == "M" {
		unit = "D"
	}
	to, _ := dtype.Datetime(unit, 1) // both exist
	other := *c
	other.Coding, other.Values = coding.Plain(to), element.Make(to, c.Len())
	return &other, element.Convert(to, other.Values, from, c.Values)
}

// Len returns the number of values.
func (c *Coordinate) Len() int { return element.Len(c.Coding.Stored, c.Values) }

// Text returns value i as people read it, or "" if it is missing.
func (c *Coordinate) Text(i int) string {
	if c.Coding.IsMissing(c.Values, i) {
		return ""
	}
	if element.IsText(c.Coding.Stored) {
		if text, err := element.Text(c.Coding.Stored, c.Values, i); err == nil {
			return text
		}
	}
	return string(c.Coding.AppendText(nil, c.Values, i))
}
