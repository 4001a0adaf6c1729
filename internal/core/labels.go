package core

import (
	"context"
	"slices"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
)

// LabelledImage returns the stored image among whose labels a path lies, or nil. Nothing need be at that path.
func (env *Env) LabelledImage(ctx context.Context, path string) (*multiscale.Image, error) {
	folder, _ := meta.Split(path)
	at, name := meta.Split(folder)
	if name != convention.LabelsGroup {
		return nil, nil
	}
	group, err := env.intactDocuments(ctx, at)
	if group == nil || !convention.IsImage(group) {
		return nil, err
	}
	m, _ := convention.ImageOf(group, func(level string) []int64 { // one that cannot be read is no guide
		docs, failure := env.intactDocuments(ctx, meta.Join(at, level))
		if docs != nil && docs.Array {
			return env.Bind("", docs).Shape
		} else if failure != nil {
			err = failure
		}
		return nil
	})
	if err != nil || m == nil || m.Levels[0].Shape == nil {
		return nil, err
	}
	return m, nil
}

// ListLabelImage adds the image at a path to the list of the image among whose labels it lies, if there is one.
// Readers find label images only by that list.
func (env *Env) ListLabelImage(ctx context.Context, path string) error {
	if owner, err := env.LabelledImage(ctx, path); owner == nil {
		return err
	}
	if docs, err := env.intactDocuments(ctx, path); docs == nil || !convention.IsImage(docs) {
		return err
	}
	folder, name := meta.Split(path)
	list, err := env.intactDocuments(ctx, folder)
	if list == nil || slices.Contains(convention.LabelsIn(list), name) {
		return err
	}
	return env.Node(&hierarchy.Entry{Path: folder, Node: list}).UpdateAttributes(ctx, func(stored jsondoc.Object) jsondoc.Object {
		return convention.WithLabelImage(stored, name, list.Format)
	})
}

// intactDocuments returns a node's own documents, or nil if they are absent or damaged.
func (env *Env) intactDocuments(ctx context.Context, path string) (*meta.Node, error) {
	docs, err := env.Tree.OwnDocuments(ctx, path, 0)
	if hierarchy.IsDamage(err) {
		return nil, nil
	}
	return docs, err
}
