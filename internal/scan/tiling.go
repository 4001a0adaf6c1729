package scan

import (
	"iter"
	"math"
	"runtime"
	"slices"

	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
)

// A Tiling says how a view lies over what is stored, and so which boxes are cheap to read.
type Tiling struct {
	Extent          []int64     // the shape of what is stored,
	Objects, Chunks nd.Grid     // its units of storing and of decoding,
	Picks           index.Picks // and the view's elements in it
	Chain           *chain.Chain

	ElementBytes int64 // the memory of an element; for strings, a first guess
	Requests     int   // that are worth making at once

	// StagedBytes is what each element of a chunk takes on its way into a tile, where it cannot go straight there.
	StagedBytes int64

	// Parts has, for a joined view, the tilings that its parts have. They lack its first axis if that is new.
	Parts []*Tiling

	source *core.Array // nil for a joined view
}

// Box returns the box of the whole view.
func (t Tiling) Box() nd.Box { return nd.Whole(t.Picks.Shape()) }

// Bytes returns about how much memory all values would take.
func (t Tiling) Bytes() float64 { return nd.Volume(t.Picks.Shape()) * float64(t.ElementBytes) }

// workers returns how many of the view's objects to work on at once.
func (t Tiling) workers() int { return max(t.Requests, runtime.GOMAXPROCS(0)) }

// grid returns the grid to divide a read by: that of the objects if one has at most limit
// elements, and otherwise that of the chunks. Uncompressed chunks that are larger still can
// be divided anywhere.
func (t Tiling) grid(limit int64) nd.Grid {
	switch {
	case nd.Fits(t.Objects.Largest(), limit):
		return t.Objects
	case !nd.Fits(t.Chunks.Largest(), limit) && t.Chain.Leaf().Partial():
		return nd.Regular(slices.Repeat([]int64{1}, len(t.Extent)))
	}
	return t.Chunks
}

// Cell returns the shape that the largest cell of a grid has in the view.
func (t Tiling) Cell(grid nd.Grid) []int64 { return t.Picks.BlockShape(grid, 1) }

// Blocks divides b into boxes that decode no chunk twice. Each has at most limit elements, or
// one chunk. It is whole objects, or lies in one and is followed by the rest of that.
func (t Tiling) Blocks(b nd.Box, limit int64) iter.Seq[nd.Box] {
	grid := t.grid(limit)
	return func(yield func(nd.Box) bool) {
		for objects := range t.Picks.Blocks(b, t.Objects, limit) {
			for block := range t.Picks.Blocks(objects, grid, limit) {
				if !yield(block) {
					return
				}
			}
		}
	}
}

// Slabs divides b into boxes of at most limit elements that follow each other in C order.
func (t Tiling) Slabs(b nd.Box, limit int64) iter.Seq[nd.Box] {
	return t.Picks.Slabs(b, t.Chunks, limit)
}

// row returns the elements of the least slab of b that holds its chunks whole.
func (t Tiling) row(b nd.Box) float64 {
	for axis, length := range t.Picks.Part(b).BlockShape(t.Chunks, 1) {
		if length > 1 {
			return float64(length) * nd.Volume(b.Shape[axis+1:])
		}
	}
	return 1
}

// rereads returns how often the slabs of b decode each chunk.
func (t Tiling) rereads(b nd.Box, limit int64) float64 {
	if leaf := t.Chain.Leaf(); leaf.Partial() && leaf.Core == 0 {
		return 1 // a slab reads only its own bytes
	}
	times, chunk := 1.0, t.Picks.Part(b).BlockShape(t.Chunks, 1)
	for axis, length := range index.SlabShape(b.Shape, limit) {
		times *= math.Ceil(float64(chunk[axis]) / float64(length))
	}
	return times
}
