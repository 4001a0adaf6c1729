package blueprint

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
)

// A Shape is that of chunks or shards as a user asks for it. The zero value asks for none.
type Shape struct {
	Lengths    []int64  // -1 is a whole axis
	Names      []string // one for each length, or nil if they go by position
	Auto, None bool
}

// Check fails for a shape that suits no array.
func (s Shape) Check() error {
	switch {
	case s.Auto && s.None || s.Lengths != nil && (s.Auto || s.None):
		return errors.New("a shape has lengths, or is auto or none")
	case s.Names != nil && len(s.Names) != len(s.Lengths):
		return fmt.Errorf("a shape has %d names for %d lengths", len(s.Names), len(s.Lengths))
	case slices.ContainsFunc(s.Lengths, func(n int64) bool { return n == 0 || n < -1 || n > layout.MaxLength }):
		return errors.New("a length has to be from 1 to 2^62, or -1 for a whole axis")
	}
	return nil
}

// over returns base with the lengths that concern the array, and reports whether there
// are any. A whole axis is rounded up to a multiple of unit.
func (s Shape) over(a *Spec, names []string, base, unit []int64) (shape []int64, applies bool) {
	shape = ints(base)
	for axis := range shape {
		at := -1
		if s.Names == nil && len(s.Lengths) == len(shape) {
			at = axis
		} else if names != nil && names[axis] != "" {
			at = slices.Index(s.Names, names[axis])
		}
		if at < 0 {
			continue
		}
		applies = true
		shape[axis] = s.Lengths[at]
		if shape[axis] == -1 {
			shape[axis] = ((max(a.Shape[axis], 1)-1)/unit[axis] + 1) * unit[axis]
		}
	}
	return shape, applies
}

// narrow makes a the array of the picked elements.
func (a *Spec) narrow(picks index.Picks) {
	a.Shape = picks.Shape()
	a.Chunks, a.Shards, a.Dimensions = Kept(a.Chunks, picks), Kept(a.Shards, picks), Kept(a.Dimensions, picks)
	if len(a.Shape) == 0 && len(picks) > 0 {
		a.Shards = nil
	}
}

// trimChunks keeps the chunks within each axis that is shorter than it was before, so that
// a small region does not get chunks of the whole map.
func (a *Spec) trimChunks(before []int64) {
	for axis, length := range a.Shape {
		if length < before[axis] {
			a.Chunks[axis] = min(a.Chunks[axis], max(length, 1))
		}
	}
}

// Kept returns the items of the axes that a selection does not drop.
func Kept[T any](items []T, picks index.Picks) []T {
	if items == nil {
		return nil
	}
	out := []T{}
	for _, p := range picks {
		if !p.Dropped {
			out = append(out, items[p.Axis])
		}
	}
	return out
}

// keepWhole makes an array one chunk without shards, unless the change gives their lengths by position.
func (c *Change) keepWhole(a *Spec, chunk []int64) {
	byPosition := func(s Shape) bool { return s.Names == nil && len(s.Lengths) == len(chunk) }
	if byPosition(c.Chunks) || byPosition(c.Shards) {
		return
	}
	a.Chunks, a.Shards = chunk, nil
	c.Chunks, c.Shards = Shape{}, Shape{}
}

// divide sets the chunks and shards of a, and reports whether either was asked for.
func (c *Change) divide(a *Spec, o Original, note func(string, ...any)) (asked bool) {
	if len(a.Shape) == 0 {
		if c.Shards.None || c.Format == 2 {
			a.Shards = nil
		}
		return false
	}
	names := a.Dimensions
	if o.Axes != nil {
		names = Kept(o.Axes, o.Picks)
	}
	ones := slices.Repeat([]int64{1}, len(a.Shape))
	if c.Chunks.Auto {
		a.Chunks = AutoChunks(a.Shape, a.Type)
	}
	chunks, chunksGiven := c.Chunks.over(a, names, a.Chunks, ones)
	a.Chunks = chunks
	loose := (o.Plain || o.Chunks != nil || c.Chunks.Auto) && !chunksGiven // they are only a suggestion

	// An axis that is not named keeps the length of its shards if that still suits.
	base, suits := ints(a.Chunks), true
	for axis, length := range a.Shards {
		if length%a.Chunks[axis] == 0 {
			base[axis] = length
		} else {
			suits = false
		}
	}
	shards, shardsGiven := c.Shards.over(a, names, base, a.Chunks)
	switch {
	case c.Shards.None:
		a.Shards = nil
	case c.Shards.Auto:
		a.Shards = AutoShards(a.Shape, a.Chunks, a.Type)
	case shardsGiven:
		a.Shards = shards
	case !suits && !loose:
		old := a.Shards
		a.Shards = AutoShards(a.Shape, a.Chunks, a.Type)
		note("the chunks %v do not divide the shards %v, so those become %v", a.Chunks, old, a.Shards)
	}
	if _, err := nd.CellCounts(a.Shards, a.Chunks); err != nil && a.Shards != nil && loose {
		a.Chunks = chunksOfShard(a.Shards, a.Type)
	}
	return c.Chunks.Auto || c.Shards.Auto || chunksGiven || shardsGiven
}

// wholeCells reports whether picks are whole cells of a grid, in their order and with nothing
// cut off, so that the bytes of each cell can serve in the copy.
func wholeCells(l *layout.Layout, picks index.Picks, grid nd.Grid) bool {
	return !slices.ContainsFunc(picks, func(p index.Pick) bool {
		if p.Dropped || p.Width > 0 || p.Step != 1 {
			return true
		}
		end, length := p.Start+p.Count, grid[p.Axis][0].Length
		if !grid[p.Axis].IsRegular() {
			return p.Count != l.Shape[p.Axis]
		}
		return p.Start%length != 0 || end%length != 0 && end != l.Shape[p.Axis]
	})
}
