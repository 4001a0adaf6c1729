package index

import (
	"iter"
	"math"
	"slices"

	"github.com/zarr/zarr/internal/nd"
)

// Blocks divides a box of the result into boxes of at most limit elements, or else of one
// cell of grid. No two share a cell, except where a list of points comes back to one.
func (picks Picks) Blocks(b nd.Box, grid nd.Grid, limit int64) iter.Seq[nd.Box] {
	return picks.divide(b, grid, picks.Part(b).BlockShape(grid, limit))
}

// Slabs divides a box of the result into boxes of at most limit elements that follow each
// other in C order. They end where cells of grid do, if there is the room.
func (picks Picks) Slabs(b nd.Box, grid nd.Grid, limit int64) iter.Seq[nd.Box] {
	return picks.divide(b, grid, SlabShape(b.Shape, limit))
}

// BlockShape returns the shape that no box of Blocks exceeds.
func (picks Picks) BlockShape(grid nd.Grid, limit int64) []int64 {
	var shape []int64
	for _, p := range picks.kept() {
		var unit int64
		if p.Width == 0 {
			unit = (slices.Max(grid[p.Axis].Lengths())-1)/max(p.Step, -p.Step) + 1
		} else {
			unit = p.longestStay(grid)
		}
		shape = append(shape, max(min(unit, p.Count), 1))
	}
	return grow(shape, picks.Shape(), limit)
}

// SlabShape returns the shape that no box of Slabs exceeds.
func SlabShape(whole []int64, limit int64) []int64 {
	return grow(slices.Repeat([]int64{1}, len(whole)), whole, limit)
}

// grow widens a shape towards whole, from the last axis on.
func grow(shape, whole []int64, limit int64) []int64 {
	for axis, unit := range slices.Backward(shape) {
		shape[axis] = 1
		others, ok := nd.Product(math.MaxInt64, shape...)
		shape[axis] = unit
		if ok {
			shape[axis] = max(unit, min(whole[axis], limit/others))
		}
		if shape[axis] < whole[axis] {
			break
		}
	}
	return shape
}

func (picks Picks) kept() Picks {
	return slices.DeleteFunc(slices.Clone(picks), func(p Pick) bool { return p.Dropped })
}

func (picks Picks) divide(b nd.Box, grid nd.Grid, most []int64) iter.Seq[nd.Box] {
	kept := picks.Part(b).kept()
	return func(yield func(nd.Box) bool) {
		origin, shape := make([]int64, len(kept)), make([]int64, len(kept))
		var from func(axis int) bool
		from = func(axis int) bool {
			if axis == len(kept) {
				return yield(nd.Box{Origin: slices.Clone(origin), Shape: slices.Clone(shape)})
			}
			for at := int64(0); at < kept[axis].Count; at += shape[axis] {
				origin[axis] = b.Origin[axis] + at
				shape[axis] = kept[axis].stretch(grid, at, most[axis])
				if !from(axis + 1) {
					return false
				}
			}
			return true
		}
		if !b.Empty() {
			from(0)
		}
	}
}

// stretch returns how many positions to take from number at on: no more than most,
// and up to the end of a cell if one lies among them.
func (p *Pick) stretch(grid nd.Grid, at, most int64) int64 {
	if most >= p.Count-at {
		return p.Count - at
	} else if p.Width > 0 {
		for n := most; n > 0; n-- {
			if !p.stays(grid, at+n) {
				return n
			}
		}
		return most
	}
	next := p.Start + (at+most)*p.Step
	start, length := grid[p.Axis].Cell(grid[p.Axis].Find(next))
	shared := (next - start) / p.Step // positions before next that lie in its cell
	if p.Step < 0 {
		shared = (start + length - 1 - next) / -p.Step
	}
	if shared < most {
		return most - shared
	}
	return most
}

// stays reports whether a point of a list lies in the same cell as the one before.
func (p *Pick) stays(grid nd.Grid, point int64) bool {
	for i, axis := range grid[p.Axis:][:p.Width] {
		if axis.Find(p.List.At(i, point-1)) != axis.Find(p.List.At(i, point)) {
			return false
		}
	}
	return true
}

// longestStay returns the most points in a row that lie in one cell, but no more than a cell has.
func (p *Pick) longestStay(grid nd.Grid) int64 {
	longest, stay := int64(1), int64(1)
	for point := int64(1); point < p.Count; point++ {
		if !p.stays(grid, point) {
			stay = 0
		}
		stay++
		longest = max(longest, stay)
	}
	return int64(min(float64(longest), nd.Volume(grid[p.Axis:][:p.Width].Largest())))
}
