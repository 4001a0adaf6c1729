package core

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/contend"
	"github.com/zarr/zarr/internal/engine"
	"github.com/zarr/zarr/internal/fault"
	"github.com/zarr/zarr/internal/jsondoc"
	"github.com/zarr/zarr/internal/layout"
	"github.com/zarr/zarr/internal/meta"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/store"
)

// ClaimName is the lock or lease, in an array's folder, of whoever changes its shape.
const ClaimName = ".gozarr-append"

// A reshaping is the right to change an array's shape.
type reshaping struct {
	*Array
	claim *contend.Claim
}

// reshape runs do on the array as it is stored, while nobody else changes its shape.
func (n *Node) reshape(ctx context.Context, do func(r *reshaping) error) (err error) {
	tree := n.env.Tree
	if err := tree.CheckRewritable(); err != nil {
		return err
	}
	// A refusal comes before the claim, which would leave traces.
	if _, err := n.Writable(ctx); err != nil {
		return err
	}
	key := meta.Join(n.Entry().Path, ClaimName)
	done, err := tree.Budget.Turns.Take(ctx, key)
	if err != nil {
		return err
	}
	defer done()
	claim, err := contend.Take(ctx, tree.Store, key)
	if err != nil {
		return err
	}
	defer func() {
		// Someone who took this for a failed append would make it twice.
		if kept := claim.Release(ctx); err == nil && kept != nil {
			err = fmt.Errorf("the change is made, but its lease stays until it ends: %w", kept)
		} else if kept != nil {
			err = errors.Join(err, kept)
		}
	}()
	a, err := n.writable(ctx, true)
	if err != nil {
		return err
	}
	return do(&reshaping{a, claim})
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
	return a, a.state.blame(a.WriteError())
}

// publish stores a new shape.
func (r *reshaping) publish(ctx context.Context, shape []int64) error {
	if slices.Equal(shape, r.Shape) {
		return nil
	}
	if err := r.claim.Check(ctx); err != nil {
		return err
	}
	n := r.node
	docs, err := n.env.Tree.Update(ctx, r.state.entry, func(docs *meta.Node) (*meta.Node, error) {
		if !jsondoc.Equal(docs.Doc.Without("attributes").Value(), r.Node.Doc.Without("attributes").Value()) {
			return nil, fmt.Errorf("%s was changed meanwhile: %w", r.state.entry.Key(), contend.ErrClash)
		}
		return r.Resized(docs, shape), nil
	})
	if err != nil {
		return err
	}
	s, err := n.adopt(docs)
	if err == nil {
		r.Array, err = n.array(s)
	}
	return err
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
		if _, err := r.staged(shape); err != nil {
			return err
		}
		switch caps := r.Store.Capabilities(); {
		case !caps.List:
			return fault.Refusal("the store cannot list, so what lies outside the array cannot be cleared")
		case !caps.ConditionalPut && !r.Engine.Unsafe:
			return engine.ErrUnsafe
		}
		var changed []int
		for axis := range shape {
			if shape[axis] != r.Shape[axis] {
				changed = append(changed, axis)
			}
		}
		if err := r.publish(ctx, least(r.Shape, shape)); err != nil {
			return err
		}
		if err := r.trim(ctx, changed, shape); err != nil {
			return err
		}
		return r.publish(ctx, shape)
	})
}

// trim removes the objects outside the array, and clears those that reach past
// its end on the given axes. shape is what the array is about to have.
func (a *Array) trim(ctx context.Context, axes []int, shape []int64) error {
	defer a.Engine.Cache.Clear()
	var objects []Object
	for o, err := range a.Objects(ctx) {
		if err != nil {
			return err
		}
		if o.IsChunk && (!o.Inside || len(a.overhangs(o.Coords, axes)) > 0) {
			objects = append(objects, o)
		}
	}
	return a.Engine.Budget.Each(ctx, len(objects), func(i int) error {
		o := objects[i]
		if !o.Inside {
			return a.Store.Delete(ctx, a.Keys.Key(o.Coords), store.Condition{})
		}
		for _, sel := range a.overhangs(o.Coords, axes) {
			whole := *a.Engine
			whole.Shape = slices.Repeat([]int64{layout.MaxLength}, len(a.Shape))
			whole.Bounds = shape
			if err := whole.Write(ctx, sel, a.Fill); err != nil {
				return err
			}
		}
		return nil
	})
}

// overhangs selects the parts of an object past the array's end, all at one place in a buffer.
func (a *Array) overhangs(coords []int64, axes []int) (parts []nd.Selection) {
	origin, shape := a.Grid.Cell(coords)
	for _, axis := range axes {
		if past := origin[axis] + shape[axis] - a.Shape[axis]; past > 0 {
			sel := nd.Box(origin, shape)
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
