package hierarchy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/store"
)

// A Placement is a place for a new node that has been checked.
type Placement struct {
	Format  int      // of the groups above it; 0 if there are none
	missing []string // the folders above it that have no document
}

// CheckPlacement checks that a node can stand at path, and writes nothing.
func (t *Tree) CheckPlacement(ctx context.Context, path string) (Placement, error) {
	var placement Placement
	if err := t.CheckWritable(); err != nil {
		return placement, err
	}
	for _, folder := range ancestors(path) {
		switch n, err := t.groupAbove(ctx, folder); {
		case err != nil:
			return placement, err
		case n == nil:
			placement.missing = append(placement.missing, folder)
		case n.Array:
			return placement, fmt.Errorf("%s is an array, so it cannot hold %q", describe(folder), path)
		default:
			if required, _ := n.Unknown(); len(required) > 0 {
				return placement, fmt.Errorf("%s: %w", meta.Join(folder, n.Name()), required[0])
			}
			placement.Format = n.Format
		}
	}
	for _, node := range append(slices.Clone(placement.missing), path) {
		if _, name := meta.Split(node); node != "" {
			if err := meta.CheckName(name); err != nil {
				return placement, err
			}
		}
	}
	return placement, nil
}

// Admits fails if a node of the given version would be invisible to other readers of its group.
func (p Placement) Admits(format int) error {
	if p.Format != 0 && p.Format != format {
		return fmt.Errorf("a Zarr v%d node cannot stand in a v%d group", format, p.Format)
	}
	return nil
}

// CreateParents makes the groups that are missing above a placement.
func (t *Tree) CreateParents(ctx context.Context, placement Placement, format int) error {
	for _, folder := range placement.missing {
		group := meta.Group(format)
		err := t.write(ctx, meta.Join(folder, group.Name()), group.Doc.Value(), store.Condition{Absent: true})
		if err != nil && !errors.Is(err, store.ErrChanged) {
			return err
		}
	}
	return nil
}

// Create stores a new node and the groups above it.
func (t *Tree) Create(ctx context.Context, placement Placement, path string, n *meta.Node) error {
	exists := fmt.Errorf("cannot create %s: a Zarr node %w there", describe(path), ErrExists)
	if found, err := t.OwnDocuments(ctx, path, 0); err != nil {
		return err
	} else if found != nil {
		return exists
	}
	if err := placement.Admits(n.Format); err != nil {
		return err
	}
	if err := t.CheckRefreshable(ctx, path); err != nil {
		return err
	}
	t.pending(ctx).postpone(t, path, n.Format) // already, since a failure may leave some documents stored
	if err := t.CreateParents(ctx, placement, n.Format); err != nil {
		return err
	}
	err := t.write(ctx, meta.Join(path, n.Name()), n.Doc.Value(), store.Condition{Absent: true})
	if errors.Is(err, store.ErrChanged) {
		return exists
	}
	if err == nil && n.Attrs != nil {
		err = t.write(ctx, meta.Join(path, meta.V2Attributes), n.Attrs, store.Condition{})
	}
	if err != nil {
		return err
	}
	return t.Refresh(ctx, path, n.Format, false)
}

// ErrExists says "already exists", and matches fs.ErrExist.
var ErrExists error = alreadyExists{}

type alreadyExists struct{}

func (alreadyExists) Error() string        { return "already exists" }
func (alreadyExists) Is(target error) bool { return target == fs.ErrExist }

// Put stores a node's documents, its main one last, and nothing else. It is for
// bulk jobs, which call Refresh once.
func (t *Tree) Put(ctx context.Context, path string, n *meta.Node) error {
	if n.Attrs != nil {
		if err := t.write(ctx, meta.Join(path, meta.V2Attributes), n.Attrs, store.Condition{}); err != nil {
			return err
		}
	}
	return t.write(ctx, meta.Join(path, n.Name()), n.Doc.Value(), store.Condition{})
}

