package core

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
)

// UpdateAttributes stores what change makes of the stored attributes. It may call change again.
func (n *Node) UpdateAttributes(ctx context.Context, change func(jsondoc.Object) jsondoc.Object) error {
	env := n.env
	edit := func(attrs jsondoc.Object) jsondoc.Object { return convention.Edited(attrs, change(attrs)) }
	if err := env.Tree.CheckRewritable(ctx, n.Entry().Path); err != nil {
		return err
	}
	// store reports ErrVersions, and changes nothing, for a node of both versions unless it has the lease.
	store := func(leased bool) error {
		_, err := n.change(ctx, func(ctx context.Context) (*meta.Node, error) {
			e, err := n.editable(ctx)
			if err != nil {
				return nil, err
			}
			v2, err := env.V2Beside(ctx, e.Path, e.Node)
			switch {
			case err != nil:
				return nil, err
			case v2 != nil && !leased:
				return nil, ErrVersions
			case v2 != nil:
				if err := checkEditOfBoth(v2, e.Node, edit); err != nil {
					return nil, err
				}
			}
			return env.inBoth(ctx, e, v2, func(ctx context.Context, e *hierarchy.Entry) (*meta.Node, error) {
				return env.Tree.EditAttributes(ctx, e, edit)
			})
		})
		return err
	}
	if err := store(false); !errors.Is(err, ErrVersions) {
		return err
	}
	return env.withLease(ctx, n.Entry(), func(*lock.Lease) error { return store(true) })
}

// editable returns the node as it is stored, unless it has been deleted or replaced.
func (n *Node) editable(ctx context.Context) (*hierarchy.Entry, error) {
	old := n.state.Load()
	docs, err := n.stored(ctx)
	if errors.Is(err, fs.ErrNotExist) && old.entry.Doc == nil {
		return old.entry, nil // a group gets its first document
	} else if err != nil {
		return nil, err
	}
	s, err := old.followedBy(docs)
	if err != nil {
		return nil, err
	}
	return s.entry, nil
}

// checkEditOfBoth refuses an edit of what a convention keeps elsewhere in the other version.
func checkEditOfBoth(v2, v3 *meta.Node, edit func(jsondoc.Object) jsondoc.Object) error {
	if !v2.Array {
		if a, b := convention.ComparableGroups(edit(v2.Attributes()), edit(v3.Attributes())); !sameAttribute(a.Value(), b.Value()) {
			return fault.Refusal("what the attributes say of an image has another form in the node's v2 documents: migrate and remove those first")
		}
		return nil
	} else if !blueprint.NamesInAttribute(v2) {
		return nil
	}
	for _, attrs := range []jsondoc.Object{v2.Attributes(), v3.Attributes()} {
		edited := edit(attrs)
		for _, name := range convention.Translated() {
			if !bytes.Equal(attrs.Get(name), edited.Get(name)) {
				return fault.Refusal(fmt.Sprintf("the attribute %q means something else in the node's v2 documents: migrate and remove those first", name))
			}
		}
	}
	return nil
}
