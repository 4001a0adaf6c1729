package hierarchy

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/zarr/zarr/internal/contend"
	"github.com/zarr/zarr/internal/engine"
	"github.com/zarr/zarr/internal/fault"
	"github.com/zarr/zarr/internal/jsondoc"
	"github.com/zarr/zarr/internal/meta"
	"github.com/zarr/zarr/store"
)

// A Site is a place for a new node that has been checked.
type Site struct {
	Format  int      // of the groups above it; 0 if there are none
	missing []string // the folders above it that have no document
}

// Survey checks that a node can stand at path, and writes nothing.
func (t *Tree) Survey(ctx context.Context, path string) (Site, error) {
	var site Site
	if err := t.CheckWritable(); err != nil {
		return site, err
	}
	for _, folder := range ancestors(path) {
		switch n, err := t.Real(ctx, folder, 0); {
		case err != nil:
			return site, err
		case n == nil:
			site.missing = append(site.missing, folder)
		case n.Array:
			return site, fmt.Errorf("%s is an array, so it cannot hold %q", describe(folder), path)
		default:
			if required, _ := n.Unknown(); len(required) > 0 {
				return site, fmt.Errorf("%s: %w", meta.Join(folder, n.Name()), required[0])
			}
			site.Format = n.Format
		}
	}
	for _, node := range append(slices.Clone(site.missing), path) {
		if _, name := meta.Split(node); node != "" {
			if err := meta.CheckName(name); err != nil {
				return site, err
			}
		}
	}
	return site, nil
}

// Admits fails if a node of the given version would be invisible to other readers of its group.
func (s Site) Admits(format int) error {
	if s.Format != 0 && s.Format != format {
		return fmt.Errorf("a Zarr v%d node cannot stand in a v%d group", format, s.Format)
	}
	return nil
}

// CreateParents makes the groups that are missing above a site.
func (t *Tree) CreateParents(ctx context.Context, site Site, format int) error {
	for _, folder := range site.missing {
		group := meta.Group(format)
		err := t.write(ctx, meta.Join(folder, group.Name()), group.Doc.Value(), store.Condition{Absent: true})
		if err != nil && !errors.Is(err, store.ErrChanged) {
			return err
		}
	}
	return nil
}

