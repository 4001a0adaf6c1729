// Package engine reads and writes the chunks of an array: one walk for reads and
// one for writes, whatever the layout.
//
// A chunk is a key and a byte range. The grid gives (key, whole object), and each
// container in the chain narrows the range. The engine imports no codec and no store.
package engine

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/store"
)

// An Array is what the engine needs to know of one.
type Array struct {
	Store store.Store // the array's folder, behind its storage transformers
	Path  string      // that folder with a final slash, for messages and queues
	Shape []int64
	Grid  nd.Grid
	Key   func(coords []int64) string

	// Bounds, if set, is where the padding starts, for a write whose Shape takes that in.
	Bounds []int64

	// Chain returns the read or the write chain of the object at coords.
	Chain func(coords []int64, write bool) (*chain.Chain, error)

	KeepFill bool // store even what equals the fill value
	Unsafe   bool // update parts of objects in a store that has no conditions

	Budget *budget.Budget

	Cache *Cache // or nil
	// Address is that of the store which Path is in, if it has one. Identity is comparable, and
	// equal for arrays that may use each other's entries.
	Address  string
	Identity any

	// Queue, if set, lets writes that wait for one object commit together.
	Queue *Queue

	// Parts, if set, takes the place of a write's values. There is then no Queue.
	Parts *Parts

	// StringBytes is the memory that an element took in the chunk that ReadWithin decoded last.
	StringBytes *atomic.Int64

	Stale StaleCheck // or nil, where the document is trusted or not stored
	// Unawaited says that whoever removes the array does not wait for this write, as in a folder without locks.
	Unawaited bool

	// KeepPadding has a write keep what an object holds past the end of the array,
	// where another writer may be appending.
	KeepPadding bool
	// Lease, if set, is one that a write can lose. It then replaces nothing of the next holder's.
	Lease *lock.Lease
}

// A walk is one read or write.
type walk struct {
	*Array
	ctx  context.Context
	caps store.Capabilities

	// reach is what the stale checks are about.
	reach nd.Selection
	// born is set while chunks are read for the cache, and is when their entries start to age.
	born *oldest
}

// eachObject calls do for each object that holds a selected element, with its number.
// If only is set, it takes just those numbers. The first failure cancels the rest.
func (w *walk) eachObject(rs Regions, write bool, only []int, do func(c *chain.Chain, part *cell, i int) error) error {
	outer := w.ctx
	ctx, cancel := context.WithCancelCause(outer)
	defer func() {
		cancel(nil)
		w.ctx = outer
	}()
	w.ctx = ctx
	w.caps = w.Store.Capabilities()
	objects := rs.split(w.Grid)
	count := objects.len()
	if only != nil {
		count = len(only)
	}
	checks := routineChecks{walk: w, every: readTrust, cancel: cancel}
	if write {
		checks.every = lock.Trust / 2 // so that a commit seldom has to wait for one
	}
	each := w.Budget.Waiting.Each
	if write {
		each = w.Budget.Waiting.Spread
	}
	err := each(ctx, count, func(i int) error {
		if only != nil {
			i = only[i]
		}
		var part cell
		objects.at(i, &part)
		if part.regions.allCached() {
			return nil
		}
		checks.startIfDue()
		c, err := w.Chain(part.coords, write)
		if err == nil {
			err = w.withRoomFor(ctx, c, func() error { return do(c, &part, i) })
		}
		if err != nil {
			cancel(err)
		}
		return err
	})
	if failed := checks.wait(); failed || err != nil {
		return context.Cause(ctx) // not the cancellation that it caused in another task
	}
	return nil
}

// withRoomFor runs do, which works on one object.
func (a *Array) withRoomFor(ctx context.Context, c *chain.Chain, do func() error) error {
	if holdsBuffers(c) {
		return a.Budget.Shards.With(ctx, 2*c.Bytes(), do)
	}
	return do()
}

// holdsBuffers reports whether a walk keeps values or decoded bytes while it waits.
func holdsBuffers(c *chain.Chain) bool {
	if c.Cells == nil && !c.Partial() {
		return false
	}
	for i := range c.Core {
		if c.Steps[i].Order == nil {
			return true
		}
	}
	return c.Cells != nil && (c.Wrapped() || holdsBuffers(c.Cells.Chain))
}

// covers reports whether a region selects all of its object that lies within the array.
func (a *Array) covers(part *cell) bool {
	var bounds [8]int64
	return part.regions.cover(a.Grid.Clip(bounds[:0], part.coords, a.Shape))
}

func (a *Array) corrupt(key string, err error) error {
	if err == nil || errors.As(err, new(*fault.Corrupt)) {
		return err
	}
	return &fault.Corrupt{Key: a.Path + key, Err: err}
}

// scratch returns room for n elements of the given size, or for n strings.
func scratch(size int, n int64) dtype.Values {
	if size == 0 {
		return dtype.Values{Strings: make([]string, n)}
	}
	return dtype.Values{Bytes: buffer.Get(int(n) * size)}
}

func release(v dtype.Values) { buffer.Put(v.Bytes) }

// window returns n elements of v, from first on.
func window(v dtype.Values, size int, first, n int64) dtype.Values {
	if size == 0 {
		return dtype.Values{Strings: v.Strings[first : first+n]}
	}
	from, to := first*int64(size), (first+n)*int64(size)
	return dtype.Values{Bytes: v.Bytes[from:to:to]}
}