// rewrite replaces a document by what edit makes of it, starting over if it
// changes meanwhile. edit is given nil for an absent one, and returns nil for no change.
func (t *Tree) rewrite(ctx context.Context, key string, edit func(v jsondoc.Value, readErr error) (jsondoc.Value, error)) error {
	done, err := t.Budget.Keys.Lock(ctx, key)
	if err != nil {
		return err
	}
	defer done()
	return lock.Retry(ctx, func() error {
		old, cond, err := t.read(ctx, key)
		if err != nil && !IsDamage(err) {
			return err
		}
		v, err := edit(old, err)
		if v == nil || err != nil || old != nil && slices.Equal(v.Compact(), old.Compact()) {
			return err
		}
		return t.write(ctx, key, v, cond)
	})
}

// Touch gives a document a new version, so that a change which rests on the old one fails.
// It adds white space, since on S3 the same bytes have the same version.
func (t *Tree) Touch(ctx context.Context, key string) error {
	return lock.Retry(ctx, func() error {
		got, err := t.Store.Get(ctx, key, store.GetOptions{})
		if err != nil {
			return err
		}
		defer got.Body.Close()
		text, err := io.ReadAll(got.Body)
		if err != nil {
			return err
		}
		return lock.PutIfAble(ctx, t.Store, key, bytes.NewReader(append(text, '\n')), store.Condition{Version: got.Version})
	})
}

// Update is Edit, and then Refresh.
func (t *Tree) Update(ctx context.Context, e *Entry, edit func(*meta.Node) (*meta.Node, error)) (*meta.Node, error) {
	n, err := t.Edit(ctx, e, edit)
	if err != nil {
		return nil, err
	}
	return n, t.Refresh(ctx, e.Path, e.Format, false)
}

// Edit changes a node's main document, starting from the stored one.
func (t *Tree) Edit(ctx context.Context, e *Entry, edit func(*meta.Node) (*meta.Node, error)) (n *meta.Node, err error) {
	if err := t.CheckRewritable(ctx, e.Path); err != nil {
		return nil, err
	}
	batch := t.pending(ctx)
	err = t.rewrite(ctx, e.Key(), func(v jsondoc.Value, err error) (jsondoc.Value, error) {
		switch {
		case err != nil:
			return nil, err
		case v == nil && e.Doc == nil:
			n = meta.Group(e.Format)
		case v == nil:
			return nil, NotFound(e.Path)
		default:
			if n, err = meta.Parse(e.Name(), v); err != nil {
				return nil, &fault.Corrupt{Key: e.Key(), Err: err}
			}
		}
		n.Attrs = e.Attrs
		before := n
		if n, err = edit(before); err != nil {
			return nil, err
		}
		batch.noteShapes(e.Path, before, n)
		batch.postpone(t, e.Path, e.Format) // already, since a put that fails may have arrived
		return n.Doc.Value(), nil
	})
	return n, err
}

// unchanged is the edit that only gives a group its first document.
func unchanged(n *meta.Node) (*meta.Node, error) { return n, nil }

// EditAttributes changes a node's attributes, starting from the stored ones. It leaves it
// to the caller to call Refresh.
func (t *Tree) EditAttributes(ctx context.Context, e *Entry, edit func(jsondoc.Object) jsondoc.Object) (n *meta.Node, err error) {
	apply := func(n *meta.Node) (*meta.Node, error) {
		if err := n.CheckAttributes(); err != nil {
			return nil, fmt.Errorf("%s: %w", meta.Join(e.Path, n.Name()), err)
		}
		return n.WithAttributes(edit(n.Attributes())), nil
	}
	if e.Format == 3 {
		return t.Edit(ctx, e, apply)
	}
	if err := t.CheckRewritable(ctx, e.Path); err != nil {
		return nil, err
	}
	n = e.Node
	if e.Doc == nil {
		if n, err = t.Edit(ctx, e, unchanged); err != nil {
			return nil, err
		}
	}
	base := *n
	err = t.rewrite(ctx, meta.Join(e.Path, meta.V2Attributes), func(v jsondoc.Value, err error) (jsondoc.Value, error) {
		if err != nil {
			return nil, err
		}
		base.Attrs = v
		if n, err = apply(&base); err != nil {
			return nil, err
		}
		t.pending(ctx).postpone(t, e.Path, 2)
		return n.Attrs, nil
	})
	return n, err
}
