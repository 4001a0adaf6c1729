package core

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/index"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/storekit"
	"github.com/zarr/zarr/store"
)

// A document alone does not tell an array that has grown, or has new attributes, from another
// with the same chunks that has taken its place. The objects that were read first do.

// maxWitnesses is more than one, since on S3 an object with the same bytes keeps its version.
const maxWitnesses = 8

// witnesses is a store that notes the versions of the first objects that are read.
type witnesses struct {
	store.Store
	mu       sync.Mutex
	versions map[string]store.Version
}

func (w *witnesses) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	got, err := w.Store.Get(ctx, key, opts)
	w.mu.Lock()
	defer w.mu.Unlock()
	if err == nil && len(w.versions) < maxWitnesses && w.versions[key] == "" {
		w.versions[key] = got.Version
	}
	return got, err
}

// Witnessed returns the array for a job that reads it in parts. Once those are read, confirm
// fails with ErrStale if the array has been replaced between them. It makes no request
// unless the reads have found the document changed.
func (a *Array) Witnessed() (_ *Array, confirm func(context.Context) error) {
	if a.Engine.Stale == nil {
		return a, func(context.Context) error { return nil }
	}
	w := &witnesses{Store: a.Engine.Store, versions: map[string]store.Version{}}
	witnessed, e, changes := *a, *a.Engine, a.Engine.Stale.Changes()
	e.Store, witnessed.Engine = w, &e
	return &witnessed, func(ctx context.Context) error {
		if slices.Contains(a.Shape, 0) { // so that no read has looked at the document
			return e.CheckStale(ctx, nd.Selection{}, false)
		} else if e.Stale.Changes() == changes {
			return nil
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		return a.askAgain(ctx, w.versions)
	}
}

// askAgain fails if one of the objects has changed, other than those that an append or a shrink rewrites.
func (a *Array) askAgain(ctx context.Context, versions map[string]store.Version) error {
	resized := changedAxes(a.Shape, a.state.watch().last.Load().layout.Shape)
	keys := slices.Sorted(maps.Keys(versions))
	return a.Engine.Budget.Each(ctx, len(keys), func(i int) error {
		if coords, _ := a.Keys.Coords(keys[i]); len(a.overhangs(coords, resized)) > 0 {
			return nil
		}
		now, err := storekit.Stat(ctx, a.Engine.Store, keys[i])
		if errors.Is(err, fs.ErrNotExist) || err == nil && now.Version != versions[keys[i]] {
			return &staleError{text: fmt.Sprintf("the array has changed during the read: %s is new, and so is %s%s; read it again", a.state.entry.Key(), a.Engine.Path, keys[i])}
		}
		return err
	})
}

// ReadOneArray is Read, but starts over if the array is replaced meanwhile by one with the same chunks.
func (a *Array) ReadOneArray(ctx context.Context, picks index.Picks, dst dtype.Values) error {
	witnessed, confirm := a.Witnessed()
	if err := witnessed.Read(ctx, picks, dst); err != nil {
		return err
	}
	if err := confirm(ctx); !errors.Is(err, ErrStale) {
		return err
	}
	return a.Read(ctx, picks, dst)
}
