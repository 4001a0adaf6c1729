package core

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/engine"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/zarrerr"
)

// Write stores the picked elements of an array from Writable.
func (a *Array) Write(ctx context.Context, picks index.Picks, src dtype.Values) error {
	if err := a.CheckCount(picks, src); err != nil {
		return err
	}
	return a.WriteFrom(ctx, picks.Selection(), src)
}

// CheckCount fails unless src has one value for each picked element.
func (a *Array) CheckCount(picks index.Picks, src dtype.Values) error {
	if n, _ := picks.Len(); n != int64(element.Len(a.Type, src)) {
		return fmt.Errorf("there are %d values for a selection of shape %v, which has %d", element.Len(a.Type, src), picks.Shape(), n)
	}
	return nil
}

// WriteFrom stores the selected elements, from their places in src.
func (a *Array) WriteFrom(ctx context.Context, sel nd.Selection, src dtype.Values) error {
	return a.writeRegions(ctx, engine.One(sel, src))
}

// Parts supplies the values of a shard that is too large for memory.
type Parts = engine.Parts

// WriteParts stores a box that lies within one shard.
func (a *Array) WriteParts(ctx context.Context, b nd.Box, parts Parts) error {
	return a.with(func(e *engine.Array) { e.Parts, e.Queue = &parts, nil }).WriteFrom(ctx, b.Selection(), dtype.Values{})
}

func (a *Array) writeRegions(ctx context.Context, regions engine.Regions) error {
	if a.state.staged {
		return a.engine.WriteRegions(ctx, regions)
	}
	sel := regions.Reach(len(a.Shape))
	w := a.state.watch()
	if err := w.checkVersions(ctx); err != nil {
		return err
	}
	leave, awaited, err := a.node.env.Tree.JoinWriters(ctx, a.state.entry.Path)
	if err != nil {
		return err
	}
	defer leave()

	e := *a.engine
	e.Stale, e.KeepPadding, e.Unawaited = w, true, !awaited
	if err := e.CheckStale(ctx, sel, true); err != nil {
		return err
	}
	stored := w.last.Load().layout
	if err := stored.WriteError(); err != nil {
		return a.state.blame(err)
	}
	// What lies past the handle's shape is no padding if another writer has grown the array.
	e.Shape = stored.Shape
	if err = e.WriteRegions(ctx, regions); err != nil && !errors.Is(err, zarrerr.ErrStale) {
		return err
	}
	return cmp.Or(err, a.confirmWrite(ctx, &e, sel, awaited))
}

// confirmWrite fails if the array has gone during a write. One that has shrunk meanwhile is
// taken to have done so afterwards. If that did not wait for the write, it is finished here.
func (a *Array) confirmWrite(ctx context.Context, e *engine.Array, sel nd.Selection, awaited bool) error {
	if err := e.CheckStale(ctx, nd.Selection{}, true); err != nil || awaited {
		return err
	}
	shrunk := e.Stale.Verdict(sel, true)
	if shrunk == nil {
		return nil
	}
	// On a handle of its own, since this one keeps its shape until it is refreshed.
	err := a.node.env.Node(a.state.entry).reshape(ctx, func(r *reshaping) error {
		return r.trim(ctx, changedAxes(r.Shape, e.Shape), r.Shape)
	})
	if err != nil {
		return errors.Join(shrunk, err)
	}
	return nil
}
