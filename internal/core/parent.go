package core

import (
	"context"
	"fmt"
	"strings"

	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/store"
)

// Parent returns the group that holds the node, or nil if there is none that can be seen. An array
// may lie beside others in any folder, so for one that is a group even without documents. Above the
// root of a [store.Nested] it has an environment of its own, and paths that start there.
func (n *Node) Parent(ctx context.Context) (*Node, error) {
	e := n.Entry()
	if e.Path != "" {
		folder, _ := meta.Split(e.Path)
		group, err := n.env.Tree.Around(ctx, folder, e.Format)
		if group == nil {
			return nil, err
		}
		return n.env.Node(group), nil
	}
	nested, ok := n.env.Tree.Store.(store.Nested)
	if !ok || !e.Array && (e.Doc == nil || strings.HasSuffix(n.Name(), ".zarr")) {
		return nil, nil // what lies above a dataset has nothing to do with it
	}
	options := n.env.Options
	options.Resolver = nil // it goes by paths from this root
	var folder *Node
	for _, parent := range nested.Parents() {
		env := NewEnv(parent.Store, options)
		switch group, err := env.Tree.Around(ctx, "", e.Format); {
		case err != nil && (e.Array || ctx.Err() != nil):
			return nil, err
		case err != nil:
			// The group is most likely a whole dataset, which a server's trouble elsewhere should not stop.
			env.Tree.Warn(fmt.Errorf("a group above %s, if there is one, is left out: %w", parent.Name, err))
		case group == nil:
		case group.Doc != nil:
			return env.Node(group), nil
		case folder == nil && e.Array:
			folder = env.Node(group)
		}
	}
	return folder, nil
}

// Guess is [Node.Child] for a name that the group may well lack. It then returns nil, after fewer requests.
func (n *Node) Guess(ctx context.Context, path string) (*Node, error) {
	e, err := n.env.Tree.Guess(ctx, n.Entry(), path)
	if e == nil {
		return nil, err
	}
	return n.env.Node(e), nil
}

// Name returns the node's name in the folder above it, or "" if that is not known.
func (n *Node) Name() string {
	_, name := meta.Split(n.Entry().Path)
	if nested, ok := n.env.Tree.Store.(store.Nested); ok && name == "" {
		for _, parent := range nested.Parents() {
			return parent.Name
		}
	}
	return name
}
