package core

import (
	"context"
	"iter"
	"math"

	"golang.org/x/sync/errgroup"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
)

// Past this many decodings of each chunk, a pass through a temporary file is cheaper.
const maxRereads = 6

// ReadingGrid returns the grid to divide a read by: that of the objects if one has at
// most limit elements, and otherwise that of the chunks. Uncompressed chunks that are
// larger still can be divided anywhere.
func (a *Array) ReadingGrid(limit int64) nd.Grid {
	if _, ok := nd.Product(limit, a.ShardShape()...); ok {
		return a.Grid
	}
	if _, ok := nd.Product(limit, a.ChunkShape()...); !ok && a.FirstChain(false).Leaf().Partial() {
		return nd.Regular(make([]int64, len(a.Shape)))
	}
	return a.ChunkGrid()
}

// Scan gives use every picked element once, in boxes that decode no chunk twice. It
// holds about the given memory, or two chunks. The values last until use returns.
func (a *Array) Scan(ctx context.Context, picks index.Picks, memory int64, use func(index.Block, dtype.Values) error) error {
	if err := CheckCount(picks); err != nil {
		return err
	}
	limit := Fitting(a.Type, memory/2)
	return a.readAhead(ctx, picks.Blocks(a.ReadingGrid(limit), limit), new([2]Buffer), use)
}

// readAhead reads each block while use has the one before.
func (a *Array) readAhead(ctx context.Context, blocks iter.Seq[index.Block], buffers *[2]Buffer, use func(index.Block, dtype.Values) error) error {
	type filled struct {
		index.Block
		dtype.Values
	}
	ready := make(chan filled) // unbuffered, so a buffer is free once the other has been taken
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(ready)
		turn := 0
		for b := range blocks {
			values := buffers[turn].Take(a.Type, b.Len())
			if err := a.Read(ctx, b.Picks, values); err != nil {
				return err
			}
			select {
			case ready <- filled{b, values}:
				turn = 1 - turn
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
		return nil
	})
	group.Go(func() error {
		for f := range ready {
			if err := use(f.Block, f.Values); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

// Stream gives use the picked elements in C order, in about the given memory. Where
// chunks are so long that this would decode each many times, one row of them at a
// time goes through a temporary file. The values last until use returns.
func (a *Array) Stream(ctx context.Context, picks index.Picks, memory int64, use func(dtype.Values) error) error {
	if err := CheckCount(picks); err != nil {
		return err
	}
	limit, grid := Fitting(a.Type, memory/2), a.ChunkGrid()
	slab, cell := picks.SlabShape(limit), picks.BlockShape(grid, 1)
	rereads, first := 1.0, -1
	for axis := range slab {
		if rereads *= math.Ceil(float64(cell[axis]) / float64(slab[axis])); first < 0 && cell[axis] > 1 {
			first = axis
		}
	}
	buffers := new([2]Buffer)
	leaf := a.FirstChain(false).Leaf()
	if uncompressed := leaf.Partial() && leaf.Core == 0; uncompressed || rereads <= maxRereads || a.Type.Size() == 0 {
		return a.readAhead(ctx, picks.Slabs(grid, limit), buffers, func(_ index.Block, values dtype.Values) error { return use(values) })
	}
	s, err := newSpill(a.Type)
	if err != nil {
		return err
	}
	defer s.close()
	row, _ := nd.Product(math.MaxInt64, append([]int64{cell[first]}, picks.Shape()[first+1:]...)...)
	var out Buffer
	for b := range picks.Slabs(grid, row) {
		s.shape = b.Shape
		err := a.readAhead(ctx, b.Picks.Blocks(a.ReadingGrid(limit), limit), buffers, func(b index.Block, values dtype.Values) error {
			return s.move(b, values.Bytes, s.file.WriteAt)
		})
		step := Fitting(a.Type, min(memory, 4<<20))
		for at, n := int64(0), int64(b.Len()); err == nil && at < n; at += step {
			values := out.Take(a.Type, int(min(step, n-at)))
			if _, err = s.file.ReadAt(values.Bytes, at*s.size); err == nil {
				err = use(values)
			}
			if err == nil {
				err = context.Cause(ctx)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// WriteFrom sets the picked elements of an array from Writable, a box at a time, and
// each object once. fill sets the values of a box. It holds the given memory, or one object.
func (a *Array) WriteFrom(ctx context.Context, picks index.Picks, memory int64, fill func(index.Block, dtype.Values) error) error {
	if err := CheckCount(picks); err != nil {
		return err
	}
	if err := a.Engine.CheckSafe(picks.Selection()); err != nil {
		return err
	}
	return a.eachBox(picks, memory, fill, func(picks index.Picks, values dtype.Values) error { return a.Write(ctx, picks, values) })
}
