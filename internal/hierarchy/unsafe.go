package hierarchy

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/store"
)

// CheckRewritable fails if the documents of the node at path cannot be changed safely.
func (t *Tree) CheckRewritable(ctx context.Context, path string) error {
	if err := t.CheckWritable(); err != nil {
		return err
	}
	if safe, err := lock.HasConditions(ctx, t.Store, meta.Join(path, meta.V3)); safe || err != nil || t.Unsafe {
		return err
	}
	return fault.ErrUnsafe
}

// CheckRefreshable is CheckRewritable for a node that is added or removed whole. That rewrites
// only the consolidated metadata above it, so it is safe in any store if there is none.
func (t *Tree) CheckRefreshable(ctx context.Context, path string) error {
	if caps := t.Store.Capabilities(); t.Unsafe || caps.ConditionalPut && !caps.Untested {
		return nil
	}
	if listed, err := t.consolidatedAbove(ctx, path); !listed {
		return err
	}
	err := t.CheckRewritable(ctx, path)
	if errors.Is(err, fault.ErrUnsafe) {
		return fmt.Errorf("the consolidated metadata of a group above would have to change: %w", err)
	}
	return err
}

// consolidatedAbove reports whether a group above path has consolidated metadata, also one above the store's root.
func (t *Tree) consolidatedAbove(ctx context.Context, path string) (bool, error) {
	for _, folder := range ancestors(path) {
		if _, found, err := t.consolidatedGroup(ctx, folder); found || err != nil {
			return found, err
		}
	}
	nested, ok := t.Store.(store.Nested)
	if !ok {
		return false, nil
	}
	for _, parent := range nested.Parents() {
		outer := *t
		outer.Store = parent.Store
		isGroup, found, err := outer.consolidatedGroup(ctx, "")
		if isGroup && !found && err == nil {
			found, err = outer.consolidatedAbove(ctx, "")
		}
		if found || err != nil {
			return found, err
		}
	}
	return false, nil
}

func (t *Tree) consolidatedGroup(ctx context.Context, path string) (isGroup, consolidated bool, err error) {
	group, err := t.OwnDocuments(ctx, path, 0)
	switch {
	case errors.Is(err, fs.ErrPermission), IsDamage(err): // it cannot be refreshed either
		return false, false, nil
	case err != nil, group == nil, group.Array:
		return false, false, err
	case group.InlineConsolidated() != nil:
		return true, true, nil
	}
	consolidated, err = t.HasConsolidated(ctx, &Entry{Path: path, Node: meta.Group(2)})
	return true, consolidated, err
}
