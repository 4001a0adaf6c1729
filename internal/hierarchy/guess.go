package hierarchy

import (
	"context"
	"errors"
	"io/fs"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/format/meta"
)

// Around returns the folder at path as the group of a node in the given version, or nil if it is an
// array. It lists nothing. A folder whose documents are absent or unusable is a group without any,
// since the node can be read all the same.
func (t *Tree) Around(ctx context.Context, path string, format int) (*Entry, error) {
	if t.Mode == Require {
		if ix, _ := t.above(ctx, path); ix != nil {
			return t.entry(ctx, ix, path)
		}
	}
	e, err := t.own(ctx, path)
	if e == nil && t.Mode == Auto && (err == nil || isUnusable(err)) {
		// A server may publish only the consolidated metadata and the chunks.
		if ix, _ := t.above(ctx, path); ix != nil {
			e, _ = t.entry(ctx, ix, path)
		}
	}
	switch {
	case e != nil && e.Array:
		return nil, nil
	case e != nil:
		return e, nil
	case err != nil && !isUnusable(err):
		return nil, err
	}
	return &Entry{Path: path, Node: &meta.Node{Format: format}}, nil
}

// Guess returns the node at a path below a group, or nil if there is none that can be seen. It asks
// for documents of the group's version only.
func (t *Tree) Guess(ctx context.Context, group *Entry, name string) (*Entry, error) {
	path := meta.Join(group.Path, name)
	if ix := t.current(ctx, group.index); ix != nil {
		if e, err := t.entry(ctx, ix, path); e != nil || err != nil || t.Mode == Require {
			return e, err
		}
	}
	n, err := t.OwnDocuments(ctx, path, group.Format)
	switch {
	case err == nil && n != nil:
		return &Entry{Path: path, Node: n}, nil
	case IsDamage(err) && group.Doc != nil && t.Store.Capabilities().List:
		return nil, err // it is a member, and no page that a web server sends for any path
	case isUnusable(err):
		return nil, nil
	}
	return nil, err
}

// isUnusable reports whether a document that was only guessed at gave an answer that asking again will
// not change. Credentials often cover one prefix only, and a bucket that denies listing says the
// same of a missing key.
func isUnusable(err error) bool {
	return IsDamage(err) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) ||
		errors.Is(err, fault.ErrBadRequest) || errors.Is(err, fault.ErrLimit)
}
