package core

import (
	"context"
	"fmt"
	"iter"
	"strings"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/store"
)

// An Object is something that is stored in an array's folder.
type Object struct {
	store.Entry // whose key starts at that folder

	IsChunk bool    // its key is that of a chunk or shard,
	Coords  []int64 // at this place in the grid,
	Inside  bool    // which holds elements of the array
}

// Objects lists the array's folder, behind its storage transformers, in any order.
func (a *Array) Objects(ctx context.Context) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		if !a.Store.Capabilities().List {
			yield(Object{}, fault.Refusal("the store cannot list, so the stored chunks are not known"))
			return
		}
		for e, err := range a.Store.List(ctx, "", store.ListOptions{Recursive: true}) {
			o := Object{Entry: e}
			if o.Coords, o.IsChunk = a.Keys.Coords(e.Key); o.IsChunk {
				o.Key, o.Inside = a.StoredKey(o.Coords), a.within(o.Coords, a.Shape)
			}
			if err == nil && !o.IsChunk && mayHoldChunks(e.Key) {
				err = e.Err
			}
			if !yield(o, err) || err != nil {
				return
			}
		}
		// The listing of an array that has gone is empty, or cut short.
		if err := a.Engine.CheckStale(ctx, nd.Selection{}, false); err != nil {
			yield(Object{}, err)
		}
	}
}

// mayHoldChunks reports whether the keys of chunks can lie below a folder of an array's.
func mayHoldChunks(folder string) bool {
	return strings.Trim(strings.TrimPrefix(folder, "c"), "0123456789/") == ""
}

// within reports whether the object at coords holds elements of the given shape.
func (a *Array) within(coords, shape []int64) bool {
	for axis, coord := range coords {
		if coord >= a.Grid[axis].Cells(shape[axis]) {
			return false
		}
	}
	return true
}

// A Chunk is a unit that is decoded on its own, and its place.
type Chunk struct {
	Origin, Shape  []int64
	Key            string
	Stored         bool
	Offset, Length int64
	Enclosed       bool
}

// chunkAt describes the chunk that holds an element, as if it were not stored.
func (a *Array) chunkAt(element []int64) Chunk {
	grid := a.ChunkGrid()
	cell, object := make([]int64, len(element)), make([]int64, len(element))
	for axis, at := range element {
		cell[axis], object[axis] = grid[axis].Find(at), a.Grid[axis].Find(at)
	}
	origin := grid.Cell(cell).Origin
	return Chunk{Origin: origin, Shape: grid.Clip(nil, cell, a.Shape), Key: a.Engine.Path + a.StoredKey(object)}
}

// locate finds the chunks that hold the picked elements, of which each has one.
func (a *Array) locate(ctx context.Context, picks index.Picks, all bool) ([]Chunk, error) {
	places, err := a.Engine.Locate(ctx, picks.Selection())
	if err != nil {
		return nil, err
	}
	var chunks []Chunk
	element := make([]int64, len(picks))
	for i, place := range places {
		if !place.Stored && !all {
			continue
		}
		for axis, rest := len(picks)-1, int64(i); axis >= 0; axis-- {
			p := &picks[axis]
			element[axis], rest = p.Start+rest%p.Count*p.Step, rest/p.Count
		}
		c := a.chunkAt(element)
		c.Stored, c.Offset, c.Length, c.Enclosed = place.Stored, place.Offset, place.Length, place.Enclosed
		chunks = append(chunks, c)
	}
	return chunks, nil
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
	chunks, err := a.locate(ctx, picks, true)
	if err != nil {
		return Chunk{}, err
	}
	return chunks[0], nil
}

// ChunksIn returns the stored chunks of an object that is Inside. It reads only indexes.
func (a *Array) ChunksIn(ctx context.Context, o Object) ([]Chunk, error) {
	origin := a.Grid.Cell(o.Coords).Origin
	if !a.Sharded() {
		c := a.chunkAt(origin)
		c.Stored, c.Length = true, o.Size
		return []Chunk{c}, nil
	}
	return a.locate(ctx, Corners(origin, a.Grid.Clip(nil, o.Coords, a.Shape), nd.Regular(a.ChunkShape())), false)
}

// Corners picks the first element of each cell of a regular grid, in a box that starts at one.
func Corners(origin, shape []int64, grid nd.Grid) index.Picks {
	picks := index.Box(origin, shape)
	for axis := range picks {
		picks[axis].Step, picks[axis].Count = grid[axis][0].Length, grid[axis].Cells(shape[axis])
	}
	return picks
}

// Chunks yields the stored chunks, in any order. It goes on past a shard that it cannot read.
func (a *Array) Chunks(ctx context.Context) iter.Seq2[Chunk, error] {
	return func(yield func(Chunk, error) bool) {
		if err := a.CheckAbsent(ctx, index.Box(nil, a.Shape)); err != nil {
			yield(Chunk{}, err)
			return
		}
		for o, err := range a.Objects(ctx) {
			var chunks []Chunk
			if err == nil && o.Inside {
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
