package zarr

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/store"
)

// A Group is a node that holds other nodes.
type Group struct{ Node }

// OpenGroup opens the group at path; "" is the root.
func OpenGroup(ctx context.Context, s store.Store, path string, opts ...Option) (*Group, error) {
	return asGroup(OpenNode(ctx, s, path, opts...))
}

func asGroup(n *Node, err error) (*Group, error) {
	if err != nil {
		return nil, err
	}
	return n.AsGroup()
}

// OpenNode opens the node at a path below the group. With consolidated metadata that
// takes no request.
func (g *Group) OpenNode(ctx context.Context, path string) (*Node, error) {
	n, err := g.core().Child(ctx, path)
	return core.As[Node](n), err
}

// OpenArray opens the array at a path below the group.
func (g *Group) OpenArray(ctx context.Context, path string) (*Array, error) {
	return asArray(g.OpenNode(ctx, path))
}

// OpenGroup opens the group at a path below the group.
func (g *Group) OpenGroup(ctx context.Context, path string) (*Group, error) {
	return asGroup(g.OpenNode(ctx, path))
}

// Members yields the nodes directly in the group, sorted by name. For a member whose
// metadata cannot be parsed it yields an error that names it, and goes on.
func (g *Group) Members(ctx context.Context) iter.Seq2[*Node, error] {
	return func(yield func(*Node, error) bool) {
		for _, m := range g.core().Members(ctx) {
			if !yield(core.As[Node](m.Node), m.Err) {
				return
			}
		}
	}
}

// Walk yields all nodes below the group, depth first: each group before its members, and those
// sorted by name. For a node whose metadata cannot be parsed, or a group whose members cannot be
// listed, it yields an error that names it, and goes on. It ends with an error if ctx does.
//
// With consolidated metadata it takes no request. Otherwise it lists several groups at once, ahead
// of the loop, so it may not show what the loop itself changes.
func (g *Group) Walk(ctx context.Context) iter.Seq2[*Node, error] {
	return func(yield func(*Node, error) bool) {
		for m := range g.core().Walk(ctx) {
			if m.Err == nil && m.Path == g.Path() {
				continue
			}
			if errors.As(m.Err, new(fault.Fixed)) {
				m.Err = fmt.Errorf("%s: %w", m.Path, m.Err)
			}
			if !yield(core.As[Node](m.Node), m.Err) {
				return
			}
		}
	}
}

// Consolidate copies the metadata of all nodes below the group into one document, so
// that readers need one request and no listing. Later changes through this library
// keep it current. An interrupted append to the group is first finished or undone.
func (g *Group) Consolidate(ctx context.Context) error {
	return g.core().Consolidate(ctx)
}

// RemoveConsolidated drops the group's consolidated metadata, if it has any.
func (g *Group) RemoveConsolidated(ctx context.Context) error {
	return g.core().Env().Tree.RemoveConsolidated(ctx, g.Path())
}
