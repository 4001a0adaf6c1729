package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/nczarr"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/store"
)

// A GroupAppend is the right to lengthen the arrays of a group together. The steps are Hold, Stage
// and the writing of chunks, Begin, and Publish.
//
// Readers of the group's consolidated metadata see none of it until the one request that replaces
// that. From Begin until then the group has a record, by which the next append mends one that was killed.
type GroupAppend struct {
	env   *Env
	path  string
	lease *lock.Lease

	held    []*heldArray
	growths []hierarchy.Growth // that are on record,
	growing []*heldArray       // and their arrays
}

// A heldArray is an array whose shape nobody else changes.
type heldArray struct {
	path  string
	lease *lock.Lease
	// versions has its documents: those of v2 if they stand beside v3's, and last those that are read.
	versions []*hierarchy.Entry
}

func (h *heldArray) own() *hierarchy.Entry { return h.versions[len(h.versions)-1] }

// AppendTogether runs do while nobody else appends to the group. Before that it finishes or undoes
// an append that was interrupted.
func (n *Node) AppendTogether(ctx context.Context, do func(context.Context, *GroupAppend) error) (err error) {
	ctx = hierarchy.Unbatched(ctx) // a batch would show what a failure has left
	tree := n.env.Tree
	if err := tree.CheckRewritable(ctx, n.Entry().Path); err != nil {
		return err
	}
	g := &GroupAppend{env: n.env, path: n.Entry().Path}
	if g.lease, err = lock.Await(ctx, tree.Store, meta.Join(g.path, hierarchy.GroupLeaseName)); err != nil {
		return err
	}
	defer func() { err = release(ctx, g.lease, g.letGo(ctx, err)) }()
	if err := g.mend(ctx); err != nil {
		return err
	}
	return do(ctx, g)
}

// Hold keeps others from changing the shapes of arrays, and returns them as they are then. The paths are from the group.
func (g *GroupAppend) Hold(ctx context.Context, paths []string) ([]*Array, error) {
	if err := g.hold(ctx, paths); err != nil {
		return nil, err
	}
	arrays := make([]*Array, len(paths))
	return arrays, g.env.Tree.Budget.Each(ctx, len(paths), func(i int) (err error) {
		h := g.held[i]
		if len(h.versions) == 0 {
			return hierarchy.NotFound(h.path)
		}
		if len(h.versions) > 1 {
			if _, err := g.env.V2Beside(ctx, h.path, h.own().Node); err != nil {
				return err
			}
		}
		arrays[i], err = g.env.Node(h.own()).Writable(ctx)
		return err
	})
}

func (g *GroupAppend) hold(ctx context.Context, paths []string) error {
	tree := g.env.Tree
	g.held = make([]*heldArray, len(paths))
	for i, path := range paths {
		g.held[i] = &heldArray{path: meta.Join(g.path, path)}
	}
	// Those who wait for locks take them in one order, or an append to a group above could deadlock with this.
	sorted := slices.SortedFunc(slices.Values(g.held), func(a, b *heldArray) int { return cmp.Compare(a.path, b.path) })
	pool := tree.Budget.Waiting
	if tree.Store.Capabilities().Lock {
		pool = budget.NewPool(1)
	}
	return pool.Each(ctx, len(sorted), func(i int) error {
		h := sorted[i]
		lease, err := g.lease.Also(ctx, tree.Store, meta.Join(h.path, hierarchy.LeaseName))
		if err != nil {
			return err
		}
		h.lease = lease
		if err := g.env.fence(ctx, h.path, lease); err != nil {
			return err
		}
		docs, err := tree.OwnDocuments(ctx, h.path, 0)
		if docs == nil || err != nil {
			return err
		}
		h.versions = []*hierarchy.Entry{{Path: h.path, Node: docs}}
		if docs.Format == 3 {
			if docs, err = tree.OtherVersion(ctx, h.path, 3); docs != nil {
				h.versions = slices.Insert(h.versions, 0, &hierarchy.Entry{Path: h.path, Node: docs})
			}
		}
		return err
	})
}

// letGo gives up the leases of the arrays after work that ended with err.
func (g *GroupAppend) letGo(ctx context.Context, err error) error {
	held := g.held
	g.held = nil
	kept := make([]error, len(held))
	_ = g.env.Tree.Budget.Each(context.WithoutCancel(ctx), len(held), func(i int) error {
		if held[i].lease != nil {
			kept[i] = held[i].lease.Release(ctx)
		}
		return nil
	})
	if failure := cmp.Or(kept...); failure != nil {
		return errors.Join(err, fmt.Errorf("a lease stays until it ends: %w", failure))
	}
	return err
}

