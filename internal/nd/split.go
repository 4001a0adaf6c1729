package nd

import (
	"iter"
	"sync"
)

// Parts is a selection divided by a grid: one part for each cell that holds a
// selected element. Only the pieces along each dimension are kept, so its size
// does not depend on the number of parts.
type Parts struct {
	base   int64
	rank   int
	pieces [][]piece
	count  int

	// Lists of points are only counted at first, since some callers ask for no more than Len.
	lists  []*buckets // by dimension
	sorted sync.Once
}

// A piece is what one dimension picks within a cell, in the cell's coordinates.
type piece struct {
	dim   Dim
	base  int64
	cell  int64   // for a run
	cells []int64 // for points
}

// A Part is one of Parts. It can be reused from one call of At to the next.
type Part struct {
	Coords []int64 // of the cell
	Selection
}

// Split divides s by a grid. Parts of runs come in the C order of their cells.
func (s Selection) Split(grid Grid) *Parts {
	parts := &Parts{base: s.Base, rank: len(grid), pieces: make([][]piece, len(s.Dims))}
	if s.Len() == 0 {
		return parts
	}
	parts.count = 1
	for i, d := range s.Dims {
		if d.Points == nil {
			parts.pieces[i] = splitRun(d, grid[d.Axis])
			parts.count *= len(parts.pieces[i])
			continue
		}
		if parts.lists == nil {
			parts.lists = make([]*buckets, len(s.Dims))
		}
		parts.lists[i] = newBuckets(d, grid)
		parts.count *= parts.lists[i].used
	}
	return parts
}

func splitRun(d Dim, axis Axis) []piece {
	pieces := make([]piece, 0, min(d.Count, axis.Find(d.Start+(d.Count-1)*d.Step)-axis.Find(d.Start)+1))
	for done := int64(0); done < d.Count; {
		at := d.Start + done*d.Step
		cell := axis.Find(at)
		start, length := axis.Cell(cell)
		local := d
		local.Start = at - start
		local.Count = min(d.Count-done, (length-local.Start-1)/d.Step+1)
		pieces = append(pieces, piece{dim: local, base: done * d.Stride, cell: cell})
		done += local.Count
	}
	return pieces
}

// Len returns the number of parts.
func (p *Parts) Len() int { return p.count }

// At sets part to part number i.
func (p *Parts) At(i int, part *Part) {
	if p.lists != nil {
		p.sorted.Do(p.sortLists)
	}
	if len(part.Coords) != p.rank || len(part.Dims) != len(p.pieces) {
		part.Coords, part.Dims = make([]int64, p.rank), make([]Dim, len(p.pieces))
	}
	part.Base = p.base
	for d := len(p.pieces) - 1; d >= 0; d-- {
		piece := &p.pieces[d][i%len(p.pieces[d])]
		i /= len(p.pieces[d])
		part.Dims[d] = piece.dim
		part.Base += piece.base
		if piece.dim.Points == nil {
			part.Coords[piece.dim.Axis] = piece.cell
			continue
		}
		for j, axis := range piece.dim.Points.Axes {
			part.Coords[axis] = piece.cells[j]
		}
	}
}

func (p *Parts) sortLists() {
	for i, list := range p.lists {
		if list != nil {
			p.pieces[i], p.lists[i] = list.pieces(), nil
		}
	}
}

// All yields the parts with their numbers. Each lasts until the next.
func (p *Parts) All() iter.Seq2[int, *Part] {
	return func(yield func(int, *Part) bool) {
		var part Part
		for i := range p.count {
			p.At(i, &part)
			if !yield(i, &part) {
				return
			}
		}
	}
}

// Offset returns where the given coordinates lie in an array with these strides.
func Offset(coords, strides []int64) int64 {
	var offset int64
	for i, coord := range coords {
		offset += coord * strides[i]
	}
	return offset
}
