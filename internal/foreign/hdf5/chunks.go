package hdf5

import (
	"cmp"
	"iter"
	"slices"
)

// A Chunk is where one chunk is stored.
type Chunk struct {
	Offset, Size int64  // from the start of the file
	Mask         uint32 // has bit i set if filter i was skipped
}

// Chunks lists the stored chunks of a dataset, by their coordinates in its grid of chunks.
type Chunks struct {
	grid    grid
	entries []entry // by cell

	// An implicit index has no entries: chunks like first follow it, for all cells of maxGrid.
	implicit bool
	first    Chunk
	maxGrid  grid
}

type entry struct {
	cell, offset int64
	size, mask   uint32
}

func (e entry) chunk() Chunk { return Chunk{e.offset, int64(e.size), e.mask} }

// Len returns the number of stored chunks.
func (c *Chunks) Len() int {
	if c.implicit {
		return int(c.grid.cells())
	}
	return len(c.entries)
}

// Find returns the chunk at coords, if one is stored.
func (c *Chunks) Find(coords []int64) (Chunk, bool) {
	cell, inside := c.grid.cell(coords)
	if !inside {
		return Chunk{}, false
	}
	if c.implicit {
		place, _ := c.maxGrid.cell(coords)
		return Chunk{Offset: c.first.Offset + place*c.first.Size, Size: c.first.Size}, true
	}
	i, found := slices.BinarySearchFunc(c.entries, cell, func(e entry, cell int64) int { return cmp.Compare(e.cell, cell) })
	if !found {
		return Chunk{}, false
	}
	return c.entries[i].chunk(), true
}

// All yields the stored chunks in C order. It reuses the coordinates.
func (c *Chunks) All() iter.Seq2[[]int64, Chunk] {
	return func(yield func([]int64, Chunk) bool) {
		coords := make([]int64, len(c.grid))
		for i := range c.Len() {
			var chunk Chunk
			if c.implicit {
				c.grid.coords(int64(i), coords)
				chunk, _ = c.Find(coords)
			} else {
				c.grid.coords(c.entries[i].cell, coords)
				chunk = c.entries[i].chunk()
			}
			if !yield(coords, chunk) {
				return
			}
		}
	}
}

// A grid is the number of chunks along each axis. Its cells are numbered in C order.
type grid []int64

// gridOf leaves an unlimited axis so.
func gridOf(shape, chunk []int64) grid {
	g := slices.Clone(shape)
	for axis, length := range shape {
		if length > 0 {
			g[axis] = (length-1)/chunk[axis] + 1
		}
	}
	return g
}

func (g grid) cells() int64 { return times(1, g...) }

func (g grid) cell(coords []int64) (cell int64, inside bool) {
	if len(coords) != len(g) {
		return 0, false
	}
	for axis, i := range coords {
		if i < 0 || i >= g[axis] {
			return 0, false
		}
		cell = cell*g[axis] + i
	}
	return cell, true
}

// coords finds the coordinates of a cell. The first axis takes what is left, and so may be unlimited.
func (g grid) coords(cell int64, coords []int64) {
	for axis := len(g) - 1; axis > 0; axis-- {
		cell, coords[axis] = cell/g[axis], cell%g[axis]
	}
	if len(g) > 0 {
		coords[0] = cell
	}
}
