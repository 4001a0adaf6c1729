package core

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// An Object is something that is stored in an array's folder.
type Object struct {
	store.Entry // whose key starts at that folder

	IsChunk bool    // its key is that of a chunk or shard,
	Coords  []int64 // at this place in the grid,
	Picked  bool    // which holds picked elements,
	Box     nd.Box  // all within this box of the result

	Failure error // why it could not be asked for, or read
}

// Objects lists the array's folder, behind its storage transformers, in any order. Unless it
// ends in an error, the picked elements of the objects that it has not shown are fill.
func (a *Array) Objects(ctx context.Context, picks index.Picks) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		if !a.Store.Capabilities().List {
			yield(Object{}, fault.Refusal("the store cannot list, so the stored chunks are not known"))
			return
		}
		overlay, cells := picks.Overlay(a.Grid), nd.Whole(a.Shape).Cells(a.Grid)
		absent := overlay.Count()
		for e, err := range a.Store.List(ctx, "", store.ListOptions{Recursive: true}) {
			o := Object{Entry: e}
			o.Coords, o.IsChunk = a.Keys.Coords(e.Key)
			if o.IsChunk {
				o.Key = a.StoredKey(o.Coords)
			} else if err == nil && mayHoldChunks(e.Key) {
				err = e.Err
			}
			if o.IsChunk && cells.Holds(o.Coords) {
				o.Box, o.Picked = overlay.Box(o.Coords)
			}
			if o.Picked {
				absent--
			}
			if !yield(o, err) || err != nil {
				return
			}
		}
		// The listing of an array that has gone is empty, or cut short.
		if err := a.engine.CheckStale(ctx, picks.Selection(), absent > 0); err != nil {
			yield(Object{}, err)
		}
	}
}

// mayHoldChunks reports whether the keys of chunks can lie below a folder of an array's.
func mayHoldChunks(folder string) bool {
	return strings.Trim(strings.TrimPrefix(folder, "c"), "0123456789/") == ""
}

// Probe takes the place of Objects where there is no listing. It asks for each object that
// would hold picked elements, and visits those that are stored, or of which it cannot tell.
func (a *Array) Probe(ctx context.Context, pool budget.Pool, picks index.Picks, visit func(context.Context, Object) error) error {
	overlay := picks.Overlay(a.Grid)
	cells := func(yield func([]int64) bool) {
		picks.Cells(a.Grid)(func(coords []int64) bool { return yield(slices.Clone(coords)) })
	}
	var absent atomic.Bool
	err := budget.Range(ctx, pool, cells, func(ctx context.Context, coords []int64) error {
		got, err := storekit.Stat(ctx, a.Store, a.Keys.Key(coords))
		if errors.Is(err, fs.ErrNotExist) {
			absent.Store(true)
			return nil
		}
		o := Object{Entry: store.Entry{Key: a.StoredKey(coords), Size: got.Size}, IsChunk: true, Coords: coords, Failure: err}
		o.Box, o.Picked = overlay.Box(coords)
		return visit(ctx, o)
	})
	if err != nil || !absent.Load() {
		return err
	}
	return a.engine.CheckStale(ctx, picks.Selection(), true)
}
