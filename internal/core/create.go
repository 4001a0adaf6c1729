package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/zarr/zarr/internal/blueprint"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/meta"
	"github.com/zarr/zarr/store"
)

// Create stores a new node, and the groups above it. build is given the version
// that suits the place: that of the group above, or else 3.
func (env *Env) Create(ctx context.Context, path string, build func(format int) (*meta.Node, error)) (*Node, error) {
	path, err := meta.CleanPath(path)
	if err != nil {
		return nil, err
	}
	site, err := env.Tree.Survey(ctx, path)
	if err != nil {
		return nil, err
	}
	docs, err := build(cmp.Or(site.Format, 3))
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
	if err := env.Tree.Create(ctx, site, path, docs); err != nil {
		return nil, err
	}
	env.WarnIfHiddenFromV2(ctx, path, docs.Format)
	return n, nil
}

// CheckSettings fails if an array's codecs have settings that other readers refuse.
func (n *Node) CheckSettings() error {
	if !n.Entry().Array || n.Layout().FirstChain(true) == nil {
		return nil
	}
	return blueprint.CheckSettings(n.Layout().FirstChain(true).Describe(), n.Entry().Format)
}

// CheckNew fails if the node's documents hold anything that we would not write.
func (n *Node) CheckNew() error {
	s := n.state.Load()
	required, optional := s.entry.Unknown()
	err := cmp.Or(cmp.Or(required...), cmp.Or(optional...), s.entry.CheckAttributes())
	if err != nil || !s.entry.Array {
		return s.blame(err)
	}
	switch l := s.layout(); {
	case l.ReadError() != nil || len(l.Skipped) > 0:
		err = cmp.Or(l.ReadError(), cmp.Or(l.Skipped...))
	case l.Spelled():
		err = errors.New("codecs has to be a list: the form with a read and a write chain is only a proposal")
	case l.FirstChain(true) == nil || l.Store.Capabilities().Write:
		err = l.WriteError() // a read-only storage transformer is no fault
	}
	return s.blame(err)
}

// checkVacant fails if a new array would show what an earlier one left, or hide other nodes.
func (n *Node) checkVacant(ctx context.Context) error {
	e, tree := n.Entry(), n.env.Tree
	if !e.Array || !tree.Store.Capabilities().List {
		return nil
	}
	if found, err := tree.Real(ctx, e.Path, 0); found != nil || err != nil {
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
	path, err := meta.CleanPath(path)
	if err != nil {
		return err
	}
	// A folder without a document may be nothing to do with Zarr.
	found, err := env.Tree.Real(ctx, path, 0)
	if err != nil && !hierarchy.IsDamage(err) {
		return err
	} else if found == nil && err == nil {
		return hierarchy.NotFound(path)
	}
	if err := env.unlistFromNetCDF(ctx, path); err != nil {
		return err
	}
	defer env.Options.Cache.Clear()
	return env.Tree.Delete(ctx, path)
}
