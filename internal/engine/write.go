package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// Write stores the selected elements, from their places in src.
func (a *Array) Write(ctx context.Context, sel nd.Selection, src dtype.Values) error {
	if err := a.CheckSafe(sel); err != nil {
		return err
	}
	return (&writer{walk: walk{Array: a, ctx: ctx}}).run(sel, src)
}

// CheckSafe fails if writing the selection could lose another writer's update.
func (a *Array) CheckSafe(sel nd.Selection) error {
	if a.Store.Capabilities().ConditionalPut || a.Unsafe {
		return nil
	}
	for _, part := range sel.Split(a.Grid).All() {
		if !a.covers(part) {
			return fmt.Errorf("%s%s: %w", a.Path, a.Key(part.Coords), fault.ErrUnsafe)
		}
	}
	return nil
}

// A writer is the write walk.
type writer struct {
	walk
	selected nd.Selection
	chunks   [][]byte // if set, encoded chunks take the place of values
}

func (w *writer) run(sel nd.Selection, src dtype.Values) error {
	w.selected = sel
	return w.eachObject(sel, true, nil, func(c *chain.Chain, part *nd.Part, _ int) error {
		key := w.Key(part.Coords)
		done, err := w.Budget.Keys.Lock(w.ctx, w.Path+key)
		if err != nil {
			return err
		}
		defer done()
		defer w.Cache.drop(w.Path + key)
		covered := w.chunks != nil || w.covers(part)
		merge := !covered || w.KeepPadding && w.caps.ConditionalPut && w.padded(part.Coords)
		err = w.replace(c, key, part, src, merge)
		if merge && covered && errors.As(err, new(*fault.Corrupt)) {
			return w.replace(c, key, part, src, false) // which repairs it
		}
		return err
	})
}

// padded reports whether an object reaches past the end of the array.
func (a *Array) padded(coords []int64) bool {
	for axis, coord := range coords {
		if start, length := a.Grid[axis].Cell(coord); start+length > a.Shape[axis] {
			return true
		}
	}
	return false
}

// replace stores an object. With merge, what is not selected keeps its value.
func (w *writer) replace(c *chain.Chain, key string, part *nd.Part, src dtype.Values, merge bool) error {
	// Under a lease every put is conditional, and the first guess is that there is no object.
	guess := store.Condition{Absent: w.Lease != nil}
	return lock.Retry(w.ctx, func() error {
		return w.Budget.Requests.With(w.ctx, 1, func() error {
			err := w.object(c, key, part, src, merge, guess)
			if merge || w.Lease == nil || !errors.Is(err, store.ErrChanged) {
				return err
			}
			found, failure := w.current(key)
			guess = found
			return cmp.Or(failure, err)
		})
	})
}

// current returns the condition that an object stays as it is.
func (w *writer) current(key string) (store.Condition, error) {
	got, err := storekit.Stat(w.ctx, w.Store, key)
	if errors.Is(err, fs.ErrNotExist) {
		return store.Condition{Absent: true}, nil
	}
	return store.Condition{Version: got.Version}, err
}

// commitUnderLease puts an object whose state was seen before the lease is checked. So
// whatever a later holder has stored makes either that check or the condition fail.
func (w *writer) commitUnderLease(key string, encoded rope, cond store.Condition) error {
	check := w.Lease.Check
	if cond.Absent {
		check = w.Lease.Keep
	}
	if err := check(w.ctx); err != nil {
		return err
	}
	err := w.Store.Put(w.ctx, key, encoded.value(), cond)
	if errors.Is(err, fault.ErrInDoubt) {
		return w.changed(&object{key: key}) // the elements are the holder's alone, so it may store them twice
	}
	return err
}

// object makes one attempt to replace an object, on cond unless it merges.
func (w *writer) object(c *chain.Chain, key string, part *nd.Part, src dtype.Values, merge bool, cond store.Condition) error {
	old := source{object: &object{key: key, chain: c, size: -1}}
	var body io.ReadCloser
	if merge {
		got, err := w.get(old.object, store.Range{})
		if err == nil {
			body = got.Body
			defer body.Close()
		} else if !errors.Is(err, errAbsent) {
			return err
		}
		if w.caps.ConditionalPut {
			cond = store.Condition{Version: old.version, Absent: body == nil}
		}
	}
	need := max(old.size, 0) + chunksIn(c, part.Selection)*c.Leaf().Bytes()
	return w.Budget.Bytes.With(w.ctx, need, func() error {
		if body != nil {
			old.mem = buffer.Get(int(old.size))
			defer buffer.Put(old.mem)
			if err := w.fill(old.object, old.mem, func(b []byte) (int, error) { return io.ReadFull(body, b) }); err != nil {
				return err
			}
			body.Close() // Windows cannot replace a file that is open
		}
		// Under a lease fill is stored too, so that the late put of an earlier holder fails.
		keep := w.KeepFill || w.Lease != nil || cond.Version != "" && !w.caps.ConditionalDelete
		encoded, err := w.unit(c, part.Selection, src, old, keep, w.inside(c, part))
		defer encoded.release()
		if err == nil {
			err = w.mayCommit()
		}
		switch {
		case err != nil:
			return err
		case w.Lease != nil:
			return w.commitUnderLease(key, encoded, cond)
		case encoded == nil && cond.Absent, body != nil && encoded.equal(old.mem):
			return nil
		case encoded == nil:
			return w.Store.Delete(w.ctx, key, cond)
		}
		return w.Store.Put(w.ctx, key, encoded.value(), cond)
	})
}
