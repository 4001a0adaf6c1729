package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/chain"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/store"
)

// An indexID names the index of the container at an offset. That of the whole
// object has no version, since it is what finds the version.
type indexID struct {
	offset  int64
	version store.Version
	cells   *chain.Cells
}

type indexValue struct {
	extents []codec.Extent
	size    int64
	version store.Version
}

// cachedIndex is index through the cache. Cells are still pinned to the index's
// version, so an outdated index restarts the read.
func (w *walk) cachedIndex(cells *chain.Cells, src source) ([]codec.Extent, error) {
	v, err := w.Cache.get(w.ctx, w.Path+src.key, indexID{src.offset, src.version, cells}, func() (any, int64, error) {
		extents, err := w.readIndex(cells, src)
		return indexValue{extents, src.size, src.version}, 16 * int64(len(extents)), err
	})
	if err != nil {
		return nil, err
	}
	index := v.(indexValue)
	if index.version == "" {
		w.Cache.drop(w.Path + src.key) // nothing would show that it is outdated
	}
	if src.size < 0 {
		src.size, src.version = index.size, index.version
	}
	return index.extents, nil
}

// A chunkID names a decoded chunk within its object.
type chunkID struct {
	chain *chain.Chain
	cell  string
}

// readCached reads whole chunks through the cache. It declines a selection that
// would push much else out, since reading past the cache joins requests.
func (a *Array) readCached(ctx context.Context, sel nd.Selection, dst dtype.Values) (cached bool, err error) {
	objects := sel.Split(a.Grid)
	var part nd.Part
	var total int64
	for i := range objects.Len() {
		objects.At(i, &part)
		c, err := a.Chain(part.Coords, false)
		if err != nil {
			return true, err
		}
		if total += chunksIn(c, part.Selection) * (c.Leaf().Bytes() + entryOverhead); total > a.Cache.maxBytes/2 {
			return false, nil
		}
	}
	return true, a.Budget.waiters.each(ctx, objects.Len(), func(i int) error {
		var object nd.Part
		objects.At(i, &object)
		c, err := a.Chain(object.Coords, false)
		if err != nil {
			return err
		}
		corner, _ := a.Grid.Cell(object.Coords)
		shape, key := c.ChunkShape(), a.Path+a.Key(object.Coords)
		chunks := object.Split(nd.Regular(shape))
		return a.Budget.waiters.each(ctx, chunks.Len(), func(i int) error {
			var chunk nd.Part
			chunks.At(i, &chunk)
			origin := slices.Clone(corner)
			for axis := range origin {
				origin[axis] += chunk.Coords[axis] * shape[axis]
			}
			values, err := a.Cache.get(ctx, key, chunkID{c, fmt.Sprint(chunk.Coords)}, func() (any, int64, error) {
				return a.readChunk(ctx, c.In().Type, nd.Box(origin, shape))
			})
			if err == nil {
				nd.Copy(chunk.InBuffer(dst), chunk.InArray(values.(dtype.Values), nd.Strides(shape), 0), c.Steps[0].Size)
			}
			return err
		})
	})
}

func (a *Array) readChunk(ctx context.Context, t dtype.Type, box nd.Selection) (dtype.Values, int64, error) {
	values := element.Make(t, int(box.Len()))
	err := (&reader{walk: walk{Array: a, ctx: ctx}}).run(box, values)
	size := len(values.Bytes)
	for _, s := range values.Strings {
		size += 16 + len(s)
	}
	return values, int64(size), err
}
