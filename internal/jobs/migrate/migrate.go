// Package migrate turns a v2 hierarchy into v3 in place, by changing only its documents.
//
// All v3 documents are written before any v2 document goes, so at every moment each
// node opens, with the same values.
package migrate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/store"
)

// A Plan is a migration that has been checked.
type Plan struct {
	env    *core.Env
	root   string
	album  *convention.Album
	drafts []hierarchy.Draft // the root first
	old    [][]string        // the v2 documents of each that go
}

// NewPlan checks every node at and below root, and names all that cannot be migrated.
func NewPlan(ctx context.Context, root *core.Node, removeV2 bool) (*Plan, error) {
	options := root.Env().Options
	options.Mode = hierarchy.Ignore
	p := &Plan{env: root.Env().With(options)}
	tree, path := p.env.Tree, root.Entry().Path
	place, err := tree.CheckPlacement(ctx, path)
	if err != nil {
		return nil, err
	} else if err := place.Admits(3); err != nil {
		return nil, fmt.Errorf("%w: migrate the whole hierarchy, from its root", err)
	}
	top, err := tree.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	entries := []*hierarchy.Entry{top}
	if !top.Array {
		below, err := tree.Descendants(ctx, path, 0)
		if err != nil {
			return nil, err
		}
		entries = append(entries, below...)
	}
	p.root, p.album = path, p.albumOf(entries)
	p.drafts, p.old = make([]hierarchy.Draft, len(entries)), make([][]string, len(entries))
	failures := make([]error, len(entries))
	err = tree.Budget.Each(ctx, len(entries), func(i int) (err error) {
		p.drafts[i], err = p.draft(ctx, entries[i])
		if err == nil && removeV2 {
			p.old[i], err = p.v2Documents(ctx, entries[i].Path)
		}
		if errors.Is(err, core.ErrVersions) {
			failures[i] = err
		} else if err != nil {
			failures[i] = fmt.Errorf("%s: %w", entries[i].Key(), err)
		}
		return nil
	})
	if err == nil && top.Format == 2 {
		err = p.checkOwnDocuments(ctx, entries)
	}
	if err != nil {
		return nil, err
	}
	failures = slices.DeleteFunc(failures, func(err error) bool { return err == nil })
	if len(failures) > 0 {
		return nil, Refusals(failures)
	}
	return p, nil
}

// Refusals has an error for each node that cannot be migrated.
type Refusals []error

func (r Refusals) Error() string   { return errors.Join(r...).Error() }
func (r Refusals) Unwrap() []error { return r }

// draft returns the v3 form of a node.
func (p *Plan) draft(ctx context.Context, e *hierarchy.Entry) (d hierarchy.Draft, err error) {
	d = hierarchy.Draft{Path: e.Path, Node: e.Node, Stored: e.Format == 3 && e.Doc != nil}
	if d.Stored {
		if _, err := p.env.V2Beside(ctx, e.Path, e.Node); err != nil {
			return d, err
		}
		d.Node, err = p.mend(e)
		d.Stored = d.Node == e.Node
		return d, err
	}
	if _, name := meta.Split(e.Path); meta.IsDocument(name) {
		return d, meta.CheckName(name)
	}
	if d.Node, err = p.translate(ctx, e); err != nil {
		return d, err
	}
	d.Consolidated, err = p.env.Tree.HasConsolidated(ctx, e.With(&meta.Node{Format: 2, Array: e.Array}))
	return d, err
}

func (p *Plan) translate(ctx context.Context, e *hierarchy.Entry) (*meta.Node, error) {
	if e.Doc == nil && e.Format == 3 {
		// An interruption may have left v3 members in a folder that only has v2's attributes.
		attrs, err := p.env.Tree.V2Attributes(ctx, e.Path)
		if err != nil {
			return nil, err
		}
		e = e.With(&meta.Node{Format: 2, Attrs: attrs})
	}
	if err := e.CheckAttributes(); err != nil {
		return nil, err
	}
	if !e.Array {
		attrs, err := p.groupAttributes(e)
		return meta.Group(3).WithAttributes(attrs), err
	}
	l := p.env.Bind(e.Path, e.Node)
	if err := l.ReadError(); err != nil {
		return nil, err
	}
	a, err := blueprint.Of(l)
	if err != nil {
		return nil, fmt.Errorf("%w; transfer.Copy with Options.Format = 3 encodes the chunks anew", err)
	}
	if a.Separator, err = l.Separator(ctx); err != nil {
		return nil, err
	}
	p.album.ConvertArray(meta.Relative(p.root, e.Path), &a, 3)
	docs, err := a.Node()
	if err != nil {
		return nil, err
	}
	return docs, p.env.Bind(e.Path, docs).ReadError()
}

// checkOwnDocuments fails if an array has chunks, but no document beside the consolidated metadata.
func (p *Plan) checkOwnDocuments(ctx context.Context, entries []*hierarchy.Entry) error {
	options := p.env.Options
	options.Mode = hierarchy.Auto
	root, err := p.env.With(options).Open(ctx, entries[0].Path)
	if err != nil || !root.Entry().FromConsolidated {
		return err
	}
	known := map[string]bool{}
	for _, e := range entries {
		known[e.Path] = true
	}
	for m := range root.Walk(ctx) {
		if known[m.Path] {
			continue
		}
		for _, err := range p.env.Tree.Store.List(ctx, m.Path, store.ListOptions{}) {
			return errors.Join(err, fmt.Errorf("%s is only described in %s, so it would be lost: transfer.Copy takes it along", m.Path, meta.V2Consolidated))
		}
	}
	return nil
}

// v2Documents returns the keys of those that a node has. The attributes come last, since
// without them the others would describe less.
func (p *Plan) v2Documents(ctx context.Context, path string) (keys []string, err error) {
	for _, name := range []string{meta.V2Consolidated, meta.V2Array, meta.V2Group, meta.V2Attributes} {
		if found, err := p.env.Tree.Exists(ctx, meta.Join(path, name)); err != nil {
			return nil, err
		} else if found {
			keys = append(keys, meta.Join(path, name))
		}
	}
	return keys, nil
}

// Written returns the keys of the documents that Run writes.
func (p *Plan) Written() (keys []string) {
	for _, d := range p.drafts {
		if !d.Stored {
			keys = append(keys, meta.Join(d.Path, meta.V3))
		}
	}
	return keys
}

// Removed returns the keys of the documents that Run removes.
func (p *Plan) Removed() []string { return slices.Concat(p.old...) }

// Run migrates.
func (p *Plan) Run(ctx context.Context) error {
	tree, root := p.env.Tree, p.drafts[0]
	if err := tree.CheckRefreshable(ctx, root.Path); err != nil {
		return err
	}
	if err := tree.PutAll(ctx, p.drafts); err != nil {
		return err
	}
	if err := tree.Refresh(ctx, root.Path, 3, true); err != nil {
		return err
	}
	remove := func(i int) error {
		for _, key := range p.old[i] {
			if err := tree.Store.Delete(ctx, key, store.Condition{}); err != nil {
				return err
			}
		}
		return nil
	}
	// The root goes first, so that a reader of v2 finds nothing, and not some of the members.
	if err := remove(0); err != nil {
		return err
	}
	return tree.Budget.Each(ctx, len(p.old)-1, func(i int) error { return remove(i + 1) })
}
