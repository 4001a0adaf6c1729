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
	"github.com/zarr/zarr/internal/engine"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// A document alone does not tell an array that has grown, or has new attributes, from another
// with the same chunks that has taken its place. The objects that were read first do.

var errReplaced = &staleError{text: "the array has changed during the read"}

// maxWitnesses is more than one, since on S3 an object with the same bytes keeps its version.
const maxWitnesses = 8

// A witness is what was found at a key.
type witness struct {
	stored  bool
	size    int64
	version store.Version
}

// witnesses is a store that notes the first objects that are read, and the first that are absent.
type witnesses struct {
	store.Store
	mu             sync.Mutex
	found          map[string]witness
	stored, absent int
}

func (w *witnesses) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	got, err := w.Store.Get(ctx, key, opts)
	w.mu.Lock()
	defer w.mu.Unlock()
	switch before, asked := w.found[key]; {
	case err == nil && !before.stored && (asked || w.stored < maxWitnesses):
		w.found[key] = witness{true, got.Size, got.Version}
		w.stored++
	case errors.Is(err, fs.ErrNotExist) && !asked && w.absent < maxWitnesses:
		w.found[key] = witness{}
		w.absent++
	}
	return got, err
}

// Witnessed returns the array for a job that reads it in parts. Once those are read, confirm
// fails with ErrStale if the array has been replaced between them. That takes requests only
// if the reads have found the document changed, or if there was nothing to read.
func (a *Array) Witnessed() (_ *Array, confirm func(context.Context) error) {
	if a.engine.Stale == nil {
		return a, func(context.Context) error { return nil }
	}
	w := &witnesses{Store: a.engine.Store, found: map[string]witness{}}
	changes := a.engine.Stale.Changes()
	return a.with(func(e *engine.Array) { e.Store = w }), func(ctx context.Context) error {
		if slices.Contains(a.Shape, 0) {
			return a.Confirm(ctx, nd.Selection{})
		} else if a.engine.Stale.Changes() == changes {
			return nil
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		return a.askAgain(ctx, w.found)
	}
}

// askAgain fails if one of the objects has changed, other than those that an append or a shrink rewrites.
func (a *Array) askAgain(ctx context.Context, found map[string]witness) error {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(found)), a.atAnEndThatMoved)
	// A web server may be one of several mirrors, each with versions of its own.
	versioned := a.engine.Store.Capabilities().List
	return a.engine.Budget.Each(ctx, len(keys), func(i int) error {
		now, err := storekit.Stat(ctx, a.engine.Store, keys[i])
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if was := found[keys[i]]; was.stored != (err == nil) || was.size != now.Size || versioned && was.version != now.Version {
			return fmt.Errorf("%w, both in %s and in %s%s: read it again", errReplaced, a.state.entry.Key(), a.engine.Path, keys[i])
		}
		return nil
	})
}

func (a *Array) atAnEndThatMoved(key string) bool {
	coords, _ := a.Keys.Coords(key)
	object := a.Grid.Cell(coords)
	now := a.state.watch().last.Load().layout.Shape
	return slices.ContainsFunc(changedAxes(a.Shape, now), func(axis int) bool {
		return object.Origin[axis]+object.Shape[axis] > min(a.Shape[axis], now[axis])
	})
}

// Read sets dst, which has room for exactly the picked elements.
func (a *Array) Read(ctx context.Context, picks index.Picks, dst dtype.Values) error {
	return a.ReadMany(ctx, []Picked{{picks, dst}})
}

// ReadMany is Read for any number of selections. It starts over, once, if the array is replaced
// meanwhile by one with the same chunks. It must not fail then, since writes beside appends can look the same.
func (a *Array) ReadMany(ctx context.Context, picked []Picked) error {
	regions := regionsOf(picked)
	witnessed, confirm := a.Witnessed()
	if err := witnessed.engine.ReadRegions(ctx, regions); err != nil {
		return err
	}
	if err := confirm(ctx); !errors.Is(err, errReplaced) {
		return err
	}
	a.engine.Cache.Clear()
	return a.engine.ReadRegions(ctx, regions)
}
