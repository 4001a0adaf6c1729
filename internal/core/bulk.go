package core

import (
	"context"
	"errors"
	"io/fs"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/engine"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/store"
)

// What bulk jobs need beyond reads and writes. Each read makes its own stale check.

// Budget returns what bounds the array's reads and writes.
func (a *Array) Budget() *budget.Budget { return a.engine.Budget }

// Within returns the array under another budget.
func (a *Array) Within(b *budget.Budget) *Array {
	return a.with(func(e *engine.Array) { e.Budget = b })
}

// Through returns the array with its requests for chunks going through wrap, and past the
// cache and other writers.
func (a *Array) Through(wrap func(store.Store) store.Store) *Array {
	return a.with(func(e *engine.Array) { e.Store, e.Cache, e.Queue = wrap(e.Store), nil, nil })
}

// Parted reports whether the array lies behind references that are loaded on demand.
func (a *Array) Parted() bool { return reference.IsParted(a.node.env.Tree.Store) }

// TooLarge is the error of ReadInto for strings that do not fit.
type TooLarge = engine.TooLarge

// ReadInto sets the places of the selected elements. Unless room is 0, it bounds the memory of strings.
func (a *Array) ReadInto(ctx context.Context, sel nd.Selection, dst dtype.Values, room int64) error {
	if room > 0 && a.Type.Size() == 0 {
		return a.engine.ReadWithin(ctx, sel, dst, room)
	}
	return a.engine.Read(ctx, sel, dst)
}

// ReadEncoded returns chunks as they are stored, and nil for those that are not. The
// selection has one element of each, whose place is the chunk's in the result.
func (a *Array) ReadEncoded(ctx context.Context, sel nd.Selection) ([][]byte, error) {
	return a.engine.ReadEncoded(ctx, sel)
}

// WriteEncoded replaces the objects of a staged array by ones that hold just the chunks
// that are selected as for ReadEncoded.
func (a *Array) WriteEncoded(ctx context.Context, sel nd.Selection, chunks [][]byte) error {
	return a.engine.WriteEncoded(ctx, sel, chunks)
}

// GetObject returns an object as it is stored, or nil if its elements are fill.
func (a *Array) GetObject(ctx context.Context, coords []int64) (*store.Object, error) {
	got, err := a.engine.Store.Get(ctx, a.Keys.Key(coords), store.GetOptions{})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, a.engine.CheckStale(ctx, a.Grid.Cell(coords).Intersect(nd.Whole(a.Shape)).Selection(), true)
	}
	return got, err
}

// PutObject replaces an object of a staged array, or with nil deletes it.
func (a *Array) PutObject(ctx context.Context, coords []int64, value store.Value) error {
	if value == nil {
		return a.engine.Store.Delete(ctx, a.Keys.Key(coords), store.Condition{})
	}
	return a.engine.Store.Put(ctx, a.Keys.Key(coords), value, store.Condition{})
}

// Confirm fails unless the array is still there, with the selected elements. It is for a job
// that ends long after its last read.
func (a *Array) Confirm(ctx context.Context, sel nd.Selection) error {
	return a.engine.CheckStale(ctx, sel, false)
}

// Sparing returns the array with rounding codecs that leave the given elements as they are.
func (a *Array) Sparing(marks []dtype.Values) *Array {
	return a.with(func(e *engine.Array) {
		e.Chain = func(coords []int64, write bool) (*chain.Chain, error) {
			c, err := a.engine.Chain(coords, write)
			if err != nil || !write {
				return c, err
			}
			return c.Sparing(marks), nil
		}
	})
}

// RoundTrip replaces values by what the picked elements would read as once those were written. It
// keeps the chunks in scratch, an empty store, and leaves the array's alone.
func (a *Array) RoundTrip(ctx context.Context, scratch store.Store, picks index.Picks, values dtype.Values) error {
	e := *a.engine
	e.Store, e.Cache, e.Queue, e.Lease, e.Stale = scratch, nil, nil, nil, nil
	if err := e.Write(ctx, picks.Selection(), values); err != nil {
		return err
	}
	return e.Read(ctx, picks.Selection(), values)
}
