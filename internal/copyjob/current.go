package copyjob

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/jsondoc"
	"github.com/zarr/zarr/internal/layout"
)

// checkCurrent fails if the source was found through consolidated metadata that hides
// nodes or values, as far as the store shows that. The copy would silently lack them.
func (j *Job) checkCurrent(ctx context.Context) error {
	root := j.nodes[0].source
	env := root.Env()
	if root.Entry().Array || env.Options.Mode != hierarchy.Auto || !env.Tree.Store.Capabilities().List {
		return nil
	}
	byPath, consolidated := map[string]*node{}, root.Entry().InlineCopy() != nil
	for _, n := range j.nodes {
		byPath[n.source.Entry().Path], consolidated = n, consolidated || n.source.Entry().Copied
	}
	if !consolidated {
		return nil
	}
	stored, err := env.Tree.Descendants(ctx, root.Entry().Path, root.Entry().Format)
	if errors.Is(err, fs.ErrPermission) {
		return nil
	} else if err != nil {
		return err
	}
	for _, e := range stored {
		var why string
		switch n := byPath[e.Path]; {
		case e.Doc == nil:
		case n == nil:
			why = "is not in it"
		case e.Array != (n.from != nil) || e.Array && !sameArray(n.from.Layout, env.Bind(e.Path, e.Node)):
			why = "has changed"
		case !jsondoc.Equal(e.Attributes().Value(), n.source.Entry().Attributes().Value()):
			n.notef("gets the attributes of the consolidated metadata, which differ from its own; --consolidated ignore takes those")
		}
		if why != "" {
			return fmt.Errorf("%w: %s %s; run gozarr consolidate, or copy with --consolidated ignore", core.ErrStale, e.Key(), why)
		}
	}
	return nil
}

func sameArray(described, stored *layout.Layout) bool {
	return stored.ReadError() == nil && slices.Equal(described.Shape, stored.Shape) && layout.SameChunks(described, stored)
}
