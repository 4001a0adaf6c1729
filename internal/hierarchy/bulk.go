package hierarchy

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// Journal is the object that marks the folder of an unfinished copy, which is no group.
// The copy's other records have keys that start with it.
const Journal = ".gozarr-copy"

// Staging is the folder in which a copy waits until it can replace the node around it.
const Staging = Journal + ".new"

// Levels is the folder in which the new levels of images wait until they are complete.
const Levels = Journal + ".levels"

// IsCopyRecord reports whether a path from a node's folder is the journal or another record of a copy.
func IsCopyRecord(key string) bool { return strings.HasPrefix(key, Journal) }

// IsHidden reports whether some name in a path starts with a dot.
func IsHidden(key string) bool { return strings.Contains("/"+key, "/.") }

// A Draft is a node that a bulk job will store.
type Draft struct {
	Path string
	*meta.Node

	Consolidated bool // it gets consolidated metadata of the drafts below it
	Stored       bool // it is there already, and only goes into such metadata
}

// PutAll stores nodes level by level from the deepest up, so that a group appears after
// all below it. It does not refresh the consolidated metadata above them.
func (t *Tree) PutAll(ctx context.Context, drafts []Draft) error {
	paths := make([]string, len(drafts))
	for i, d := range drafts {
		paths[i] = d.Path
	}
	return t.deepestFirst(ctx, paths, func(i int) error {
		if drafts[i].Stored {
			return nil
		}
		return t.putDraft(ctx, drafts[i], drafts)
	})
}

func (t *Tree) putDraft(ctx context.Context, d Draft, all []Draft) error {
	if !d.Consolidated {
		return t.Put(ctx, d.Path, d.Node)
	}
	c := meta.NewConsolidated(d.Format)
	for _, other := range all {
		if meta.Contains(d.Path, other.Path) {
			c.Set(meta.Relative(d.Path, other.Path), other.Node)
		}
	}
	if d.Format == 3 {
		return t.Put(ctx, d.Path, d.WithInlineConsolidated(c.Value()))
	}
	if err := t.Put(ctx, d.Path, d.Node); err != nil {
		return err
	}
	return t.write(ctx, consolidatedKey(d.Path, 2), c.Value(), store.Condition{})
}

// HasConsolidated reports whether a group has consolidated metadata of its own.
func (t *Tree) HasConsolidated(ctx context.Context, e *Entry) (bool, error) {
	if e.Array || e.Format == 3 {
		// zarr-python gives the groups below a consolidated one an empty copy.
		inline := e.InlineConsolidated()
		return inline != nil && (e.Path == "" || len(inline.Object().Get("metadata").Object()) > 0), nil
	}
	found, err := t.Exists(ctx, consolidatedKey(e.Path, 2))
	if errors.Is(err, fs.ErrPermission) {
		return false, nil // as a bucket that denies listing answers
	}
	return found, err
}

// V2Attributes returns the attributes that v2 keeps in a folder, or nil.
func (t *Tree) V2Attributes(ctx context.Context, path string) (jsondoc.Value, error) {
	v, _, err := t.read(ctx, meta.Join(path, meta.V2Attributes))
	return v, err
}

// HasJournal reports whether a folder is seen to hold an unfinished copy.
func (t *Tree) HasJournal(ctx context.Context, folder string) bool {
	found, _ := t.Exists(ctx, meta.Join(folder, Journal))
	return found
}

// Exists reports whether there is an object at key.
func (t *Tree) Exists(ctx context.Context, key string) (bool, error) {
	_, err := storekit.Stat(ctx, t.Store, key)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}
