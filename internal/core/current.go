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
	"github.com/zarr/zarr/zarrerr"
)

// A Found is a node that a bulk job works on.
type Found struct {
	Member
	Name   string     // its path from the root of the job
	Listed *meta.Node // its documents as the walk gave them, which may be consolidated ones
}

// Snapshot returns the node and all below it, each group before its members. Each has its own
// documents wherever those can be fetched, so that consolidated metadata serves only for the names.
//
// If a node does not open, the others stay as they were listed, since the job fails in any case.
// If stale consolidated metadata hides a node, there is only the root with that error, since any
// result would mislead.
func (n *Node) Snapshot(ctx context.Context) []Found {
	root := n.Entry()
	var nodes []Found
	consolidated := root.InlineConsolidated() != nil
	failed := false
	for m := range n.Walk(ctx) {
		f := Found{Member: m, Name: meta.Relative(root.Path, m.Path)}
		if m.Err != nil {
			failed = true
		} else {
			f.Listed = m.Node.Entry().Node
			consolidated = consolidated || m.Node.Entry().FromConsolidated
		}
		nodes = append(nodes, f)
	}
	if consolidated && !failed && n.env.Options.Mode == hierarchy.Auto {
		if err := n.env.takeWhole(ctx, root, nodes); err != nil {
			return []Found{{Member: Member{Path: root.Path, Err: err}}}
		}
	}
	return nodes
}

// takeOwnDocuments gives nodes their own documents in place of consolidated ones. It fails if
// the store's listing shows a node that is not among them.
func (env *Env) takeOwnDocuments(ctx context.Context, root *hierarchy.Entry, nodes []Found) error {
	listed, err := listNodes(ctx, env, root)
	if err != nil {
		return err
	}
	err = env.Tree.Budget.Each(ctx, len(nodes), func(i int) (err error) {
		s := nodes[i].Node.state.Load()
		if !s.entry.FromConsolidated {
			return nil
		}
		docs := listed[s.entry.Path]
		if docs == nil {
			docs, err = env.Tree.OwnDocuments(ctx, s.entry.Path, s.entry.Format)
			if docs == nil && err == nil || errors.Is(err, fs.ErrPermission) {
				docs, err = env.Tree.OtherVersion(ctx, s.entry.Path, s.entry.Format)
			}
		}
		if docs == nil || err != nil {
			return err
		} else if docs.Array != s.entry.Array {
			return s.stale("now describes another kind of node")
		}
		nodes[i].Node = env.Node(s.entry.With(docs))
		return nil
	})
	for _, n := range nodes {
		delete(listed, n.Path)
	}
	if err != nil || len(listed) == 0 {
		return err
	}
	hidden := slices.Min(slices.Collect(maps.Keys(listed)))
	missing := env.newState(&hierarchy.Entry{Path: hidden, Node: listed[hidden], FromConsolidated: true})
	if root.Format == 3 && missing.entry.Format == 2 {
		return fmt.Errorf("%w: a program for v2 has added %s, which the group takes in if you migrate it again", zarrerr.ErrStale, missing.entry.Key())
	}
	return missing.stale("is not in it")
}

// AsStored returns another handle on the node, with the shape and attributes that it has now.
// It leaves a node from consolidated metadata to Snapshot.
func (n *Node) AsStored(ctx context.Context) (*Node, error) {
	old := n.state.Load()
	if old.entry.FromConsolidated || old.entry.Doc == nil {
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
