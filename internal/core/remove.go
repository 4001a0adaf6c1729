package core

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
)

// Remove is Delete, except that it spares the files in groups that are not Zarr, and first takes
// an array out of the coordinates that other nodes name, and any node out of the image or plate that lists it.
func (env *Env) Remove(ctx context.Context, path string) error {
	return env.delete(ctx, path, func(path string, docs *meta.Node) error {
		if err := env.unlinkFromImages(ctx, path); err != nil {
			return err
		}
		if docs != nil && docs.Array && path != "" {
			if err := env.unlinkCoordinate(ctx, path); err != nil {
				return err
			}
		}
		if err := env.unlist(ctx, path); err != nil {
			return err
		}
		left, err := env.Tree.DeleteZarr(ctx, path)
		if left > 0 {
			env.Options.Warn(fault.Note(fmt.Sprintf("the folder stays, for the files in it that are not Zarr: there are %d", left)))
		}
		return err
	})
}

// unlinkCoordinate edits the nodes that name an array: its group, and those below that.
func (env *Env) unlinkCoordinate(ctx context.Context, gone string) error {
	options := env.Options
	options.Mode = hierarchy.Ignore
	folder, _ := meta.Split(gone)
	group, err := env.With(options).Open(ctx, folder)
	if hierarchy.IsDamage(err) {
		return nil
	} else if err != nil {
		return err
	}
	nodes := map[string]*Node{}
	for m := range group.Walk(ctx) {
		if m.Err == nil {
			nodes[m.Path] = m.Node
		} else if !hierarchy.IsDamage(m.Err) {
			return m.Err
		}
	}
	dataset := DatasetOf(nodes)
	return hierarchy.Batch(ctx, func(ctx context.Context) error {
		for _, at := range slices.Sorted(maps.Keys(nodes)) {
			attrs := nodes[at].Entry().Attributes()
			left, named := dataset.Unlink(at, attrs, gone)
			if named && at != gone {
				env.Options.Warn(fmt.Errorf("an attribute of %q still names %q", "/"+at, "/"+gone))
			}
			if at == gone || jsondoc.Equal(left.Value(), attrs.Value()) {
				continue
			}
			err := nodes[at].UpdateAttributes(ctx, func(stored jsondoc.Object) jsondoc.Object {
				stored, _ = dataset.Unlink(at, stored, gone)
				return stored
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// unlinkFromImages edits the groups that list a node, or what lies below it, as a level, a label image, a well, a field or a series.
func (env *Env) unlinkFromImages(ctx context.Context, gone string) error {
	if gone == "" {
		return nil
	}
	options := env.Options
	options.Mode = hierarchy.Ignore
	folder, _ := meta.Split(gone)
	paths := []string{gone, meta.Join(folder, convention.SeriesGroup)}
	for at := gone; at != ""; paths = append(paths, at) {
		at, _ = meta.Split(at)
	}
	nodes := map[string]*Node{}
	for _, at := range paths {
		if docs, err := env.intactDocuments(ctx, at); docs != nil && !docs.Array {
			nodes[at] = env.With(options).Node(&hierarchy.Entry{Path: at, Node: docs})
		} else if err != nil {
			return err
		}
	}
	album := DatasetOf(nodes).Album()
	delete(nodes, gone)
	for _, at := range slices.Sorted(maps.Keys(nodes)) {
		attrs := nodes[at].Entry().Attributes()
		left, err := album.WithoutNode(at, attrs, gone)
		if err == nil && !jsondoc.Equal(left.Value(), attrs.Value()) {
			err = nodes[at].UpdateAttributes(ctx, func(stored jsondoc.Object) jsondoc.Object {
				stored, _ = album.WithoutNode(at, stored, gone)
				return stored
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
