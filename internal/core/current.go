package core

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/jsondoc"
	"github.com/zarr/zarr/internal/layout"
)

// CheckCurrent fails if the nodes of a walk, its root first, were found through consolidated
// metadata that hides nodes or values, as far as the store shows that. It returns the
// indexes of the nodes whose own attributes differ from the consolidated ones.
func CheckCurrent(ctx context.Context, nodes []*Node) (otherAttributes []int, err error) {
	root, env := nodes[0].Entry(), nodes[0].env
	if root.Array || env.Options.Mode != hierarchy.Auto || !env.Tree.Store.Capabilities().List {
		return nil, nil
	}
	byPath, consolidated := map[string]int{}, root.InlineCopy() != nil
	for i, n := range nodes {
		byPath[n.Entry().Path], consolidated = i, consolidated || n.Entry().Copied
	}
	if !consolidated {
		return nil, nil
	}
	stored, err := env.Tree.Descendants(ctx, root.Path, root.Format)
	if errors.Is(err, fs.ErrPermission) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, e := range stored {
		var why string
		switch i, found := byPath[e.Path]; {
		case e.Doc == nil:
		case !found:
			why = "is not in it"
		case e.Array != nodes[i].Entry().Array || e.Array && !sameArray(nodes[i].Layout(), env.Bind(e.Path, e.Node)):
			why = "has changed"
		case !jsondoc.Equal(e.Attributes().Value(), nodes[i].Entry().Attributes().Value()):
			otherAttributes = append(otherAttributes, i)
		}
		if why != "" {
			return nil, fmt.Errorf("%w: %s %s; run gozarr consolidate, or give --consolidated ignore", ErrStale, e.Key(), why)
		}
	}
	return otherAttributes, nil
}

// sameArray takes two arrays that cannot be read for the same, since reading says more about them.
func sameArray(described, stored *layout.Layout) bool {
	if described.ReadError() != nil || stored.ReadError() != nil {
		return described.ReadError() != nil && stored.ReadError() != nil
	}
	return slices.Equal(described.Shape, stored.Shape) && layout.SameChunks(described, stored)
}