// Create stores a new node and the groups above it.
func (t *Tree) Create(ctx context.Context, site Site, path string, n *meta.Node) error {
	exists := fmt.Errorf("cannot create %s: a Zarr node %w there", describe(path), ErrExists)
	if found, err := t.Real(ctx, path, 0); err != nil {
		return err
	} else if found != nil {
		return exists
	}
	if err := site.Admits(n.Format); err != nil {
		return err
	}
	if err := t.CreateParents(ctx, site, n.Format); err != nil {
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

// CheckRewritable fails if the store's documents cannot be changed safely.
func (t *Tree) CheckRewritable() error {
	if err := t.CheckWritable(); err != nil || t.Store.Capabilities().ConditionalPut || t.Unsafe {
		return err
	}
	return engine.ErrUnsafe
}

// rewrite replaces a document by what edit makes of it, starting over if it
// changes meanwhile. edit is given nil for an absent one, and returns nil for no change.
func (t *Tree) rewrite(ctx context.Context, key string, edit func(v jsondoc.Value, readErr error) (jsondoc.Value, error)) error {
	done, err := t.Budget.Turns.Take(ctx, key)
	if err != nil {
		return err
	}
	defer done()
	return contend.Retry(ctx, func() error {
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

// Update changes a node's main document, starting from the real one.
func (t *Tree) Update(ctx context.Context, e *Entry, edit func(*meta.Node) (*meta.Node, error)) (n *meta.Node, err error) {
	if err := t.CheckRewritable(); err != nil {
		return nil, err
	}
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
		if n, err = edit(n); err != nil {
			return nil, err
		}
		return n.Doc.Value(), nil
	})
	if err != nil {
		return nil, err
	}
	return n, t.Refresh(ctx, e.Path, e.Format, false)
}

// UpdateAttributes changes a node's attributes, starting from the real ones.
func (t *Tree) UpdateAttributes(ctx context.Context, e *Entry, edit func(jsondoc.Object) jsondoc.Object) (*meta.Node, error) {
	if err := t.CheckRewritable(); err != nil {
		return nil, err
	}
	apply := func(n *meta.Node) (*meta.Node, error) {
		if err := n.CheckAttributes(); err != nil {
			return nil, fmt.Errorf("%s: %w", meta.Join(e.Path, n.Name()), err)
		}
		return n.WithAttributes(edit(n.Attributes())), nil
	}
	if e.Format == 3 {
		return t.Update(ctx, e, apply)
	}
	// The node may have been deleted or migrated since it was opened.
	n, err := t.Real(ctx, e.Path, 0)
	switch {
	case err != nil:
		return nil, err
	case n == nil && e.Doc != nil:
		return nil, NotFound(e.Path)
	case n == nil:
		if n, err = t.Update(ctx, e, func(n *meta.Node) (*meta.Node, error) { return n, nil }); err != nil {
			return nil, err
		}
	case n.Format == 3:
		return t.Update(ctx, e.With(n), apply)
	}
	base := *n
	err = t.rewrite(ctx, meta.Join(e.Path, meta.V2Attributes), func(v jsondoc.Value, err error) (jsondoc.Value, error) {
		if base.Attrs = v; err == nil {
			n, err = apply(&base)
		}
		if err != nil {
			return nil, err
		}
		return n.Attrs, nil
	})
	if err != nil {
		return nil, err
	}
	return n, t.Refresh(ctx, e.Path, 2, false)
}

// Delete removes everything at and below path. Documents go first, so that an
// interruption leaves no array that reads as fill.
func (t *Tree) Delete(ctx context.Context, path string) error {
	if err := t.CheckWritable(); err != nil {
		return err
	}
	if path != "" && t.mayHaveLinks() {
		if err := t.Store.Delete(ctx, path, store.Condition{}); err != nil {
			return err
		}
	}
	if err := t.Unlink(ctx, path); err != nil {
		return err
	}
	var documents, others []string
	for e, err := range t.Store.List(ctx, path, store.ListOptions{Recursive: true}) {
		if err != nil {
			return err
		}
		if meta.IsDocument(e.Key) {
			documents = append(documents, e.Key)
		} else {
			others = append(others, e.Key)
		}
	}
	remove := func(keys []string) error {
		return t.Budget.Each(ctx, len(keys), func(i int) error { return t.Store.Delete(ctx, keys[i], store.Condition{}) })
	}
	if err := remove(documents); err != nil {
		return err
	}
	for _, format := range []int{3, 2} {
		if err := t.Refresh(ctx, path, format, true); err != nil {
			return err
		}
	}
	return remove(others)
}

// mayHaveLinks tells a file system from an object store, where each folder would cost requests.
func (t *Tree) mayHaveLinks() bool { return t.Store.Capabilities().Lock }

// Unlink removes the symbolic links to folders below one that is to be emptied, since a
// listing follows them into what belongs elsewhere. It removes each folder's documents
// before its links, so that an interruption leaves no array that reads as fill.
func (t *Tree) Unlink(ctx context.Context, folder string) error {
	if !t.mayHaveLinks() {
		return nil
	}
	var documents, folders []string
	for e, err := range t.Store.List(ctx, folder, store.ListOptions{}) {
		switch {
		case err != nil:
			return err
		case e.Folder:
			folders = append(folders, e.Key)
		case meta.IsDocument(e.Key):
			documents = append(documents, e.Key)
		}
	}
	// To delete a real folder does nothing.
	for _, key := range slices.Concat(documents, folders) {
		if err := t.Store.Delete(ctx, key, store.Condition{}); err != nil {
			return err
		}
	}
	return t.Budget.Each(ctx, len(folders), func(i int) error { return t.Unlink(ctx, folders[i]) })
}
