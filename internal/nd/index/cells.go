package index

import (
	"iter"
	"slices"

	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/nd"
)

// Cells yields the coordinates of the cells that hold picked elements. They last until the next.
func (picks Picks) Cells(grid nd.Grid) iter.Seq[[]int64] {
	return func(yield func([]int64) bool) {
		for _, part := range picks.Selection().Split(grid).All() {
			if !yield(part.Coords) {
				return
			}
		}
	}
}

// Touches reports whether any cell that holds picked elements is one that has is true of.
func (picks Picks) Touches(grid nd.Grid, has func(coords []int64) bool) bool {
	for coords := range picks.Cells(grid) {
		if has(coords) {
			return true
		}
	}
	return false
}

// An Overlay is a grid as it falls on the result of a selection.
type Overlay struct {
	picks Picks
	grid  nd.Grid
	lists []map[string][2]int64 // for each list, its first and last point in each cell
}

// Overlay lays a grid of the array over the result.
func (picks Picks) Overlay(grid nd.Grid) Overlay {
	o := Overlay{picks, grid, make([]map[string][2]int64, len(picks))}
	for i, p := range picks {
		if p.Width == 0 {
			continue
		}
		o.lists[i] = map[string][2]int64{}
		for cell, points := range p.byCell(grid) {
			o.lists[i][string(buffer.Bytes(cell))] = [2]int64{points[0], points[len(points)-1]}
		}
	}
	return o
}

// byCell yields each cell, on the axes of a list, with the numbers of the points in it, in order.
func (p *Pick) byCell(grid nd.Grid) iter.Seq2[[]int64, []int64] {
	return func(yield func([]int64, []int64) bool) {
		for _, part := range (Picks{*p}).Selection().Split(grid).All() {
			if !yield(part.Coords[p.Axis:][:p.Width], part.Dims[0].Points.Places) {
				return
			}
		}
	}
}

// Count returns how many cells hold picked elements, or on an irregular grid may do so.
func (o Overlay) Count() float64 {
	n := 1.0
	for i, p := range o.picks {
		switch axis := o.grid[p.Axis]; {
		case p.Count == 0:
			return 0
		case p.Width > 0:
			n *= float64(len(o.lists[i]))
		default:
			across := axis.Find(p.Start+(p.Count-1)*p.Step) - axis.Find(p.Start)
			n *= float64(min(p.Count, max(across, -across)+1))
		}
	}
	return n
}

// Box returns the least box of the result that holds what is picked of a cell, if anything
// is. It holds no other cell's elements, unless a list leaves the cell and comes back.
func (o Overlay) Box(coords []int64) (b nd.Box, picked bool) {
	b = nd.Box{Origin: make([]int64, 0, len(coords)), Shape: make([]int64, 0, len(coords))}
	for i, p := range o.picks {
		var span [2]int64
		if p.Width > 0 {
			span, picked = o.lists[i][string(buffer.Bytes(coords[p.Axis:][:p.Width]))]
		} else {
			span, picked = p.within(o.grid[p.Axis].Cell(coords[p.Axis]))
		}
		if !picked {
			return b, false
		}
		if !p.Dropped {
			b.Origin = append(b.Origin, span[0])
			b.Shape = append(b.Shape, span[1]-span[0]+1)
		}
	}
	return b, true
}

// within returns the first and the last of a run's positions that lie in a stretch of its axis.
func (p *Pick) within(start, length int64) (span [2]int64, ok bool) {
	near, far, step := start-p.Start, start+length-1-p.Start, p.Step
	if step < 0 {
		near, far, step = -far, -near, -step
	}
	span = [2]int64{nd.CeilDiv(max(near, 0), step), min(far/step, p.Count-1)}
	return span, far >= 0 && span[0] <= span[1]
}

// Grouped returns the same elements in an order in which no list comes back to a cell.
func (picks Picks) Grouped(grid nd.Grid) Picks {
	picks = slices.Clone(picks)
	for i, p := range picks {
		if p.Width == 0 {
			continue
		}
		order := make([]int64, 0, p.Count)
		for _, points := range p.byCell(grid) {
			order = append(order, points...)
		}
		picks[i].List = p.List.Take(order)
	}
	return picks
}
