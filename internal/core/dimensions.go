package core

import (
	"context"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/nczarr"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
)

// SetDimensionNames names each axis of an array. "" leaves one without a name.
//
// It takes the lease of a change of shape, since an append that is under way would
// otherwise find its document changed, and fail after all its work.
func (n *Node) SetDimensionNames(ctx context.Context, names []string) error {
	d := dimensionNames(names)
	store := func(ctx context.Context, e *hierarchy.Entry) (*meta.Node, error) {
		if e.Format == 2 {
			return n.env.Tree.EditAttributes(ctx, e, d.inAttributes)
		}
		return n.env.Tree.Edit(ctx, e, func(docs *meta.Node) (*meta.Node, error) { return d.inDocuments(docs), d.check(docs) })
	}
	return n.reshape(ctx, func(r *reshaping) error {
		e := r.state.entry
		if err := d.check(e.Node); err != nil {
			return r.state.blame(err)
		}
		if r.v2 != nil {
			if err := d.check(r.v2); err != nil {
				return r.state.blame(fmt.Errorf("it has v2 documents too: %w", err))
			}
			if what := n.env.disagreement(e.Path, d.inDocuments(r.v2), d.inDocuments(e.Node)); what != "" {
				return r.state.blame(fault.Refusal("its v2 and v3 documents would disagree in " + what))
			}
		}
		_, err := n.change(ctx, func(ctx context.Context) (*meta.Node, error) { return n.env.inBoth(ctx, e, r.v2, store) })
		return err
	})
}

type dimensionNames []string

func (d dimensionNames) some() bool {
	return slices.ContainsFunc(d, func(name string) bool { return name != "" })
}

func (d dimensionNames) all() bool { return !slices.Contains(d, "") }

// check fails if an array cannot have the names.
func (d dimensionNames) check(docs *meta.Node) error {
	switch rank := len(docs.Doc.Get("shape").Listed().List()); {
	case len(d) != rank:
		return fmt.Errorf("there are %d dimension names for %d axes", len(d), rank)
	case docs.Format == 2 && d.some() && !d.all():
		return fault.Refusal("Zarr v2 cannot have names for only some of the dimensions")
	case nczarr.IsArray(docs):
		return fault.Refusal("the array is netCDF's, whose own record of the dimensions is shared with other arrays: rename them with netCDF")
	}
	return docs.CheckAttributes()
}

// inAttributes sets the attribute that xarray reads in v2, where an array without axes needs it too.
func (d dimensionNames) inAttributes(attrs jsondoc.Object) jsondoc.Object {
	if !d.all() {
		return attrs.Without(layout.V2Dimensions)
	}
	return attrs.With(layout.V2Dimensions, jsondoc.Of(append([]string{}, d...)))
}

func (d dimensionNames) inDocuments(docs *meta.Node) *meta.Node {
	// Other programs keep the attribute when they migrate an array, and it must not keep the old names.
	if docs.Format == 2 || docs.Attributes().Get(layout.V2Dimensions) != nil {
		docs = docs.WithAttributes(d.inAttributes(docs.Attributes()))
	}
	if docs.Format == 2 {
		return docs
	}
	if !d.some() {
		return &meta.Node{Format: 3, Array: true, Doc: docs.Doc.Without("dimension_names")}
	}
	names := make([]any, len(d))
	for i, name := range d {
		if name != "" {
			names[i] = name
		}
	}
	return docs.With("dimension_names", jsondoc.Of(names))
}
