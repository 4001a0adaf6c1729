package core

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/zarrerr"
)

// A reshaping is the right to change an array's shape.
type reshaping struct {
	*Array
	lease *lock.Lease
	v2    *meta.Node // the documents that stand beside v3's, or nil
}

// withLease runs do while nobody else changes the node's shape.
func (env *Env) withLease(ctx context.Context, e *hierarchy.Entry, do func(*lock.Lease) error) (err error) {
	tree, key := env.Tree, meta.Join(e.Path, hierarchy.LeaseName)
	done, err := tree.Budget.Keys.Lock(ctx, key)
	if err != nil {
		return err
	}
	defer done()
	lease, err := lock.Take(ctx, tree.Store, key)
	if err != nil {
		return err
	}
	defer func() { err = release(ctx, lease, err) }()
	if err := env.fence(ctx, e.Path, lease); err != nil {
		return err
	}
	return do(lease)
}

// release gives up a lease after work that ended with err.
func release(ctx context.Context, lease *lock.Lease, err error) error {
	kept := lease.Release(ctx)
	if err == nil && kept != nil {
		// Someone who took this for a failed append would make it twice.
		return fmt.Errorf("the change is made, but its lease stays until it ends: %w", kept)
	} else if kept != nil {
		return errors.Join(err, kept)
	}
	return err
}

