package coordinate

import (
	"bytes"
	"context"
	"fmt"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
)

// maxBytes bounds a coordinate that is held in memory.
const maxBytes = 1 << 30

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
	if err := n.Check(); err != nil {
		return nil, err
	}
	return LoadPart(ctx, n, index.Box(nil, n.Layout().Shape)[0])
}

// LoadPart reads those values of a coordinate that a pick along one axis of another array takes.
func LoadPart(ctx context.Context, n *core.Node, pick index.Pick) (_ *Coordinate, err error) {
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
	if c.Coding, err = convention.Coding(a.Layout, convention.Surroundings{}); err != nil {
		return nil, err
	}
	if len(a.DimensionNames) > 0 {
		c.Dimension = a.DimensionNames[0]
	}
	c.Direction = convention.Direction(c.Name, a.Node)
	picks := index.Box(nil, a.Shape)
	picks[0] = pick
	picks[0].Axis, picks[0].Dropped = 0, false
	count, fits := nd.Product(element.Fitting(a.Type, maxBytes), picks.Shape()...)
	if !fits {
		return nil, fault.FixedLimit("its size in bytes", maxBytes)
	}
	c.Values = element.Make(a.Type, int(count))
	if err := a.ReadInto(ctx, picks.Selection(), c.Values, maxBytes); err != nil {
		return nil, err
	}
	if len(a.Shape) > 1 {
		c.joinCharacters(int(pick.Count), int(a.Shape[1]))
	}
	return c, nil
}

func (c *Coordinate) joinCharacters(count, width int) {
	texts := make([]string, count)
	for i := range texts {
		text, _, _ := bytes.Cut(c.Values.Bytes[i*width:][:width], []byte{0})
		texts[i] = string(bytes.TrimRight(text, " ")) // Fortran pads with blanks
	}
	c.Coding, c.Values = coding.Plain(dtype.String), dtype.Values{Strings: texts}
}

// Len returns the number of values.
func (c *Coordinate) Len() int { return element.Len(c.Coding.Stored, c.Values) }

// Text returns value i as people read it, or "" if it is missing.
func (c *Coordinate) Text(i int) string {
	if c.Coding.IsMissing(c.Values, i) {
		return ""
	}
	if text, err := element.Text(c.Coding.Stored, c.Values, i); err == nil && element.IsText(c.Coding.Stored) {
		return text
	}
	return string(c.Coding.AppendText(nil, c.Values, i))
}
