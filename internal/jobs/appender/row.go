package appender

import (
	"bytes"
	"context"
	"math"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/scan"
)

// A row is whole slices that are ready to be stored, within one row of objects.
type row struct {
	box    nd.Box       // in the array
	values dtype.Values // all of them, or with a spill room for a tile
	spill  *scan.Spill
	memory int64 // what storing them may take besides
}

// tiles gives use the part of the row in b, in tiles that divide no cell of a grid, and have at
// most limit elements or one cell.
func (r row) tiles(t dtype.Type, b nd.Box, grid nd.Grid, limit int64, use func(nd.Selection, dtype.Values) error) error {
	for tile := range index.Box(b.Origin, b.Shape).Blocks(nd.Whole(b.Shape), grid, limit) {
		for axis, start := range b.Origin {
			tile.Origin[axis] += start
		}
		holder, values := r.box, r.values
		if r.spill != nil {
			size := tile.Len() * t.Size()
			r.values.Bytes = slices.Grow(r.values.Bytes[:0], size)
			holder, values = tile, dtype.Values{Bytes: r.values.Bytes[:size]}
			if err := r.spill.Read(r.box, tile, values); err != nil {
				return err
			}
		}
		if err := use(tile.Within(holder), values); err != nil {
			return err
		}
	}
	return nil
}

// writeTo stores each of the row's objects once.
func (r row) writeTo(ctx context.Context, a *core.Array) error {
	var c *chain.Chain // that of the largest object
	for coords := range r.box.Cells(a.Grid).Positions() {
		next, err := a.Chain(coords, true)
		if err != nil {
			return err
		} else if c == nil || next.Bytes() > c.Bytes() {
			c = next
		}
	}
	a = a.Within(a.Budget().Part(r.memory, c.Leaf().Bytes()))
	// Filters before a shard hold its values twice more.
	copies := int64(1 + 2*min(c.Core, 1))
	if a.Type.Size() > 0 && c.Divided() && !c.Wrapped() && c.Bytes() > r.memory/copies {
		return r.writeInParts(ctx, a, element.Fitting(a.Type, r.memory/copies/2))
	}
	limit := int64(math.MaxInt64)
	if r.spill != nil {
		limit = int64(element.Len(a.Type, r.values))
	}
	return r.tiles(a.Type, r.box, a.Grid, limit, func(sel nd.Selection, values dtype.Values) error {
		return a.WriteFrom(ctx, sel, values)
	})
}

// writeInParts puts each shard together in a temporary file, from parts of at most limit elements.
func (r row) writeInParts(ctx context.Context, a *core.Array, limit int64) error {
	file, err := scan.NewSpill(a.Type)
	if err != nil {
		return err
	}
	defer file.Close()
	for shard := range r.box.Split(a.Grid) {
		err := a.WriteParts(ctx, shard, core.Parts{File: file.File(), Each: func(use func(nd.Selection, dtype.Values) error) error {
			return r.tiles(a.Type, shard, a.ChunkGrid(), limit, use)
		}})
		if err != nil {
			return err
		}
	}
	return nil
}

// isIn reports whether the array holds the row's values.
func (r row) isIn(ctx context.Context, a *core.Array) (same bool, err error) {
	same = true
	var ours, theirs element.Buffer
	a = a.Within(a.Budget().Part(r.memory/2, 0))
	err = r.tiles(a.Type, r.box, a.ChunkGrid(), element.Fitting(a.Type, r.memory/4), func(sel nd.Selection, values dtype.Values) error {
		packed := sel.Packed()
		want, got := ours.Take(a.Type, int(sel.Len())), theirs.Take(a.Type, int(sel.Len()))
		nd.Copy(packed.InBuffer(want), sel.InBuffer(values), a.Type.Size())
		err := a.ReadInto(ctx, packed, got, 0)
		same = same && bytes.Equal(got.Bytes, want.Bytes) && slices.Equal(got.Strings, want.Strings)
		return err
	})
	return same, err
}
