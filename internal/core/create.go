package core

import (
	"cmp"
	"context"
	"fmt"

	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/store"
)

// Create stores a new node, and the groups above it. build is given the version
// that suits the place: that of the group above, or else 3.
func (env *Env) Create(ctx context.Context, path string, build func(format int) (*meta.Node, error)) (*Node, error) {
	path, err := meta.CleanPath(path)
	if err != nil {
		return nil, err
	}
	placement, err := env.Tree.CheckPlacement(ctx, path)
	if err != nil {
		return nil, err
	}
	docs, err := build(cmp.Or(placement.Format, 3))
	if err != nil {
		return nil, err
	}
	n := env.Node(&hierarchy.Entry{Path: path, Node: docs})
	if err := n.CheckNew(); err != nil {
		return nil, err
	}
	if err := n.CheckSettings(); err != nil {
		return nil, n.state.Load().blame(err)
	}
	if err := n.checkVacant(ctx); err != nil {
		return nil, err
	}
	if err := env.Tree.Create(ctx, placement, path, docs); err != nil {
		return nil, err
	}
	env.cache().Clear() // it may have chunks of an array that was there before
	env.WarnIfHiddenFromV2(ctx, path, docs.Format)
	return n, nil
}

// checkVacant fails if a new array would show what an earlier one left, or hide other nodes.
func (n *Node) checkVacant(ctx context.Context) error {
	e := n.Entry()
	tree := n.env.Tree
	if !e.Array || !tree.Store.Capabilities().List {
		return nil
	}
	if found, err := tree.OwnDocuments(ctx, e.Path, 0); found != nil || err != nil {
		return err // Tree.Create names one that exists
	}
	for entry, err := range store.Sub(tree.Store, e.Path).List(ctx, "", store.ListOptions{Recursive: true}) {
		if err != nil {
			return err
		}
		_, isChunk := n.Layout().Keys.Coords(entry.Key)
		if folder, _ := meta.Split(entry.Key); isChunk || folder != "" && meta.IsDocument(entry.Key) {
			return fmt.Errorf("cannot create an array there: %s %w", meta.Join(e.Path, entry.Key), hierarchy.ErrExists)
		}
	}
	return nil
}

// Delete removes the node at path and all below it.
func (env *Env) Delete(ctx context.Context, path string) error {
	return env.delete(ctx, path, func(path string, _ *meta.Node) error {
		if err := env.unlist(ctx, path); err != nil {
			return err
		}
		return env.Tree.Delete(ctx, path)
	})
}

// delete calls do if there is a node at path, with its documents unless they are damaged.
func (env *Env) delete(ctx context.Context, path string, do func(path string, docs *meta.Node) error) error {
	path, err := meta.CleanPath(path)
	if err != nil {
		return err
	}
	// A folder without a document may be nothing to do with Zarr.
	found, err := env.Tree.OwnDocuments(ctx, path, 0)
	if err != nil && !hierarchy.IsDamage(err) {
		return err
	} else if found == nil && err == nil {
		return hierarchy.NotFound(path)
	}
	defer env.cache().Clear()
	return do(path, found)
}
