package core

import (
	"context"
	"fmt"
	"iter"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/engine"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
)

// A Chunk is a unit that is decoded on its own, and its place.
type Chunk struct {
	Origin, Shape  []int64
	Key            string
	Stored         bool
	Offset, Length int64
	Enclosed       bool
}

// chunkAt describes the chunk that holds an element.
func (a *Array) chunkAt(element []int64, place engine.Place) Chunk {
	grid := a.ChunkGrid()
	cell, object := make([]int64, len(element)), make([]int64, len(element))
	for axis, at := range element {
		cell[axis], object[axis] = grid[axis].Find(at), a.Grid[axis].Find(at)
	}
	return Chunk{
		Origin: grid.Cell(cell).Origin, Shape: grid.Clip(nil, cell, a.Shape), Key: a.Key(a.StoredKey(object)),
		Stored: place.Stored, Offset: place.Offset, Length: place.Length, Enclosed: place.Enclosed,
	}
}

// Locate finds the chunk that holds an element. Negative positions count from the end.
func (a *Array) Locate(ctx context.Context, element []int64) (Chunk, error) {
	if len(element) != len(a.Shape) {
		return Chunk{}, fmt.Errorf("there are %d positions for an array with %d axes", len(element), len(a.Shape))
	}
	terms := make([]index.Term, len(element))
	for axis, at := range element {
		terms[axis] = index.Term{Kind: index.At, Start: at}
	}
	picks, _, err := a.Select(terms)
	if err != nil {
		return Chunk{}, err
	}
	places, err := a.engine.Locate(ctx, picks.Selection())
	if err != nil {
		return Chunk{}, err
	}
	at := make([]int64, len(picks))
	for axis, p := range picks {
		at[axis] = p.Start
	}
	return a.chunkAt(at, places[0]), nil
}

// maxChunks bounds the chunks of a shard that are looked up.
const maxChunks = 1 << 26

// A ShardIndex says which chunks of a shard are stored.
type ShardIndex struct {
	cells  nd.Box // of the array's grid of chunks
	places []engine.Place
}

// ShardIndex reads the indexes for a box of a sharded array that starts at a chunk.
func (a *Array) ShardIndex(ctx context.Context, b nd.Box) (ShardIndex, error) {
	cells := b.Cells(a.ChunkGrid())
	if !nd.Fits(cells.Shape, maxChunks) {
		return ShardIndex{}, fault.FixedLimit("the number of chunks in a shard", maxChunks)
	}
	corners := index.Box(b.Origin, cells.Shape)
	for axis, length := range a.ChunkShape() {
		corners[axis].Step = length
	}
	places, err := a.engine.Locate(ctx, corners.Selection())
	return ShardIndex{cells, places}, err
}

// Has reports whether a cell of the array's grid of chunks, which lies in the box, is stored.
func (ix ShardIndex) Has(cell []int64) bool {
	var n int64
	for axis, coord := range cell {
		n = n*ix.cells.Shape[axis] + coord - ix.cells.Origin[axis]
	}
	return ix.places[n].Stored
}

// ChunksIn returns the stored chunks of an object that holds elements. It reads only indexes.
func (a *Array) ChunksIn(ctx context.Context, o Object) (chunks []Chunk, err error) {
	object := a.Grid.Cell(o.Coords).Intersect(nd.Whole(a.Shape))
	if !a.Sharded() {
		return []Chunk{a.chunkAt(object.Origin, engine.Place{Stored: true, Extent: codec.Extent{Length: o.Size}})}, nil
	}
	ix, err := a.ShardIndex(ctx, object)
	if err != nil {
		return nil, err
	}
	grid := a.ChunkGrid()
	for i, place := range ix.places {
		if place.Stored {
			chunks = append(chunks, a.chunkAt(grid.Cell(ix.cells.Position(int64(i))).Origin, place))
		}
	}
	return chunks, nil
}

// Chunks yields the stored chunks, in any order. It goes on past a shard that it cannot read.
func (a *Array) Chunks(ctx context.Context) iter.Seq2[Chunk, error] {
	return func(yield func(Chunk, error) bool) {
		all := index.Box(nil, a.Shape)
		// The listing checks only at its end, when another array's chunks would have been shown.
		if err := a.engine.CheckStale(ctx, all.Selection(), true); err != nil {
			yield(Chunk{}, err)
			return
		}
		for o, err := range a.Objects(ctx, all) {
			var chunks []Chunk
			if err == nil && o.Picked {
				chunks, err = a.ChunksIn(ctx, o)
			}
			if err != nil && (!yield(Chunk{}, err) || ctx.Err() != nil) {
				return
			}
			for _, c := range chunks {
				if !yield(c, nil) {
					return
				}
			}
		}
	}
}
