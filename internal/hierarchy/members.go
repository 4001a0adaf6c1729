package hierarchy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/store"
)

// A Member is a node in a group, or the reason why it does not open.
type Member struct {
	Path  string
	Entry *Entry
	Err   error
}

// Members returns the members of a group, sorted by name.
func (t *Tree) Members(ctx context.Context, group *Entry) ([]Member, error) {
	if group.Array {
		return nil, nil
	}
	ix := t.current(ctx, group.index)
	if ix == nil && !t.Store.Capabilities().List {
		return t.named(ctx, group)
	} else if ix == nil {
		return t.list(ctx, group.Path, func(path string) (*Entry, error) { return t.own(ctx, path) })
	}
	names := ix.Children(meta.Relative(ix.root, group.Path))
	if changed, _ := t.pending(ctx).changes(group.Path, ix.Format); changed != nil {
		names = slices.Compact(slices.Sorted(slices.Values(slices.Concat(names, changed))))
	}
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = meta.Join(group.Path, name)
	}
	return t.openAll(ctx, paths, func(path string) (*Entry, error) { return t.entry(ctx, ix, path) })
}

// openAll returns the members at the paths, without those that open finds absent.
func (t *Tree) openAll(ctx context.Context, paths []string, open func(path string) (*Entry, error)) ([]Member, error) {
	members := make([]Member, len(paths))
	err := t.Budget.Each(ctx, len(paths), func(i int) error {
		e, err := open(paths[i])
		members[i] = Member{paths[i], e, err}
		return nil
	})
	return slices.DeleteFunc(members, func(m Member) bool { return m.Entry == nil && m.Err == nil }), err
}

func cannotList(folder string) error {
	return fault.Refusal(fmt.Sprintf("the store cannot list the members of %s, and no consolidated metadata is in use: "+
		"name an array, or have the publisher run Group.Consolidate", describe(folder)))
}

// list finds members by opening each folder.
func (t *Tree) list(ctx context.Context, folder string, open func(path string) (*Entry, error)) ([]Member, error) {
	if !t.Store.Capabilities().List {
		return nil, cannotList(folder)
	}
	var paths []string
	unreachable := map[string]error{}
	for e, err := range t.Store.List(ctx, folder, store.ListOptions{}) {
		if err != nil {
			return nil, err
		}
		switch name := meta.Relative(folder, e.Key); {
		case e.Err != nil && !IsHidden(name):
			paths = append(paths, e.Key) // it may well be a member
			unreachable[e.Key] = e.Err
		case e.Folder && !IsCopyRecord(name):
			paths = append(paths, e.Key)
		}
	}
	slices.Sort(paths)
	return t.openAll(ctx, paths, func(path string) (*Entry, error) {
		if err := unreachable[path]; err != nil {
			return nil, err
		}
		if e, err := open(path); e != nil || err != nil {
			return e, err
		}
		return t.implicit(ctx, path)
	})
}

// maxSearch bounds the folders that are searched for a node below a folder
// without a document, which may be nothing to do with Zarr.
const maxSearch = 256

// implicit returns a group without a document, if some node lies below path.
func (t *Tree) implicit(ctx context.Context, path string) (*Entry, error) {
	if !t.Store.Capabilities().List {
		return nil, nil
	}
	queue := []string{path}
	for i := 0; i < len(queue); i++ {
		before, signs := len(queue), 0
		for e, err := range t.Store.List(ctx, queue[i], store.ListOptions{}) {
			if err != nil {
				return nil, err
			}
			_, name := meta.Split(e.Key)
			if isSignOfRepository(name, e.Folder) {
				signs++
			}
			switch {
			case e.Folder && len(queue) < maxSearch && !IsCopyRecord(name):
				queue = append(queue, e.Key)
			case i == 0 && name == Journal:
				return nil, nil
			case e.Folder || i == 0:
			case name == meta.V3:
				return &Entry{Path: path, Node: &meta.Node{Format: 3}}, nil
			case name == meta.V2Array || name == meta.V2Group:
				attrs, _, err := t.read(ctx, meta.Join(path, meta.V2Attributes))
				return &Entry{Path: path, Node: &meta.Node{Format: 2, Attrs: attrs}}, err
			}
		}
		if signs >= 3 {
			queue = queue[:before] // a repository is no group, and a search among its chunks could take hours
		}
	}
	return nil, nil
}

// isSignOfRepository knows what an Icechunk repository has once it has a commit: two folders, and "repo" or "refs".
func isSignOfRepository(name string, folder bool) bool {
	return folder && (name == "snapshots" || name == "transactions" || name == "refs") || !folder && name == "repo"
}

// Descendants returns every node below a group from its own documents, level by
// level. format is the version that a node with both is read in; 0 prefers v3.
func (t *Tree) Descendants(ctx context.Context, group string, format int) ([]*Entry, error) {
	open := func(path string) (*Entry, error) {
		n, err := t.OwnDocuments(ctx, path, format)
		if n == nil && err == nil && format != 0 {
			n, err = t.OwnDocuments(ctx, path, otherFormat(format))
		}
		if n == nil || err != nil {
			return nil, err
		}
		return &Entry{Path: path, Node: n}, nil
	}
	members := func(m Member) ([]Member, error) {
		if m.Path != group && (m.Err != nil || m.Entry.Array) {
			return nil, nil //nolint:nilerr // the loop below collects it
		}
		return t.list(ctx, m.Path, open)
	}
	var all []*Entry
	var failures []error
	for m, err := range walk(ctx, t.Budget, meta.MaxDepth, Member{Path: group}, members) {
		switch {
		case err != nil:
			return nil, err
		case m.Err != nil:
			failures = append(failures, m.Err)
		case m.Path != group:
			all = append(all, m.Entry)
		}
	}
	if failures != nil {
		return nil, errors.Join(failures...)
	}
	slices.SortStableFunc(all, func(a, b *Entry) int { return meta.Depth(a.Path) - meta.Depth(b.Path) })
	return all, nil
}

func otherFormat(format int) int { return 2 + 3 - format }
