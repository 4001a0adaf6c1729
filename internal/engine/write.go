package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/access"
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
	return a.WriteRegions(ctx, One(sel, src))
}

// WriteRegions is Write for any number of selections, in their order. It replaces each object once.
func (a *Array) WriteRegions(ctx context.Context, rs Regions) error {
	if err := a.CheckSafe(ctx, rs); err != nil {
		return err
	}
	return (&writer{walk: walk{Array: a, ctx: ctx}}).run(rs)
}

// CheckSafe fails if writing the regions could lose another writer's update.
func (a *Array) CheckSafe(ctx context.Context, rs Regions) error {
	if caps := a.Store.Capabilities(); !caps.Untested && (caps.ConditionalPut || a.Unsafe) {
		return nil
	}
	objects := rs.split(a.Grid)
	var part cell
	for i := range objects.len() {
		objects.at(i, &part)
		if a.covers(&part) {
			continue
		}
		key := a.Key(part.coords)
		if safe, err := lock.HasConditions(ctx, a.Store, key); safe || err != nil || a.Unsafe {
			return err
		}
		return fmt.Errorf("%s%s: %w", a.Path, key, fault.ErrUnsafe)
	}
	return nil
}

// A writer is the write walk.
type writer struct {
	walk
	chunks [][]byte // if set, encoded chunks take the place of values
}

func (w *writer) run(rs Regions) error {
	w.reach = rs.Reach(len(w.Grid))
	return w.eachObject(rs, true, nil, func(c *chain.Chain, part *cell, _ int) error {
		key := w.Key(part.coords)
		covered := w.chunks != nil || w.covers(part)
		if !covered && w.Queue != nil && w.Lease == nil {
			if done, err := w.together(c, key, part); done {
				return err
			}
		}
		unlock, err := w.Budget.Keys.Lock(w.ctx, w.Path+key)
		if err != nil {
			return err
		}
		defer unlock()
		merge := !covered
		if covered && w.KeepPadding && w.padded(part.coords) {
			if merge, err = lock.HasConditions(w.ctx, w.Store, key); err != nil {
				return err
			}
		}
		err = w.replace(c, key, part, merge)
		if merge && covered && errors.As(err, new(*fault.Corrupt)) {
			return w.replace(c, key, part, false) // which repairs it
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
func (w *writer) replace(c *chain.Chain, key string, part *cell, merge bool) error {
	defer w.forget(key)
	// Under a lease every put is conditional, and the first guess is that there is no object.
	guess := store.Condition{Absent: w.Lease != nil}
	return lock.Retry(w.ctx, func() error {
		return w.Budget.Requests.With(w.ctx, 1, func() error {
			err := w.object(c, key, part, merge, guess)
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
func (w *writer) commitUnderLease(key string, content store.Value, cond store.Condition) error {
	check := w.Lease.Check
	if cond.Absent {
		check = w.Lease.Keep
	}
	if err := check(w.ctx); err != nil {
		return err
	}
	err := w.Store.Put(w.ctx, key, content, cond)
	if errors.Is(err, fault.ErrInDoubt) {
		return w.changed(&object{key: key}) // the elements are the holder's alone, so it may store them twice
	}
	return err
}

// object makes one attempt to replace an object, on cond unless it merges.
func (w *writer) object(c *chain.Chain, key string, part *cell, merge bool, cond store.Condition) error {
	old := source{object: &object{key: key, chain: c, size: -1}}
	var body io.ReadCloser
	if merge {
		got, err := w.get(old.object, store.Range{})
		if err == nil {
			body, old.length = got.Body, got.Size
			if c.Divided() && !c.Wrapped() && old.size > w.caps.JoinGap {
				// The cells that stay go from file to file, and not through memory.
				old.file = storekit.Lasting(body)
			}
			defer closeOld(body, old)
		} else if !errors.Is(err, errAbsent) {
			return err
		}
		if w.caps.ConditionalPut {
			cond = store.Condition{Version: old.version, Absent: body == nil}
		}
	}
	if w.Parts != nil {
		return w.inParts(c, part, old, body, cond)
	}
	need := max(old.size, 0) + part.regions.chunks(c)*c.Leaf().Bytes()
	return w.Budget.Bytes.With(w.ctx, need, func() error {
		if body != nil && old.file == nil {
			old.mem = buffer.Get(int(old.size))
			defer buffer.Put(old.mem)
			if err := w.fill(old.object, old.mem, func(b []byte) (int, error) { return io.ReadFull(body, b) }); err != nil {
				return err
			}
			body.Close() // Windows cannot always replace a file that is open
		}
		encoded, err := w.unit(c, part.regions, old, w.keeps(cond), w.inside(c, part))
		defer encoded.release()
		if err != nil {
			return err
		}
		return w.commit(encoded, old, cond)
	})
}

// keeps reports whether an object is stored even if it holds only the fill value. Under a
// lease it is, so that the late put of an earlier holder fails.
func (w *writer) keeps(cond store.Condition) bool {
	return w.KeepFill || w.Lease != nil || cond.Version != "" && !w.caps.ConditionalDelete
}

// closeOld does not wait for a large file that has been replaced to be freed, which takes a fifth
// of the time of writing one.
func closeOld(body io.Closer, old source) {
	if old.file != nil && old.size > 1<<20 {
		go body.Close()
	} else {
		body.Close()
	}
}

// commit puts what was encoded in the place of old, or deletes that for nil.
func (w *writer) commit(encoded rope, old source, cond store.Condition) error {
	if err := w.mayCommit(); err != nil {
		return err
	}
	content := encoded.value(old.file)
	switch {
	case w.Lease != nil:
		return w.commitUnderLease(old.key, content, cond)
	case encoded == nil && cond.Absent, old.atHand() && content.equals(old):
		return nil
	case encoded == nil:
		return sent(w.Store.Delete(access.AsWrite(w.ctx), old.key, cond))
	}
	return sent(w.Store.Put(w.ctx, old.key, content, cond))
}

// bring loads part of an old object, for which the writer already has its share of the budget.
func (w *writer) bring(s source) (_ source, done func(), err error) {
	if s.mem != nil {
		return s, func() {}, nil
	}
	mem := buffer.Get(int(s.length))
	s.mem = mem
	return s, func() { buffer.Put(mem) }, w.fill(s.object, mem, func(b []byte) (int, error) { return s.file.ReadAt(b, s.offset) })
}
