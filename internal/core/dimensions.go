package core

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
)

// SetDimensionNames names each axis of an array. "" leaves one without a name.
//
// It takes the lease of a change of shape, since an append that is under way would
// otherwise find its document changed, and fail after all its work.
func (n *Node) SetDimensionNames(ctx context.Context, names []string) error {
	rename := func(docs *meta.Node) *meta.Node { return blueprint.WithDimensions(docs, names) }
	store := func(ctx context.Context, e *hierarchy.Entry) (*meta.Node, error) {
		if e.Format == 2 {
			return n.env.Tree.EditAttributes(ctx, e, func(attrs jsondoc.Object) jsondoc.Object { return rename(e.WithAttributes(attrs)).Attributes() })
		}
		return n.env.Tree.Edit(ctx, e, func(docs *meta.Node) (*meta.Node, error) { return rename(docs), checkNames(docs, names) })
	}
	return n.reshape(ctx, func(r *reshaping) error {
		e := r.state.entry
		if err := checkNames(e.Node, names); err != nil {
			return r.state.blame(err)
		}
		if r.v2 != nil {
			if err := checkNames(r.v2, names); err != nil {
				return r.state.blame(fmt.Errorf("it has v2 documents too: %w", err))
			}
			if what := n.env.disagreement(e.Path, rename(r.v2), rename(e.Node)); what != "" {
				return r.state.blame(fault.Refusal("its v2 and v3 documents would disagree in " + what))
			}
		}
		_, err := n.change(ctx, func(ctx context.Context) (*meta.Node, error) { return n.env.inBoth(ctx, e, r.v2, store) })
		return err
	})
}

// checkNames fails if an array cannot have the dimension names.
func checkNames(docs *meta.Node, names []string) error {
	switch rank := len(docs.Doc.Get("shape").Listed().List()); {
	case len(names) != rank:
		return fmt.Errorf("there are %d dimension names for %d axes", len(names), rank)
	case docs.Format == 2 && blueprint.Named(names) && slices.Contains(names, ""):
		return fault.Refusal("Zarr v2 cannot have names for only some of the dimensions")
	}
	return cmp.Or(convention.CheckRename(docs), docs.CheckAttributes())
}
