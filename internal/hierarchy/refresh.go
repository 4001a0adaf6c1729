package hierarchy

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/store"
)

// A change names the nodes whose documents consolidated metadata has to take anew.
type change struct {
	paths   []string
	format  int
	deep    bool // there is one path, and all below it counts too
	rebuild bool // the metadata starts empty, and is made if there is none
}

// Refresh brings all consolidated metadata that holds the node at path up to date with it and
// the groups above it, and if deep, with all that lies below it. A batch puts it off, unless it is deep.
func (t *Tree) Refresh(ctx context.Context, path string, format int, deep bool) error {
	if !deep && t.pending(ctx).postpone(t, path, format) {
		return nil
	}
	return t.refreshAll(ctx, change{paths: []string{path}, format: format, deep: deep}, format == 2 || deep)
}

// RefreshAbove is a deep Refresh for a node whose own consolidated metadata is current.
func (t *Tree) RefreshAbove(ctx context.Context, path string, format int) error {
	return t.refreshAll(ctx, change{paths: []string{path}, format: format, deep: true}, false)
}

// refreshAll refreshes each group above the changed nodes once, from the deepest up.
// With own, that includes the nodes themselves.
func (t *Tree) refreshAll(ctx context.Context, ch change, own bool) error {
	held := map[string][]string{}
	for _, path := range ch.paths {
		for _, root := range ancestors(path) {
			held[root] = append(held[root], path)
		}
		if own {
			held[path] = append(held[path], path)
		}
	}
	roots := slices.Sorted(maps.Keys(held))
	// If ctx ends, it is a refresh that fails, and says that the change is made.
	err := t.deepestFirst(context.WithoutCancel(ctx), roots, func(i int) error {
		root := roots[i]
		part := ch
		part.paths = held[root]
		if err := t.refresh(ctx, root, part); err != nil {
			return notCurrent(consolidatedKey(root, ch.format), err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return t.refreshOutside(ctx, "", ch)
}

func notCurrent(key string, err error) error {
	return fmt.Errorf("the change is made, but the consolidated metadata in %s is not current: %w", key, err)
}

// refreshOutside refreshes the groups that the store's root lies in. up is the way from
// the first store's root to this one's, for messages.
func (t *Tree) refreshOutside(ctx context.Context, up string, ch change) error {
	nested, ok := t.Store.(store.Nested)
	if !ok {
		return nil
	}
	up += "../"
	for _, parent := range nested.Parents() {
		outer := *t
		outer.Store = parent.Store
		outer.Rewritten = new(sync.Map)
		group, err := outer.OwnDocuments(ctx, "", ch.format)
		if errors.Is(err, fs.ErrPermission) || err == nil && (group == nil || group.Array) {
			continue // credentials often cover one prefix only
		}
		above := ch
		above.paths = nil
		for _, path := range ch.paths {
			above.paths = append(above.paths, meta.Join(parent.Name, path))
		}
		if err == nil {
			err = outer.refresh(ctx, "", above)
		}
		if err != nil {
			return notCurrent(up+consolidatedKey("", ch.format), err)
		}
		if err := outer.refreshOutside(ctx, up, above); err != nil {
			return err
		}
	}
	return nil
}

// refresh updates the consolidated metadata of the group at root, if it has any.
//
// The nodes' own documents are read after the metadata, which is replaced only if it
// still stands. That misses a rival who restores what the metadata says and so writes
// nothing, which is why the documents are read once more.
func (t *Tree) refresh(ctx context.Context, root string, ch change) error {
	for {
		var c, before *meta.Consolidated
		var written jsondoc.Value
		update := func(read readings) error {
			if err := t.update(ctx, c, root, ch, read); err != nil {
				return err
			}
			return t.holdBack(ctx, c, before, root)
		}
		read := readings{}
		key := consolidatedKey(root, ch.format)
		err := t.rewrite(ctx, key, func(v jsondoc.Value, err error) (jsondoc.Value, error) {
			c = nil
			var group *meta.Node
			if ch.format == 3 {
				if v == nil || err != nil {
					return nil, err
				}
				if group, err = meta.Parse(meta.V3, v); err != nil {
					return nil, &fault.Corrupt{Key: key, Err: err}
				}
				v = group.InlineConsolidated()
			}
			if before, c = t.startFrom(root, ch, v, err); c == nil {
				return nil, nil // readers do not use it either
			}
			if err := update(read); err != nil {
				return nil, err
			}
			written = c.Value()
			if ch.format == 3 {
				return group.WithInlineConsolidated(written).Doc.Value(), nil
			}
			return written, nil
		})
		if c == nil || err != nil {
			return err
		}
		t.Rewritten.Store(indexKey{root, ch.format}, sync.OnceValue(func() *index {
			parsed, _ := meta.ParseConsolidated(ch.format, written) // made from usable metadata
			return &index{root, parsed}
		}))
		again := readings{}
		if err := update(again); err != nil || slices.Equal(c.Value(), written) {
			return err
		}
		if !ch.deep {
			// Only these are left, so that one busy node does not keep a large batch going round.
			ch.paths = slices.DeleteFunc(slices.Collect(maps.Keys(again)), func(path string) bool {
				return again[path].listed == c.Text(meta.Relative(root, path))
			})
		}
	}
}

// startFrom returns the metadata that was read, and that which a change is made to, or nil if there is none to change.
func (t *Tree) startFrom(root string, ch change, v jsondoc.Value, readErr error) (before, c *meta.Consolidated) {
	reader := &Tree{Warn: t.Warn}
	if ch.rebuild {
		reader.Warn = func(error) {}
	}
	ix, _ := reader.usable(root, ch.format, v, readErr)
	switch empty := meta.NewConsolidated(ch.format); {
	case ix == nil && ch.rebuild:
		return empty.Clone(), empty
	case ix == nil:
		return nil, nil
	case ch.rebuild:
		return ix.Consolidated, empty
	}
	return ix.Clone(), ix.Consolidated
}

// readings are nodes' own documents, by their paths.
type readings map[string]reading

type reading struct {
	docs   *meta.Node
	listed string // what the consolidated metadata said of the node before docs was read
}

// update sets the part of c, the consolidated metadata at root, that a change concerns.
//
// It adds to read, and takes from there each node that is listed as it was then. A large batch
// that had to read all again whenever a rival had changed one node would never win the race.
func (t *Tree) update(ctx context.Context, c *meta.Consolidated, root string, ch change, read readings) error {
	listed := map[string]string{}
	for _, path := range ch.paths {
		for _, node := range append(ancestors(path), path) {
			if _, seen := listed[node]; !seen && len(node) >= len(root) && (node != root || c.Format == 2) {
				listed[node] = c.Text(meta.Relative(root, node))
			}
		}
	}
	nodes := slices.Sorted(maps.Keys(listed))
	docs := make([]*meta.Node, len(nodes))
	err := t.Budget.Each(ctx, len(nodes), func(i int) (err error) {
		if before, ok := read[nodes[i]]; ok && !ch.deep && before.listed == listed[nodes[i]] {
			docs[i] = before.docs
		} else {
			docs[i], err = t.OwnDocuments(ctx, nodes[i], c.Format)
		}
		return err
	})
	if err != nil {
		return err
	}
	for i, node := range nodes {
		read[node] = reading{docs[i], listed[node]}
		c.Set(meta.Relative(root, node), docs[i])
	}
	if !ch.deep {
		return nil
	}
	path := ch.paths[0]
	c.Clear(meta.Relative(root, path))
	if n := read[path].docs; n != nil && n.Array {
		return nil
	}
	return t.addDescendants(ctx, c, root, path)
}

// addDescendants puts the nodes below path into c, the consolidated metadata at root.
func (t *Tree) addDescendants(ctx context.Context, c *meta.Consolidated, root, path string) error {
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
			return errors.New(describe(e.Path) + " is of another Zarr version than its group, so consolidated metadata cannot hold both: migrate the hierarchy to v3")
		}
		c.Set(meta.Relative(root, e.Path), e.Node)
	}
	return err
}
