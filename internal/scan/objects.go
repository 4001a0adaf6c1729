package scan

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/nd"
)

const (
	// Asking for this many objects is cheaper than listing an array that has many more.
	fewObjects = 256
	// maxProbes bounds the objects that are asked for one by one.
	maxProbes = 1 << 26
)

// An Object is something that is stored in the folder that a view reads from.
type Object = core.Object

// Unlisted reports whether a listing has failed, or was not worth making, in a way that
// still lets objects be read.
func Unlisted(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, fs.ErrPermission)
}

// Objects implements [View].
func (s *Selection) Objects(ctx context.Context) iter.Seq2[Object, error] {
	picked, all := s.Picks.Overlay(s.Core.Grid).Count(), float64(nd.Volume(nd.Whole(s.Core.Shape).Cells(s.Core.Grid).Shape))
	few := picked <= fewObjects && all > 16*fewObjects
	// References tell what is absent without a request, and their listing would load all their parts.
	if few || picked <= min(all/2, maxProbes) && s.Core.Parted() {
		return func(yield func(Object, error) bool) { yield(Object{}, errors.ErrUnsupported) }
	}
	return s.Core.Objects(ctx, s.Picks)
}

// list visits a view's listing, several objects at once. It reports false if there is none from the start.
func list(ctx context.Context, v View, visit func(context.Context, Object) error) (listed bool, err error) {
	objects := func(yield func(Object, error) bool) {
		for o, err := range v.Objects(ctx) {
			if !listed && Unlisted(err) {
				return
			}
			listed = true
			if !yield(o, err) {
				return
			}
		}
		listed = true
	}
	err = budget.Range2(ctx, budget.NewPool(v.Tiling().workers()), objects, visit)
	return listed, err
}

// eachObject is list, but where there is no listing it asks for each object.
func eachObject(ctx context.Context, v View, visit func(context.Context, Object) error) (listed bool, err error) {
	if listed, err := list(ctx, v, visit); listed || err != nil {
		return true, err
	}
	t := v.Tiling()
	if t.Picks.Overlay(t.Objects).Count() > maxProbes {
		return false, fmt.Errorf("the store cannot list, and %w", fault.FixedLimit("the number of chunks to ask for", maxProbes))
	}
	if t.source == nil {
		return false, budget.Range(ctx, budget.NewPool(t.workers()), t.presumed(), visit)
	}
	return false, t.source.Probe(ctx, budget.NewPool(t.workers()), t.Picks, visit)
}

// presumed yields each object of a view that has no folder of its own to ask in.
func (t Tiling) presumed() iter.Seq[Object] {
	return func(yield func(Object) bool) {
		overlay := t.Picks.Overlay(t.Objects)
		for coords := range t.Picks.Cells(t.Objects) {
			o := Object{IsChunk: true, Coords: slices.Clone(coords)}
			if o.Box, o.Picked = overlay.Box(coords); !yield(o) {
				return
			}
		}
	}
}

// pieces returns boxes of the view that hold all that is stored and picked of an object, and
// the number of its chunks. Each has at most limit elements, or one chunk. It reads only indexes.
func (t Tiling) pieces(ctx context.Context, o Object, limit int64) (pieces []nd.Box, chunks int64, err error) {
	a := t.source
	if sharded := a != nil && a.Sharded(); !sharded && nd.Fits(o.Box.Shape, limit) {
		return []nd.Box{o.Box}, 1, nil
	} else if !sharded {
		return slices.Collect(t.Blocks(o.Box, limit)), 1, nil
	}
	shard, picks := a.Grid.Cell(o.Coords), t.Picks.Part(o.Box)
	ix, err := a.ShardIndex(ctx, shard.Intersect(nd.Whole(picks.End())))
	if err != nil {
		return nil, 0, err
	}
	cells := shard.Cells(t.Chunks)
	stored := func(cell []int64) bool { return cells.Holds(cell) && ix.Has(cell) }
	for cell := range picks.Cells(t.Chunks) {
		if stored(cell) {
			chunks++
		}
	}
	for piece := range t.Blocks(o.Box, limit) {
		if t.Picks.Part(piece).Touches(t.Chunks, stored) {
			pieces = append(pieces, piece)
		}
	}
	return pieces, chunks, nil
}
