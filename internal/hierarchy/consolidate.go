package hierarchy

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/store"
)

// Refresh brings every consolidated copy that holds the node at path up to date
// with it and the groups above it, and if deep, with all that lies below it.
func (t *Tree) Refresh(ctx context.Context, path string, format int, deep bool) error {
	if format == 2 || deep {
		if err := t.refresh(ctx, path, path, format, deep, false); err != nil {
			return notCurrent(consolidatedKey(path, format), err)
		}
	}
	return t.refreshAbove(ctx, path, format, deep)
}

// RefreshAbove is a deep Refresh for a node whose own copy is current.
func (t *Tree) RefreshAbove(ctx context.Context, path string, format int) error {
	return t.refreshAbove(ctx, path, format, true)
}

func (t *Tree) refreshAbove(ctx context.Context, path string, format int, deep bool) error {
	for _, root := range slices.Backward(ancestors(path)) {
		if err := t.refresh(ctx, root, path, format, deep, false); err != nil {
			return notCurrent(consolidatedKey(root, format), err)
		}
	}
	return t.refreshOutside(ctx, "", path, format, deep)
}

func notCurrent(key string, err error) error {
	return fmt.Errorf("the change is made, but the consolidated metadata in %s is not current: %w", key, err)
}

// refreshOutside is Refresh for the groups that the store's root lies in. up is the way from
// the first store's root to this one's, for messages.
func (t *Tree) refreshOutside(ctx context.Context, up, path string, format int, deep bool) error {
	nested, ok := t.Store.(store.Nested)
	if !ok {
		return nil
	}
	up += "../"
	for _, parent := range nested.Parents() {
		outer, path := *t, meta.Join(parent.Name, path)
		outer.Store, outer.Fresh = parent.Store, new(sync.Map)
		group, err := outer.Real(ctx, "", format)
		if errors.Is(err, fs.ErrPermission) || err == nil && (group == nil || group.Array) {
			continue // credentials often cover one prefix only
		}
		if err == nil {
			err = outer.refresh(ctx, "", path, format, deep, false)
		}
		if err != nil {
			return notCurrent(up+consolidatedKey("", format), err)
		}
		if err := outer.refreshOutside(ctx, up, path, format, deep); err != nil {
			return err
		}
	}
	return nil
}

// Consolidate builds the copy of the group at path from the real documents. A group that
// has a copy for readers of v2 too gets both anew.
func (t *Tree) Consolidate(ctx context.Context, path string) error {
	e, err := t.group(ctx, path)
	if err != nil {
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
	if both, err := t.HasCopy(ctx, &Entry{Path: path, Node: meta.Group(2)}); !both {
		return err
	}
	return t.rebuild(ctx, path, 2)
}

func (t *Tree) rebuild(ctx context.Context, path string, format int) error {
	if err := t.refresh(ctx, path, path, format, true, true); err != nil {
		return err
	}
	return t.RefreshAbove(ctx, path, format)
}

// RemoveConsolidated drops the copy of the group at path.
func (t *Tree) RemoveConsolidated(ctx context.Context, path string) error {
	e, err := t.group(ctx, path)
	if err != nil {
		return err
	}
	if e.Format == 2 {
		err = t.Store.Delete(ctx, consolidatedKey(path, 2), store.Condition{})
	} else if e.InlineCopy() != nil {
		_, err = t.Update(ctx, e, func(n *meta.Node) (*meta.Node, error) { return n.WithInlineCopy(nil), nil })
	}
	if err == nil {
		t.Fresh.Store(indexKey{path, e.Format}, func() *index { return nil })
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

// BuildCopy returns the consolidated metadata of a group, and writes nothing.
func (t *Tree) BuildCopy(ctx context.Context, path string, format int) (*meta.Consolidated, error) {
	c := meta.NewConsolidated(format)
	return c, t.update(ctx, c, path, path, true)
}

// refresh updates the copy at root. With rebuild, it starts a new one.
//
// The real documents are read after the copy, which is replaced only if it still
// stands. That misses a rival who restores what the copy says and so writes
// nothing, which is why the documents are read once more.
func (t *Tree) refresh(ctx context.Context, root, path string, format int, deep, rebuild bool) error {
	for {
		var c *meta.Consolidated
		var written jsondoc.Value
		err := t.rewrite(ctx, consolidatedKey(root, format), func(v jsondoc.Value, err error) (jsondoc.Value, error) {
			var group *meta.Node
			if c = nil; format == 3 {
				if v == nil || err != nil {
					return nil, err
				}
				if group, err = meta.Parse(meta.V3, v); err != nil {
					return nil, &fault.Corrupt{Key: consolidatedKey(root, 3), Err: err}
				}
				v = group.InlineCopy()
			}
			if rebuild {
				c = meta.NewConsolidated(format)
			} else if ix, _ := (&Tree{Warn: t.Warn}).usable(root, format, v, err); ix != nil {
				c = ix.Consolidated
			} else {
				return nil, nil // readers do not use it either
			}
			if err := t.update(ctx, c, root, path, deep); err != nil {
				return nil, err
			}
			if written = c.Value(); format == 3 {
				return group.WithInlineCopy(written).Doc.Value(), nil
			}
			return written, nil
		})
		if c == nil || err != nil {
			return err
		}
		t.Fresh.Store(indexKey{root, format}, sync.OnceValue(func() *index {
			parsed, _ := meta.ParseConsolidated(format, written) // made from a usable copy
			return &index{root, parsed}
		}))
		if err := t.update(ctx, c, root, path, deep); err != nil || slices.Equal(c.Value(), written) {
			return err
		}
	}
}

// update sets the part of c, the copy at root, that concerns path.
func (t *Tree) update(ctx context.Context, c *meta.Consolidated, root, path string, deep bool) error {
	var n *meta.Node
	for _, folder := range append(ancestors(path), path) {
		if len(folder) < len(root) || folder == root && c.Format == 3 {
			continue
		}
		var err error
		if n, err = t.Real(ctx, folder, c.Format); err != nil {
			return err
		}
		c.Set(meta.Relative(root, folder), n)
	}
	if !deep {
		return nil
	}
	if c.Clear(meta.Relative(root, path)); n != nil && n.Array {
		return nil
	}
	entries, err := t.Descendants(ctx, path, c.Format)
	for _, e := range entries {
		if e.Doc == nil {
			// Other readers need a parent for every entry.
			e.Node = &meta.Node{Format: c.Format, Doc: meta.Group(c.Format).Doc, Attrs: e.Attrs}
		}
		if e.Format == 3 && c.Format == 2 {
			if migrated, _ := t.Exists(ctx, meta.Join(root, meta.V3)); migrated {
				continue // it has come since, and is for readers of v3 only
			}
		}
		if e.Format != c.Format {
			return errors.New(describe(e.Path) + " is of another Zarr version than its group, so one copy cannot hold both: migrate the hierarchy to v3")
		}
		c.Set(meta.Relative(root, e.Path), e.Node)
	}
	return err
}
