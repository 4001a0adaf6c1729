package hierarchy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/store"
)

// A probe looks for the documents of one node. A bucket that denies listing
// answers 403 for each that is absent, which is harmless if another is found.
type probe struct {
	*Tree
	ctx    context.Context
	path   string
	denied error

	version store.Version // of the last document
}

func (p *probe) get(name string) (jsondoc.Value, error) {
	v, cond, err := p.read(p.ctx, meta.Join(p.path, name))
	p.version = cond.Version
	if errors.Is(err, fs.ErrPermission) && !p.isFileSystem() {
		p.denied = cmp.Or(p.denied, err)
		return nil, nil
	}
	return v, err
}

// node returns the first of the named documents that exists, or nil.
func (p *probe) node(names ...string) (*meta.Node, error) {
	for _, name := range names {
		v, err := p.get(name)
		if err != nil {
			return nil, err
		} else if v == nil {
			continue
		}
		n, err := meta.Parse(name, v)
		if err != nil {
			return nil, &fault.Corrupt{Key: meta.Join(p.path, name), Err: err}
		}
		n.Version = p.version
		if n.Format == 2 {
			n.Attrs, err = p.get(meta.V2Attributes)
		}
		return n, err
	}
	return nil, nil
}

// OwnDocuments returns a node from its own documents, or nil. Format 0 is either.
func (t *Tree) OwnDocuments(ctx context.Context, path string, format int) (*meta.Node, error) {
	names := []string{meta.V3, meta.V2Array, meta.V2Group}
	switch format {
	case 2:
		names = names[1:]
	case 3:
		names = names[:1]
	}
	p := &probe{Tree: t, ctx: ctx, path: path}
	n, err := p.node(names...)
	if n == nil && err == nil {
		err = p.denied
	}
	return n, err
}

// OtherVersion returns a node from its documents of the version that is not the given one, or
// nil. Those are seldom there, and servers have many ways to say so: a bucket that denies listing
// answers 403, and a web server may send a page for any path, or turn down names with a dot.
func (t *Tree) OtherVersion(ctx context.Context, path string, format int) (*meta.Node, error) {
	n, err := t.OwnDocuments(ctx, path, otherFormat(format))
	web := !t.Store.Capabilities().List
	if errors.Is(err, fs.ErrPermission) || web && (IsDamage(err) || errors.Is(err, fault.ErrBadRequest)) {
		return nil, nil
	}
	return n, err
}

// Reread returns the main document of a node once more, without v2's attributes. That is n
// itself if it has not changed, and nil if it is gone.
func (t *Tree) Reread(ctx context.Context, path string, n *meta.Node) (*meta.Node, error) {
	key := meta.Join(path, n.Name())
	got, err := t.Store.Get(ctx, key, store.GetOptions{})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer got.Body.Close()
	if got.Version != "" && got.Version == n.Version {
		return n, nil
	}
	v, err := t.parse(key, got)
	if err != nil {
		return nil, err
	}
	found, err := meta.Parse(n.Name(), v)
	if err != nil {
		return nil, &fault.Corrupt{Key: key, Err: err}
	}
	found.Version = got.Version
	return found, nil
}

// own returns the node at path by what its folder holds, or nil.
func (t *Tree) own(ctx context.Context, path string) (*Entry, error) {
	t.pending(ctx).follow(t, path)
	p := &probe{Tree: t, ctx: ctx, path: path}
	n, err := p.node(meta.V3)
	if err != nil {
		return nil, err
	}
	var ix *index
	if t.Mode != Ignore && n == nil {
		v, readErr := p.get(meta.V2Consolidated)
		if meta.IsParquetReferences(v) {
			// Taken for consolidated metadata, it would give arrays with nothing but their fill value.
			return nil, unopened("Parquet references, which refstore.OpenParquet or location.Search opens")
		}
		ix, err = t.usable(path, 2, v, readErr)
		if ix != nil {
			e, damage := t.entry(ctx, ix, path)
			if e != nil {
				return e, nil
			}
			ix, err = t.usable(path, 2, nil, damage)
		}
	} else if t.Mode != Ignore {
		ix, err = t.usable(path, 3, n.InlineConsolidated(), nil)
	}
	if n == nil && err == nil {
		ix = nil
		n, err = p.node(meta.V2Array, meta.V2Group)
	}
	if n == nil || err != nil {
		return nil, cmp.Or(err, p.denied)
	}
	return &Entry{Path: path, Node: n, index: ix}, nil
}

// usable parses consolidated metadata. If that is unusable it warns, or fails if it is required.
func (t *Tree) usable(root string, format int, v jsondoc.Value, err error) (*index, error) {
	if err != nil && !IsDamage(err) && !errors.Is(err, fault.ErrLimit) {
		return nil, err
	}
	if v != nil {
		var c *meta.Consolidated
		if c, err = meta.ParseConsolidated(format, v); err == nil {
			return &index{root, c}, nil
		}
	}
	if err == nil {
		return nil, nil
	}
	err = fmt.Errorf("the consolidated metadata in %s is unusable (Group.Consolidate rebuilds it): %w", consolidatedKey(root, format), err)
	if t.Mode == Require {
		return nil, err
	}
	t.Warn(err)
	return nil, nil
}

