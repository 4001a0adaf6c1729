package core

import (
	"context"
	"iter"

	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
)

// Child returns the node at a path below a group.
func (n *Node) Child(ctx context.Context, path string) (*Node, error) {
	path, err := meta.CleanPath(path)
	if err != nil {
		return nil, err
	}
	e, err := n.env.Tree.Child(ctx, n.Entry(), path)
	if err != nil {
		return nil, err
	}
	return n.env.Node(e), nil
}

// A Member is a node, or the reason why it does not open. If the members of a group
// cannot be listed, there is one Member with that error and the group's path.
type Member struct {
	Path string // from the store's root
	Node *Node
	Err  error
}

// Members returns the members of a group, sorted by name.
func (n *Node) Members(ctx context.Context) []Member {
	members, err := n.members(ctx)
	if err != nil {
		return []Member{{Path: n.Entry().Path, Err: err}}
	}
	return members
}

func (n *Node) members(ctx context.Context) ([]Member, error) {
	found, err := n.env.Tree.Members(ctx, n.Entry())
	members := make([]Member, len(found))
	for i, m := range found {
		members[i] = Member{Path: m.Path, Err: m.Err}
		if m.Entry != nil && m.Err == nil {
			members[i].Node = n.env.Node(m.Entry)
		}
	}
	return members, err
}

// Walk yields the node and then all below it, each group before its members.
func (n *Node) Walk(ctx context.Context) iter.Seq[Member] {
	members := func(m Member) ([]Member, error) {
		if m.Node == nil {
			return nil, nil
		}
		return m.Node.members(ctx)
	}
	return func(yield func(Member) bool) {
		for m, err := range hierarchy.Walk(ctx, n.env.Tree.Budget, Member{Path: n.Entry().Path, Node: n}, members) {
			if err != nil {
				m = Member{Path: m.Path, Err: err}
			}
			if !yield(m) {
				return
			}
		}
	}
}