// fence stops the last holder of a lease that was taken over, who may only be paused, just before it stores its shape.
func (env *Env) fence(ctx context.Context, path string, lease *lock.Lease) error {
	if !lease.TookOver {
		return nil
	}
	for _, name := range []string{meta.V3, meta.V2Array} {
		if err := env.Tree.Touch(ctx, meta.Join(path, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// reshape runs do on the array as it is stored, while nobody else changes its shape.
// The array may have a read-only codec, so do has to look for that before it encodes.
func (n *Node) reshape(ctx context.Context, do func(r *reshaping) error) error {
	if err := n.env.Tree.CheckRewritable(ctx, n.Entry().Path); err != nil {
		return err
	}
	// A refusal comes before the lease, which would leave traces.
	if _, err := n.Writable(ctx); chain.IgnoreReadOnly(err) != nil {
		return err
	}
	var v2 *meta.Node
	err := n.env.withLease(ctx, n.Entry(), func(lease *lock.Lease) error {
		a, err := n.writable(ctx, true)
		if chain.IgnoreReadOnly(err) != nil {
			return err
		}
		if v2, err = n.env.V2Beside(ctx, a.state.entry.Path, a.Node); err != nil {
			return err
		}
		return do(&reshaping{a, lease, v2})
	})
	if err != nil {
		return err
	}
	return n.reconcileShape(ctx, v2)
}

// losableLease returns the lease if it can be lost, and otherwise nil.
func (r *reshaping) losableLease() *lock.Lease {
	if r.lease.CanBeLost() {
		return r.lease
	}
	return nil
}

// staged returns the array with another shape, which is not stored.
func (r *reshaping) staged(shape []int64) (*Array, error) {
	if len(shape) != len(r.Shape) {
		return nil, fmt.Errorf("the shape %v does not have the %d axes of the array", shape, len(r.Shape))
	}
	if slices.ContainsFunc(shape, func(n int64) bool { return n < 0 || n > layout.MaxLength }) {
		return nil, fmt.Errorf("the shape %v needs lengths from 0 to 2^62", shape)
	}
	a, err := r.node.env.Stage(r.state.entry.Path, r.Resized(r.Node, shape)).Readable()
	if err != nil {
		return nil, err
	}
	a.engine.Lease = r.losableLease()
	return a, a.state.blame(a.WriteError())
}

// publish stores a new shape.
func (r *reshaping) publish(ctx context.Context, shape []int64) error {
	if slices.Equal(shape, r.Shape) {
		return nil
	}
	n := r.node
	resize := func(ctx context.Context, e *hierarchy.Entry) (*meta.Node, error) {
		return n.env.storeShape(ctx, e, shape, r.lease)
	}
	s, err := n.change(ctx, func(ctx context.Context) (*meta.Node, error) {
		docs, err := n.env.inBoth(ctx, r.state.entry, r.v2, resize)
		if docs != nil && docs.Format == 2 {
			docs.Attrs = n.Entry().Attrs // which the handle may have edited meanwhile
		}
		return docs, err
	})
	if err != nil {
		return err
	}
	if r.v2 != nil {
		r.v2 = r.Resized(r.v2, shape)
	}
	r.Array, err = n.array(s)
	return err
}

// storeShape puts a shape into the document of one version, unless that has changed or a lease is lost.
func (env *Env) storeShape(ctx context.Context, e *hierarchy.Entry, shape []int64, leases ...*lock.Lease) (*meta.Node, error) {
	return env.Tree.Edit(ctx, e, func(docs *meta.Node) (*meta.Node, error) {
		// The document has been read, so a rival who takes the lease after this makes the put fail.
		for _, lease := range leases {
			if err := lease.Check(ctx); err != nil {
				return nil, err
			}
		}
		if !jsondoc.Equal(convention.WithoutRecords(docs.Doc).Without("attributes").Value(), convention.WithoutRecords(e.Doc).Without("attributes").Value()) {
			return nil, fmt.Errorf("%s was changed meanwhile: %w", e.Key(), zarrerr.ErrClash)
		}
		return env.Bind(e.Path, docs).Resized(docs, shape), nil
	})
}

// Resize changes the shape of an array.
//
// What both shapes hold is published first, and the new shape only once all else is
// cleared. So no interruption shows old values, and neither do another tool's leftovers.
func (n *Node) Resize(ctx context.Context, shape []int64) error {
	return n.ResizeBy(ctx, func(*Array) ([]int64, error) { return shape, nil })
}

// ResizeBy is Resize to a shape that depends on the array as it is stored, so that it
// cannot undo another writer's append.
func (n *Node) ResizeBy(ctx context.Context, choose func(stored *Array) ([]int64, error)) error {
	return n.reshape(ctx, func(r *reshaping) error {
		shape, err := choose(r.Array)
		if err != nil {
			return err
		}
		if _, err := r.staged(shape); chain.IgnoreReadOnly(err) != nil {
			return err
		}
		switch caps := r.Store.Capabilities(); {
		case !caps.List:
			return fault.Refusal("the store cannot list, so what lies outside the array cannot be cleared")
		case !caps.ConditionalPut && !r.engine.Unsafe:
			return fault.ErrUnsafe
		}
		if tree := n.env.Tree; tree.LacksFileLocks() {
			// There the wait can fail, and had better do so before the array has shrunk.
			if err := tree.AwaitWriters(ctx, r.state.entry.Path); err != nil {
				return err
			}
		}
		if err := r.checkTrimmable(ctx, shape); err != nil {
			return err
		}
		changed := changedAxes(r.Shape, shape)
		if err := r.publish(ctx, nd.Least(r.Shape, shape)); err != nil {
			return err
		}
		if err := n.env.Tree.AwaitWriters(ctx, r.state.entry.Path); err != nil {
			return err
		}
		if err := r.trim(ctx, changed, shape); err != nil {
			return err
		}
		return r.publish(ctx, shape)
	})
}

func changedAxes(from, to []int64) (axes []int) {
	for axis := range from {
		if from[axis] != to[axis] {
			axes = append(axes, axis)
		}
	}
	return axes
}

// checkTrimmable fails if a resize would have to clear part of an object with a read-only codec.
func (r *reshaping) checkTrimmable(ctx context.Context, shape []int64) error {
	if r.ReadOnly == nil {
		return nil
	}
	kept, err := r.staged(nd.Least(r.Shape, shape))
	if chain.IgnoreReadOnly(err) != nil {
		return err
	}
	axes := changedAxes(r.Shape, shape)
	for o, err := range kept.Objects(ctx, index.Box(nil, kept.Shape)) {
		if err != nil {
			return err
		}
		if o.Picked && len(kept.overhangs(o.Coords, axes)) > 0 {
			return r.state.blame(fmt.Errorf("the new shape needs part of %s cleared: %w", o.Key, r.ReadOnly))
		}
	}
	return nil
}

// trim removes the objects outside the array, and clears those that reach past
// its end on the given axes. shape is what the array is about to have.
func (r *reshaping) trim(ctx context.Context, axes []int, shape []int64) error {
	defer r.engine.Cache.Clear()
	var objects []Object
	for o, err := range r.Objects(ctx, index.Box(nil, r.Shape)) {
		if err != nil {
			return err
		}
		if o.IsChunk && (!o.Picked || len(r.overhangs(o.Coords, axes)) > 0) {
			objects = append(objects, o)
		}
	}
	whole := *r.engine
	whole.Shape = slices.Repeat([]int64{layout.MaxLength}, len(r.Shape))
	whole.Bounds = shape
	whole.Stale, whole.Queue = nil, nil
	whole.Lease = r.losableLease()
	return r.engine.Budget.Each(ctx, len(objects), func(i int) error {
		o := objects[i]
		if !o.Picked {
			return r.remove(ctx, o)
		}
		for _, sel := range r.overhangs(o.Coords, axes) {
			if err := whole.Write(ctx, sel, r.WriteFill()); err != nil {
				return err
			}
		}
		return nil
	})
}

// remove deletes an object, unless the lease is lost and the object may be a rival's.
func (r *reshaping) remove(ctx context.Context, o Object) error {
	var cond store.Condition
	if r.lease.CanBeLost() && r.Store.Capabilities().ConditionalDelete {
		cond.Version = o.Version
	}
	return lock.Retry(ctx, func() error {
		if err := r.lease.Check(ctx); err != nil {
			return err
		}
		err := r.Store.Delete(ctx, r.Keys.Key(o.Coords), cond)
		cond = store.Condition{}
		return err
	})
}

// overhangs selects the parts of an object past the array's end, all at one place in a buffer.
func (a *Array) overhangs(coords []int64, axes []int) (parts []nd.Selection) {
	object := a.Grid.Cell(coords)
	for _, axis := range axes {
		if past := object.Origin[axis] + object.Shape[axis] - a.Shape[axis]; past > 0 {
			sel := object.Selection()
			sel.Dims[axis].Start, sel.Dims[axis].Count = a.Shape[axis], past
			for i := range sel.Dims {
				sel.Dims[i].Stride = 0
			}
			parts = append(parts, sel)
		}
	}
	return parts
}

// Append extends an array along an axis, and returns its former length. length is
// asked how much to add to the array as it is stored. write then has to set all
// that lies from start on in the grown array, whose shape is stored last.
func (n *Node) Append(ctx context.Context, axis int, length func(a *Array) (int64, error), write func(grown *Array, start int64) error) (start int64, err error) {
	if _, err := n.Writable(ctx); err != nil {
		return 0, err // reshape would take the lease before a read-only codec is refused
	}
	err = n.reshape(ctx, func(r *reshaping) error {
		if axis < 0 || axis >= len(r.Shape) {
			return fmt.Errorf("cannot append along axis %d of an array with %d axes", axis, len(r.Shape))
		}
		more, err := length(r.Array)
		if err != nil {
			return err
		}
		start = r.Shape[axis]
		shape := slices.Clone(r.Shape)
		shape[axis] += more
		grown, err := r.staged(shape)
		if err != nil {
			return err
		}
		if err := write(grown, start); err != nil {
			return err
		}
		return r.publish(ctx, shape)
	})
	return start, err
}