func consolidatedKey(root string, format int) string {
	if format == 2 {
		return meta.Join(root, meta.V2Consolidated)
	}
	return meta.Join(root, meta.V3)
}

// entry returns a node from consolidated metadata, or nil. In a batch, that is the node as it will be listed.
func (t *Tree) entry(ctx context.Context, ix *index, path string) (*Entry, error) {
	if _, changed := t.pending(ctx).changes(path, ix.Format); changed {
		if n, err := t.OwnDocuments(ctx, path, ix.Format); err != nil {
			return nil, err
		} else if n != nil {
			if n.InlineConsolidated() != nil {
				n = n.WithInlineConsolidated(nil)
			}
			return &Entry{Path: path, Node: n, FromConsolidated: true, index: ix}, nil
		}
	}
	n, name, err := ix.Node(meta.Relative(ix.root, path))
	if err != nil {
		return nil, &fault.Corrupt{Key: meta.Join(path, name), Err: err}
	}
	if n == nil {
		return nil, nil
	}
	return &Entry{Path: path, Node: n, FromConsolidated: true, index: ix}, nil
}

// current returns ix as this tree last wrote it.
func (t *Tree) current(ctx context.Context, ix *index) *index {
	if ix == nil {
		return nil
	}
	t.pending(ctx).follow(t, ix.root)
	if rewritten, ok := t.Rewritten.Load(indexKey{ix.root, ix.Format}); ok {
		return rewritten.(func() *index)()
	}
	return ix
}

// Open returns the node at path.
func (t *Tree) Open(ctx context.Context, path string) (*Entry, error) {
	if t.Mode == Require {
		return t.required(ctx, path)
	}
	e, failure := t.own(ctx, path)
	if e != nil || failure != nil && !errors.Is(failure, fs.ErrPermission) {
		return e, failure
	}
	if t.Mode == Auto {
		// A server may publish only the consolidated metadata and the chunks.
		if ix, _ := t.above(ctx, path); ix != nil {
			if e, err := t.entry(ctx, ix, path); e != nil || err != nil {
				return e, err
			}
		}
	}
	if failure != nil {
		return nil, failure
	}
	if e, err := t.implicit(ctx, path); e != nil || err != nil {
		return e, err
	}
	if t.Store.Capabilities().List && t.HasJournal(ctx, path) {
		return nil, fmt.Errorf("%w, but there is an unfinished copy, which can be resumed", NotFound(path))
	}
	return nil, NotFound(path)
}

// above returns the highest consolidated metadata in a folder above path, or nil.
func (t *Tree) above(ctx context.Context, path string) (*index, error) {
	for _, folder := range ancestors(path) {
		e, err := t.own(ctx, folder)
		if err != nil && !errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
		if e != nil && e.index != nil {
			return e.index, nil
		}
	}
	return nil, nil
}

func (t *Tree) required(ctx context.Context, path string) (*Entry, error) {
	ix, err := t.above(ctx, path)
	if err != nil {
		return nil, err
	}
	var e *Entry
	if ix != nil {
		e, err = t.entry(ctx, ix, path)
	} else {
		e, err = t.own(ctx, path)
	}
	switch {
	case err != nil:
		return nil, err
	case e == nil:
		return nil, NotFound(path)
	case e.index == nil:
		return nil, errors.New("consolidated metadata is required, but there is none: Group.Consolidate builds it")
	}
	return e, nil
}

// Child returns the node at a path below a group.
func (t *Tree) Child(ctx context.Context, group *Entry, name string) (*Entry, error) {
	path := meta.Join(group.Path, name)
	if name == "" {
		return group, nil
	}
	if ix := t.current(ctx, group.index); ix != nil {
		if e, err := t.entry(ctx, ix, path); e != nil || err != nil {
			return e, err
		}
		if t.Mode == Require {
			return nil, NotFound(path)
		}
	}
	return t.Open(ctx, path)
}

// unopened is the error for a folder whose nodes only another store can show.
type unopened string

func (u unopened) Error() string { return "the folder holds " + string(u) }

func (unopened) Is(target error) bool { return target == errors.ErrUnsupported }

// IsUnopened reports whether a node was asked of an Icechunk repository or of Parquet references as a plain folder.
func IsUnopened(err error) bool { return errors.As(err, new(unopened)) }

// NotFound returns the error for an absent node.
func NotFound(path string) error { return notFound(path) }

// IsNotFound reports whether err is from NotFound.
func IsNotFound(err error) bool { return errors.As(err, new(notFound)) }

type notFound string

func (path notFound) Error() string {
	if path == "" {
		return "found no Zarr array or group: there is no zarr.json, .zarray or .zgroup"
	}
	return fmt.Sprintf("found no Zarr array or group at %q", string(path))
}

func (notFound) Is(target error) bool { return target == fs.ErrNotExist }
