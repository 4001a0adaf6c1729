package hierarchy

import (
	"context"
	"fmt"

	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/store"
)

// Consolidate builds the consolidated metadata of the group at path from the nodes' own documents.
// A group that has some for readers of v2 too gets both anew.
func (t *Tree) Consolidate(ctx context.Context, path string) error {
	e, err := t.group(ctx, path)
	if err != nil {
		return err
	}
	if err := t.CheckRefreshable(ctx, path); err != nil {
		return err
	}
	if e.Doc == nil {
		if _, err := t.Update(ctx, e, unchanged); err != nil {
			return err
		}
	}
	if err := t.rebuild(ctx, path, e.Format); err != nil || e.Format == 2 {
		return err
	}
	if both, err := t.HasConsolidated(ctx, &Entry{Path: path, Node: meta.Group(2)}); !both {
		return err
	}
	return t.rebuild(ctx, path, 2)
}

// EnsureConsolidated gives the group at path consolidated metadata of its own, unless it has
// some that readers use. It reports whether it had to.
func (t *Tree) EnsureConsolidated(ctx context.Context, path string) (made bool, err error) {
	reader := *t
	reader.Mode, reader.Warn = Auto, func(error) {}
	e, err := reader.own(ctx, path)
	if err != nil {
		return false, err
	}
	if e != nil && e.index != nil && len(e.index.Children("")) > 0 {
		return false, nil
	}
	return true, t.Consolidate(ctx, path)
}

func (t *Tree) rebuild(ctx context.Context, path string, format int) error {
	if err := t.refresh(ctx, path, change{paths: []string{path}, format: format, deep: true, rebuild: true}); err != nil {
		return err
	}
	return t.RefreshAbove(ctx, path, format)
}

// RemoveConsolidated drops the consolidated metadata of the group at path.
func (t *Tree) RemoveConsolidated(ctx context.Context, path string) error {
	e, err := t.group(ctx, path)
	if err != nil {
		return err
	}
	if e.Format == 2 {
		err = t.Store.Delete(ctx, consolidatedKey(path, 2), store.Condition{})
	} else if e.InlineConsolidated() != nil {
		_, err = t.Update(ctx, e, func(n *meta.Node) (*meta.Node, error) { return n.WithInlineConsolidated(nil), nil })
	}
	if err == nil {
		t.Rewritten.Store(indexKey{path, e.Format}, func() *index { return nil })
	}
	return err
}

// group returns a group that is about to be changed, from its own documents.
func (t *Tree) group(ctx context.Context, path string) (*Entry, error) {
	if err := t.CheckWritable(); err != nil {
		return nil, err
	}
	direct := *t
	direct.Mode = Ignore
	e, err := direct.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	if e.Array {
		return nil, fmt.Errorf("%s is an array, and only a group has consolidated metadata", describe(path))
	}
	if required, _ := e.Unknown(); len(required) > 0 {
		return nil, fmt.Errorf("%s: %w", e.Key(), required[0])
	}
	return e, nil
}

// BuildConsolidated returns the consolidated metadata of a group, and writes nothing.
func (t *Tree) BuildConsolidated(ctx context.Context, path string, format int) (*meta.Consolidated, error) {
	c := meta.NewConsolidated(format)
	return c, t.update(ctx, c, path, change{paths: []string{path}, format: format, deep: true}, readings{})
}
