package cli

import (
	"context"
	"fmt"

	"github.com/zarr/zarr/internal/app/display"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/jobs/coordinate"
	"github.com/zarr/zarr/internal/nd/index"
)

// labels gives up on a coordinate that cannot be read, with a warning, since the values still can be.
func (j readJob) labels(ctx context.Context, picks index.Picks) []*display.Label {
	labels := make([]*display.Label, len(picks))
	for i, pick := range picks {
		c, err := j.firstLabels(ctx, i)
		if err != nil && ctx.Err() == nil {
			j.warn(fmt.Errorf("the column %s has positions: %w", j.stored.Core.DimensionNames[pick.Axis], err))
		}
		if err != nil || c == nil {
			continue
		}
		if c.part.Coding.NoClock != nil {
			j.warn(fmt.Errorf("%s: %w", c.part.Name, c.part.Coding.NoClock))
		}
		labels[i] = &display.Label{Text: c.text, Words: element.IsText(c.part.Coding.Stored)}
	}
	return labels
}

// labelsAtOnce bounds what is held of a coordinate, which may be as long as the array.
const labelsAtOnce = 1 << 18

// A column gives the texts of a coordinate along a pick.
type column struct {
	node *core.Node // nil if part is all that is picked
	pick index.Pick

	start int64 // of part, in the pick
	part  *coordinate.Coordinate
	texts []string // of part, once they were needed
}

// firstLabels returns the column of pick number i, or nil if that has no coordinate.
func (j readJob) firstLabels(ctx context.Context, i int) (_ *column, err error) {
	a, c := j.stored.Core, &column{pick: j.stored.Picks[i]}
	if c.pick.Count <= labelsAtOnce || c.pick.Width > 0 {
		if c.part, err = j.selection.Along(ctx, i); c.part == nil {
			return nil, err
		}
		c.texts = make([]string, c.part.Len())
		return c, err
	}
	if c.node, err = j.finder.Dimension(ctx, a.DimensionNames[c.pick.Axis], a.Shape[c.pick.Axis]); c.node == nil {
		return nil, err
	}
	return c, c.load(ctx, 0)
}

func (c *column) load(ctx context.Context, start int64) (err error) {
	pick := c.pick
	pick.Start, pick.Count = pick.Start+start*pick.Step, min(pick.Count-start, labelsAtOnce)
	c.start, c.texts = start, make([]string, pick.Count)
	c.part, err = coordinate.LoadPart(ctx, c.node, pick)
	return err
}

func (c *column) text(ctx context.Context, i int64) (string, error) {
	if i < c.start || i >= c.start+int64(len(c.texts)) {
		if err := c.load(ctx, i); err != nil {
			return "", err
		}
	}
	if i -= c.start; c.texts[i] == "" {
		c.texts[i] = c.part.Text(int(i))
	}
	return c.texts[i], nil
}
