package hdf5

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
)

// Chunks reads the index of a Chunked dataset. It leaves out chunks that lie outside the present shape.
func (d *Dataset) Chunks(ctx context.Context) (*Chunks, error) {
	if d.Layout.Class != Chunked {
		return nil, errors.New("the dataset has no chunks")
	}
	x := &indexWalk{walk: d.f.newWalk(ctx, maxIndex), d: d, coords: make([]int64, len(d.Space.Shape))}
	x.out = &Chunks{grid: gridOf(d.Space.Shape, d.Layout.Chunk)}
	if d.index.at == undefined || d.Space.Len() == 0 {
		return x.out, nil
	}
	return run(x.walk, task{d.address, "chunks"}, x.all)
}

// An indexWalk collects chunks from any kind of index.
type indexWalk struct {
	*walk
	d      *Dataset
	out    *Chunks
	coords []int64 // of the chunk that is added next
}

func (x *indexWalk) all() (*Chunks, error) {
	var err error
	switch index := x.d.index; index.kind {
	case btree1Index:
		err = x.btree1(index.at, chunkTree, 8+8*(len(x.coords)+1), x.addKey)
	case singleIndex:
		if x.out.grid.cells() != 1 {
			return nil, x.misfit()
		}
		err = x.add(index.at, index.singleSize, index.singleMask)
	case implicitIndex:
		err = x.implicit()
	case fixedArrayIndex:
		err = x.fixedArray()
	case extensibleArrayIndex:
		err = x.extensibleArray()
	case btree2Index:
		kind := chunkRecord
		if x.filtered() {
			kind = filteredChunkRecord
		}
		err = x.btree2(index.at, kind, x.addRecord)
	}
	if err != nil {
		return nil, err
	}
	entries := x.out.entries
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.cell, b.cell) })
	for i := 1; i < len(entries); i++ {
		if entries[i].cell == entries[i-1].cell {
			x.out.grid.coords(entries[i].cell, x.coords)
			return nil, x.corrupt("the index at address %d lists the chunk %v twice", x.d.index.at, x.coords)
		}
	}
	return x.out, nil
}

func (x *indexWalk) filtered() bool { return len(x.d.Filters) > 0 }

func (x *indexWalk) misfit() error {
	return x.corrupt("the dataset at address %d has a chunk index that does not suit its shape", x.d.address)
}

// add takes the chunk at x.coords.
func (x *indexWalk) add(at Address, size int64, mask uint32) error {
	cell, inside := x.out.grid.cell(x.coords)
	if !inside || at == undefined {
		return nil
	}
	span, err := x.locate("chunk", at, size)
	switch {
	case err != nil:
		return err
	case size > math.MaxUint32:
		return errChunkSize
	case len(x.out.entries) == maxChunks:
		return fault.FixedLimit("the number of stored chunks in an HDF5 dataset", maxChunks)
	}
	if x.d.Layout.UnfilteredEdges {
		for axis, i := range x.coords {
			if i == x.d.Space.Shape[axis]/x.d.Layout.Chunk[axis] {
				mask = math.MaxUint32
			}
		}
	}
	x.out.entries = append(x.out.entries, entry{cell, span.Offset, uint32(size), mask})
	return nil
}

// addKey takes a key of a version 1 B-tree, which names the chunk's first element.
func (x *indexWalk) addKey(key *cursor, at Address) {
	size, mask := key.number(4), key.u32()
	for axis, length := range x.d.Layout.Chunk {
		first := key.number(8)
		if x.coords[axis] = first / length; first%length != 0 {
			key.fail("has a chunk that starts at %d, where chunks are %d long", first, length)
		}
	}
	if at == undefined {
		key.fail("has a chunk without an address")
	}
	key.stop(x.add(at, size, mask))
}

// addRecord takes a record of a version 2 B-tree.
func (x *indexWalk) addRecord(record *cursor) {
	at, size, mask := x.element(record, len(record.data)-8*len(x.coords))
	for axis := range x.coords {
		x.coords[axis] = record.number(8)
	}
	record.stop(x.add(at, size, mask))
}

// element reads the given number of bytes that say where a chunk is, in the newer indexes.
func (x *indexWalk) element(c *cursor, length int) (at Address, size int64, mask uint32) {
	sizeField := length - x.offsetSize - 4
	switch {
	case !x.filtered() && length == x.offsetSize:
		return c.address(), x.d.index.chunkBytes, 0
	case x.filtered() && 1 <= sizeField && sizeField <= 8:
		return c.address(), c.number(sizeField), c.u32()
	}
	c.fail("has entries of %d bytes, which do not suit the dataset's filters", length)
	return undefined, 0, 0
}

// fixedGrid returns the grid of the largest shape, for the indexes that have a place for each of its cells.
func (x *indexWalk) fixedGrid() (grid, error) {
	if slices.Contains(x.d.Space.MaxShape, Unlimited) {
		return nil, x.misfit()
	}
	return gridOf(x.d.Space.MaxShape, x.d.Layout.Chunk), nil
}

func (x *indexWalk) implicit() error {
	maxGrid, err := x.fixedGrid()
	if err != nil || x.filtered() {
		return x.misfit()
	}
	size := x.d.index.chunkBytes
	span, err := x.locate("array of chunks", x.d.index.at, times(size, maxGrid...))
	x.out.implicit, x.out.first, x.out.maxGrid = true, Chunk{Offset: span.Offset, Size: size}, maxGrid
	return err
}
