package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/chain"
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

	// A server that ignores ranges sends all of the object with its index. It is
	// kept, so that the other cells need not fetch it again, unless it is too large.
	whole    []byte
	tooLarge bool
	born     time.Time
}

// errPastCache ends a read chunk by chunk that would fetch a whole object for each.
var errPastCache = errors.New("the object is better read past the cache")

// cachedIndex is index through the cache. Cells are still pinned to the index's
// version, so an outdated index restarts the read.
func (w *walk) cachedIndex(cells *chain.Cells, src source) ([]codec.Extent, error) {
	v, err := w.Cache.get(w.ctx, w.Path+src.key, indexID{src.offset, src.version, cells}, func(born *time.Time) (any, int64, error) {
		extents, err := w.readIndex(cells, src)
		index := indexValue{extents: extents, size: src.size, version: src.version, born: *born}
		if err == nil && src.whole != nil && src.whole.mem != nil {
			index.tooLarge = src.size > w.Cache.maxBytes/2
			if !index.tooLarge {
				index.whole = slices.Clone(src.whole.mem)
			}
		}
		return index, int64(16*len(extents) + len(index.whole)), err
	})
	if err != nil {
		return nil, err
	}
	index := v.(indexValue)
	switch {
	case index.tooLarge && w.born != nil:
		return nil, errPastCache
	case index.tooLarge:
		return w.readIndex(cells, src)
	case index.whole != nil:
		src.whole = &source{object: src.object, length: index.size, mem: index.whole}
	case index.version == "":
		w.Cache.drop(w.Path + src.key) // nothing would show that it is outdated
	}
	// A chunk may come from the index alone, as an absent one does, and is then as old as that.
	if w.born != nil && index.born.Before(*w.born) {
		*w.born = index.born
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
	var total int64
	for _, part := range objects.All() {
		c, err := a.Chain(part.Coords, false)
		if err != nil {
			return true, err
		}
		total += chunksIn(c, part.Selection) * (c.Leaf().Bytes() + entryOverhead)
		if total > a.Cache.maxBytes/2 {
			return false, nil
		}
	}
	err = a.Budget.Each(ctx, objects.Len(), func(i int) error {
		var object nd.Part
		objects.At(i, &object)
		c, err := a.Chain(object.Coords, false)
		if err != nil {
			return err
		}
		corner := a.Grid.Cell(object.Coords).Origin
		key := a.Path + a.Key(object.Coords)
		shape := c.ChunkShape()
		chunks := object.Split(nd.Regular(shape))
		return a.Budget.Each(ctx, chunks.Len(), func(i int) error {
			var chunk nd.Part
			chunks.At(i, &chunk)
			origin := slices.Clone(corner)
			for axis := range origin {
				origin[axis] += chunk.Coords[axis] * shape[axis]
			}
			values, err := a.Cache.get(ctx, key, chunkID{c, fmt.Sprint(chunk.Coords)}, func(born *time.Time) (any, int64, error) {
				return a.readChunk(ctx, c.In().Type, nd.Box{Origin: origin, Shape: shape}.Selection(), born)
			})
			if err == nil {
				nd.Copy(chunk.InBuffer(dst), chunk.InArray(values.(dtype.Values), nd.Strides(shape), 0), c.Steps[0].Size)
			}
			return err
		})
	})
	return !errors.Is(err, errPastCache), err
}

func (a *Array) readChunk(ctx context.Context, t dtype.Type, box nd.Selection, born *time.Time) (dtype.Values, int64, error) {
	values := element.Make(t, int(box.Len()))
	err := (&reader{walk: walk{Array: a, ctx: ctx, born: born}}).run(box, values)
	return values, element.Memory(values), err
}