func (g *GroupAppend) find(path string) *heldArray {
	path = meta.Join(g.path, path)
	return g.held[slices.IndexFunc(g.held, func(h *heldArray) bool { return h.path == path })]
}

// Stage returns a held array with its new length, which is not stored.
func (g *GroupAppend) Stage(growth hierarchy.Growth) (*Array, error) {
	h := g.find(growth.Path)
	a, err := g.env.Node(h.own()).Readable()
	if err != nil {
		return nil, err
	}
	shape := slices.Clone(a.Shape)
	shape[growth.Axis] = growth.To
	return (&reshaping{Array: a, lease: h.lease}).staged(shape)
}

// Begin puts on record what is about to happen to held arrays. The last has to be one that
// grows, if any does. From here on their present values may change too.
func (g *GroupAppend) Begin(ctx context.Context, growths []hierarchy.Growth) error {
	if err := g.lease.Check(ctx); err != nil {
		return err
	}
	if err := g.env.Tree.PutGrowths(ctx, g.path, growths); err != nil {
		return err
	}
	g.growths, g.growing = growths, nil
	for _, growth := range growths {
		g.growing = append(g.growing, g.find(growth.Path))
	}
	return g.forgetRanges(ctx)
}

// forgetRanges takes from the arrays on record the attributes that other values make stale.
func (g *GroupAppend) forgetRanges(ctx context.Context) error {
	forget := func(attrs jsondoc.Object) jsondoc.Object {
		spec := blueprint.Spec{Attributes: attrs}
		convention.ForgetRange(&spec)
		return spec.Attributes
	}
	return g.env.Tree.Budget.Each(ctx, len(g.growing), func(i int) error {
		for _, e := range g.growing[i].versions {
			if attrs := e.Attributes(); len(forget(attrs)) != len(attrs) {
				if _, err := g.env.Tree.EditAttributes(ctx, e, forget); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// Publish stores the lengths that are on record, if any, and then shows all held arrays as they are.
func (g *GroupAppend) Publish(ctx context.Context) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx) // to stop now would only leave work for the next append
	if last := len(g.growths) - 1; last >= 0 {
		grow := func(i int) error { return g.setLength(ctx, i, g.growths[i].From, g.growths[i].To) }
		if err := g.env.Tree.Budget.Each(ctx, last, grow); err != nil {
			return err
		}
		if err := grow(last); err != nil {
			return err
		}
	}
	return g.show(ctx)
}

// setLength changes those versions of an array on record that have the length from.
func (g *GroupAppend) setLength(ctx context.Context, i int, from, to int64) error {
	h, growth := g.growing[i], g.growths[i]
	for _, e := range h.versions {
		if from == to || growth.Length(e.Node) != from {
			continue
		}
		shape, _ := e.Doc.Get("shape").Listed().Ints()
		shape[growth.Axis] = to
		if _, err := g.env.storeShape(ctx, e, shape, g.lease, h.lease); err != nil {
			return err
		}
	}
	return nil
}

// show brings netCDF's records and each consolidated copy up to date, once, and ends the append.
func (g *GroupAppend) show(ctx context.Context) error {
	tree, held := g.env.Tree, g.held
	// The upkeep of netCDF's records may need the leases.
	if err := g.letGo(ctx, nil); err != nil {
		return err
	}
	err := hierarchy.Batch(ctx, func(ctx context.Context) error {
		var netCDFs *hierarchy.Entry
		for _, h := range held {
			for _, e := range h.versions {
				if err := tree.Refresh(ctx, e.Path, e.Format, false); err != nil {
					return err
				}
				if e.Format == 2 && nczarr.IsArray(e.Node) {
					netCDFs = e
				}
			}
		}
		if netCDFs == nil {
			return nil
		}
		return g.env.Node(netCDFs).reconcileShape(ctx, nil)
	})
	g.env.cache().Clear()
	if err != nil || g.growths == nil {
		return err
	}
	g.growths, g.growing = nil, nil
	if err := g.lease.Check(ctx); err != nil {
		return err
	}
	return tree.Store.Delete(ctx, meta.Join(g.path, hierarchy.AppendRecord), store.Condition{})
}
