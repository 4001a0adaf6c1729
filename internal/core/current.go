package core

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
)

// Current returns the nodes of a walk, its root first, with their own documents wherever
// those can be fetched, so that a consolidated copy serves only for the names. It fails
// if the store's listing shows a node that the copy hides.
func Current(ctx context.Context, nodes []*Node) ([]*Node, error) {
	root, env := nodes[0].Entry(), nodes[0].env
	consolidated := root.InlineCopy() != nil || slices.ContainsFunc(nodes, func(n *Node) bool { return n.Entry().Copied })
	if env.Options.Mode != hierarchy.Auto || !consolidated {
		return nodes, nil
	}
	listed, err := listNodes(ctx, env, root)
	if err != nil {
		return nil, err
	}
	current := slices.Clone(nodes)
	err = env.Tree.Budget.Each(ctx, len(nodes), func(i int) (err error) {
		s := nodes[i].state.Load()
		docs := listed[s.entry.Path]
		if docs == nil && s.entry.Copied {
			docs, err = env.Tree.Real(ctx, s.entry.Path, s.entry.Format)
			if docs == nil && err == nil || errors.Is(err, fs.ErrPermission) {
				docs, err = env.Tree.OtherVersion(ctx, s.entry.Path, s.entry.Format)
			}
		}
		switch {
		case err != nil:
			return err
		case docs == nil || !s.entry.Copied:
		case docs.Array != s.entry.Array:
			return s.stale("now describes another kind of node")
		default:
			current[i] = nodes[i].env.Node(s.entry.With(docs))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, n := range nodes {
		delete(listed, n.Entry().Path)
	}
	if hidden := slices.Sorted(maps.Keys(listed)); hidden != nil {
		missing := env.newState(&hierarchy.Entry{Path: hidden[0], Node: listed[hidden[0]], Copied: true})
		if root.Format == 3 && missing.entry.Format == 2 {
			return nil, fmt.Errorf("%w: a program for v2 has added %s, which the group takes in if you migrate it again", ErrStale, missing.entry.Key())
		}
		return nil, missing.stale("is not in it")
	}
	return current, nil
}

// AsStored returns another handle on the node, with the shape and attributes that it has now.
// It leaves a node from a consolidated copy to Current.
func (n *Node) AsStored(ctx context.Context) (*Node, error) {
	old := n.state.Load()
	if old.entry.Copied || old.entry.Doc == nil || n.IsNPY() {
		return n, nil
	}
	now := n.env.handle(old)
	_, err := now.change(ctx, now.stored)
	return now, err
}

// listNodes returns the documents below a group by their paths, or nil if they cannot be listed.
func listNodes(ctx context.Context, env *Env, group *hierarchy.Entry) (map[string]*meta.Node, error) {
	if group.Array || !env.Tree.Store.Capabilities().List {
		return nil, nil
	}
	entries, err := env.Tree.Descendants(ctx, group.Path, group.Format)
	if errors.Is(err, fs.ErrPermission) {
		return nil, nil
	}
	listed := map[string]*meta.Node{}
	for _, e := range entries {
		if e.Doc != nil {
			listed[e.Path] = e.Node
		}
	}
	return listed, err
}
