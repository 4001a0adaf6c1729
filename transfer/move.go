package transfer

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/base/optional"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// renameEntries moves what it can of a local folder, but for its documents and a copy's records.
// The caller has locked other processes out.
func (p *Plan) renameEntries(ctx context.Context, from, to string) error {
	tree := p.env.Tree
	mover, ok := tree.Store.(store.Mover)
	if !ok || !tree.Store.Capabilities().Local {
		return nil
	}
	var names []string
	for e, err := range store.Sub(tree.Store, from).List(ctx, "", store.ListOptions{}) {
		if err != nil {
			return err
		} else if !hierarchy.IsCopyRecord(e.Key) && !meta.IsDocument(e.Key) {
			names = append(names, e.Key)
		}
	}
	return tree.Budget.Each(ctx, len(names), func(i int) error {
		if err := mover.Move(ctx, meta.Join(from, names[i]), meta.Join(to, names[i])); !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
		return nil
	})
}

// moveIn moves all that is left in the staging folder to the destination. Documents go
// last, from the deepest up, so that no node appears before all that it holds.
func (p *Plan) moveIn(ctx context.Context, staging string, locked bool) error {
	if locked {
		if err := p.renameEntries(ctx, staging, p.path); err != nil {
			return err
		}
	}
	tree := p.env.Tree
	var mu sync.Mutex
	documents := map[int][]string{} // by the order in which they go
	err := storekit.EachObject(ctx, tree.Budget, tree.Store, staging, func(e store.Entry) error {
		key := strings.TrimPrefix(e.Key, staging+"/")
		if !meta.IsDocument(key) {
			return p.move(ctx, e.Key, meta.Join(p.path, key))
		}
		mu.Lock()
		defer mu.Unlock()
		order := -3*strings.Count(key, "/") + map[string]int{meta.V2Attributes: -1, meta.V2Consolidated: 1}[path.Base(key)]
		documents[order] = append(documents[order], key)
		return nil
	})
	for _, order := range slices.Sorted(maps.Keys(documents)) {
		if err != nil {
			break
		}
		err = tree.Budget.Each(ctx, len(documents[order]), func(i int) error {
			return p.moveDocument(ctx, meta.Join(staging, documents[order][i]), meta.Join(p.path, documents[order][i]))
		})
	}
	return err
}

// moveDocument moves a document over the group that zarr-python makes wherever it finds
// nothing to open. But an interrupted run may have placed an array that has grown since.
func (p *Plan) moveDocument(ctx context.Context, from, to string) error {
	tree := p.env.Tree
	folder, name := meta.Split(to)
	if name == meta.V2Attributes || name == meta.V2Consolidated {
		return p.move(ctx, from, to)
	}
	staged, err := tree.Document(ctx, from)
	if err != nil && !hierarchy.IsDamage(err) {
		return err
	}
	found, err := tree.OwnDocuments(ctx, folder, 0)
	fixed := func(doc jsondoc.Object) jsondoc.Value { return doc.Without("shape").Without("attributes").Value() }
	switch {
	case err != nil && !hierarchy.IsDamage(err):
		return err
	case found == nil || staged == nil:
	case found.Array && found.Name() == name && jsondoc.Equal(fixed(found.Doc), fixed(staged.Object())):
		return tree.Store.Delete(ctx, from, store.Condition{})
	case !found.Array && found.Name() != name && len(found.Attributes()) == 0:
		if err := tree.Store.Delete(ctx, meta.Join(folder, found.Name()), store.Condition{}); err != nil {
			return err
		}
	}
	return p.move(ctx, from, to)
}

func (p *Plan) move(ctx context.Context, from, to string) (err error) {
	defer func() {
		if errors.Is(err, fs.ErrNotExist) {
			if moved, _ := p.env.Tree.Exists(ctx, to); moved {
				err = nil // by another process
			}
		}
	}()
	s := p.env.Tree.Store
	if err := (optional.Methods{Of: s}).Move(ctx, from, to); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	got, err := s.Get(ctx, from, store.GetOptions{})
	if err != nil {
		return err
	}
	err = p.put(ctx, to, got)
	got.Body.Close()
	if err != nil {
		return err
	}
	return s.Delete(ctx, from, store.Condition{})
}
