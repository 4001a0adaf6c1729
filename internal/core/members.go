package core

import (
	"context"
	"iter"

	"github.com/zarr/zarr/internal/format/meta"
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
	found, err := n.env.Tree.Members(ctx, n.Entry())
	if err != nil {
		return []Member{{Path: n.Entry().Path, Err: err}}
	}
	members := make([]Member, len(found))
	for i, m := range found {
		if members[i] = (Member{Path: m.Path, Err: m.Err}); m.Err == nil {
			members[i].Node = n.env.Node(m.Entry)
		}
	}
	return members
}

// Walk yields the node and then all below it, each group before its members.
func (n *Node) Walk(ctx context.Context) iter.Seq[Member] {
	return func(yield func(Member) bool) {
		var visit func(m Member) bool
		visit = func(m Member) bool {
			if !yield(m) {
				return false
			}
			if m.Err == nil {
				for _, member := range m.Node.Members(ctx) {
					if !visit(member) {
						return false
					}
				}
			}
			return true
		}
		visit(Member{Path: n.Entry().Path, Node: n})
	}
}
