package core

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
)

// mend deals with the record of an interrupted append. If its last array has grown, so have all, and
// that only has to be shown. Otherwise those that have grown are cut back: the chunks past the end
// of the others cannot be trusted, since a resize or another program may have cleared them since.
func (g *GroupAppend) mend(ctx context.Context) error {
	growths, err := g.env.Tree.Growths(ctx, g.path)
	if growths == nil {
		return err
	}
	var paths []string
	for _, growth := range growths {
		paths = append(paths, growth.Path)
	}
	if err := g.hold(ctx, paths); err != nil {
		return err
	}
	g.growths, g.growing = growths, g.held
	if err := g.forgetRanges(ctx); err != nil {
		return err
	}
	last := len(growths) - 1
	if h := g.held[last]; len(h.versions) > 0 && growths[last].Length(h.own().Node) == growths[last].From {
		err := g.env.Tree.Budget.Each(ctx, len(growths), func(i int) error { return g.setLength(ctx, i, growths[i].To, growths[i].From) })
		if err != nil {
			return err
		}
	}
	return g.show(ctx)
}

// Consolidate builds a group's consolidated metadata, in which no append shows in part.
func (n *Node) Consolidate(ctx context.Context) error {
	tree, path := n.env.Tree, n.Entry().Path
	if err := tree.CheckWritable(); err != nil {
		return err
	}
	found, err := tree.Exists(ctx, meta.Join(path, hierarchy.AppendRecord))
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		return err
	} else if !found {
		return tree.Consolidate(ctx, path)
	}
	return n.AppendTogether(ctx, func(ctx context.Context, _ *GroupAppend) error { return tree.Consolidate(ctx, path) })
}

// takeWhole is takeOwnDocuments, except for the arrays of an append that is under way or was killed.
// Their own documents may disagree in length, so they stay as the consolidated metadata lists them.
func (env *Env) takeWhole(ctx context.Context, root *hierarchy.Entry, nodes []Found) error {
	listed := slices.Clone(nodes)
	// If there is no record, an append may have ended since the documents were read: hence a second look.
	for range 2 {
		copy(nodes, listed)
		if err := env.takeOwnDocuments(ctx, root, nodes); err != nil {
			return err
		}
		resized := map[string]int{}
		for i, f := range nodes {
			if f.Listed.Array && !jsondoc.Equal(f.Listed.Doc.Get("shape"), f.Node.Entry().Doc.Get("shape")) {
				resized[f.Path] = i
			}
		}
		records, err := env.Tree.AppendsTo(ctx, root.Path, slices.Collect(maps.Keys(resized)))
		if err != nil || len(resized) == 0 {
			return err
		}
		for _, growth := range slices.Concat(records...) {
			if i, ok := resized[growth.Path]; ok && growth.Length(nodes[i].Listed) == growth.From {
				nodes[i] = listed[i]
			}
		}
		if len(records) > 0 {
			env.Options.Warn(fault.Note("an append is under way or was interrupted, so the dataset is taken as it was before"))
			break
		}
	}
	return nil
}
