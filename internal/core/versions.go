package core

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/zarrerr"
)

// A node that has been migrated may have documents of both versions, for the same chunks.
// A change reaches both, and is refused once another program has made them disagree.

// ErrVersions is matched when a node's v2 and v3 documents disagree.
var ErrVersions = errors.New("its v2 and v3 documents disagree")

// V2Beside returns the v2 documents that stand beside a node's v3 one, or nil. It fails
// with ErrVersions if they disagree.
func (env *Env) V2Beside(ctx context.Context, path string, v3 *meta.Node) (*meta.Node, error) {
	if v3.Format != 3 || v3.Doc == nil {
		return nil, nil
	}
	v2, err := env.Tree.OtherVersion(ctx, path, 3)
	if v2 == nil || err != nil {
		return nil, err
	}
	if what := env.disagreement(path, v2, v3); what != "" {
		return nil, fmt.Errorf("%s: %w in %s. If a program for v2 has changed it, delete that %s and migrate again; otherwise delete the %s and %s beside it",
			meta.Join(path, meta.V3), ErrVersions, what, meta.V3, v2.Name(), meta.V2Attributes)
	}
	return v2, nil
}

func (env *Env) disagreement(path string, v2, v3 *meta.Node) string {
	if v2.Array != v3.Array {
		return "the kind of node"
	}
	before, after := v2.Attributes(), v3.Attributes()
	var migrated jsondoc.Object
	if !v2.Array {
		before, after = convention.ComparableGroups(before, after)
		migrated = before
	} else {
		a, b := env.Bind(path, v2), env.Bind(path, v3)
		switch {
		case !slices.Equal(a.Shape, b.Shape):
			return fmt.Sprintf("the shape, %v against %v", a.Shape, b.Shape)
		case a.ReadError() == nil && b.ReadError() == nil && !sameChunks(a, b, env.Bind):
			return "the data type, fill value, chunks or codecs"
		case a.DimensionNames != nil && !blueprint.NamesInAttribute(v3) && !slices.Equal(a.DimensionNames, b.DimensionNames):
			return fmt.Sprintf("the dimension names, %q against %q", a.DimensionNames, b.DimensionNames)
		}
		migrated = migratedAttributes(a, b)
	}
	// Other programs migrate the attributes as they are.
	plain, translated, own := before.Map(), migrated.Map(), after.Map()
	for _, m := range slices.Concat(before, after) {
		if !sameAttribute(plain[m.Name], own[m.Name]) && !sameAttribute(translated[m.Name], own[m.Name]) {
			return fmt.Sprintf("the attribute %q", m.Name)
		}
	}
	return ""
}

func sameAttribute(a, b jsondoc.Value) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return jsondoc.Equal(a.Strict(), b.Strict())
}

// migratedAttributes returns the attributes that a migration gives a v2 array. Where that
// cannot be worked out, it takes v3's word for those that a migration may change.
func migratedAttributes(v2, v3 *layout.Layout) jsondoc.Object {
	attrs := v2.Node.Attributes()
	if v2.ReadError() == nil {
		if translated, err := blueprint.Of(v2); err == nil {
			convention.Convert(&translated, 3)
			return translated.Attributes
		}
	}
	for _, name := range convention.Translated() {
		attrs = attrs.Without(name)
		if v := v3.Node.Attributes().Get(name); v != nil {
			attrs = attrs.With(name, v)
		}
	}
	return attrs
}

// sameChunks reports whether two readable arrays, of either version, give stored chunks the same meaning.
func sameChunks(a, b *layout.Layout, bind func(string, *meta.Node) *layout.Layout) bool {
	if a.Node.Format == b.Node.Format {
		return layout.SameChunks(a, b)
	}
	if a.Node.Format == 3 {
		a, b = b, a
	}
	translated, err := blueprint.Of(a)
	if err != nil || a.Type != b.Type {
		return false
	}
	convention.Convert(&translated, 3)
	if a.NullFill {
		translated.Fill = &b.Fill // v3 has no null, and any value may stand for it
	}
	if a.Node.Doc.Get("dimension_separator") == nil {
		translated.Separator = b.Keys.Separator // the keys may have either form
	}
	docs, err := translated.Node()
	if err != nil {
		return false
	}
	a = bind("", docs)
	return a.ReadError() == nil && layout.SameChunks(a, b)
}

// v2AsStored is V2Beside for a node's documents as they are now.
func (env *Env) v2AsStored(ctx context.Context, path string) (*meta.Node, error) {
	v3, err := env.Tree.OwnDocuments(ctx, path, 3)
	if v3 == nil || err != nil {
		return nil, err
	}
	return env.V2Beside(ctx, path, v3)
}

// checkVersions refuses a write to an array whose versions disagree.
func (w *watch) checkVersions(ctx context.Context) error {
	if !w.v2Beside.Load() {
		return nil
	}
	path := w.entry.Path
	v2, err := w.env.v2AsStored(ctx, path)
	if !errors.Is(err, ErrVersions) {
		w.v2Beside.Store(v2 != nil || err != nil)
		return err
	}
	// They also disagree for a moment during a change of ours, which holds the lease.
	err = w.env.withLease(ctx, w.entry, func(*lock.Lease) error {
		_, err := w.env.v2AsStored(ctx, path)
		return err
	})
	if errors.Is(err, zarrerr.ErrClash) {
		return nil
	}
	return err
}

// warnOfVersions tells a reader, once, that the versions disagree.
func (w *watch) warnOfVersions(ctx context.Context) {
	if !w.v2Beside.Load() || w.warned.Load() {
		return
	}
	last := w.compared.Load()
	if last != nil && time.Since(*last) < time.Second || !w.compared.CompareAndSwap(last, new(time.Now())) {
		return
	}
	switch v2, err := w.env.v2AsStored(ctx, w.entry.Path); {
	case errors.Is(err, ErrVersions):
		w.env.Options.Warn(err)
		w.warned.Store(true)
	case v2 == nil && err == nil:
		w.v2Beside.Store(false)
	}
}

// inBoth makes a change to v2's documents, unless they are nil, and then to the node's own.
// It leaves as short a time between the two as it can, and refreshes the consolidated metadata.
func (env *Env) inBoth(ctx context.Context, e *hierarchy.Entry, v2 *meta.Node, change func(context.Context, *hierarchy.Entry) (*meta.Node, error)) (*meta.Node, error) {
	uninterrupted := ctx
	if v2 != nil {
		if _, err := change(ctx, e.With(v2)); err != nil {
			return nil, err
		}
		uninterrupted = context.WithoutCancel(ctx)
	}
	docs, err := change(uninterrupted, e)
	if err != nil && v2 != nil {
		return nil, fmt.Errorf("only the v2 documents have been changed, so delete %s and migrate again: %w", e.Key(), err)
	} else if err != nil {
		return nil, err
	}
	err = env.Tree.Refresh(ctx, e.Path, e.Format, false)
	if err == nil && v2 != nil {
		err = env.Tree.Refresh(ctx, e.Path, 2, false)
	}
	return docs, err
}

// WarnIfHiddenFromV2 warns of a new v3 node in a group that has v2 documents too.
func (env *Env) WarnIfHiddenFromV2(ctx context.Context, path string, format int) {
	if path == "" || format != 3 {
		return
	}
	group, _ := meta.Split(path)
	if both, _ := env.Tree.Exists(ctx, meta.Join(group, meta.V2Group)); both {
		env.Options.Warn(fmt.Errorf("%s is a v3 node, so programs that read its group as v2 do not see it", path))
	}
}
