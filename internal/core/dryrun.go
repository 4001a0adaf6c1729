package core

import (
	"context"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/engine"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/store"
)

// WriteChecked is Write, except that a value which a codec refuses changes nothing.
func (a *Array) WriteChecked(ctx context.Context, picks index.Picks, src dtype.Values) error {
	if a.NeedsDryRun(picks) {
		if err := a.DryRun(ctx, picks, src); err != nil {
			return err
		}
	}
	return a.Write(ctx, picks, src)
}

// WriteMany is WriteChecked for any number of selections, in their order, each of which has passed CheckCount.
func (a *Array) WriteMany(ctx context.Context, picked []Picked) error {
	regions := regionsOf(picked)
	if a.FirstChain(true).MayRefuse() && regions.Objects(a.Grid) > 1 {
		if err := a.dryRun(ctx, regions); err != nil {
			return err
		}
	}
	return a.writeRegions(ctx, regions)
}

// NeedsDryRun reports whether a codec could refuse a value once another object has changed.
func (a *Array) NeedsDryRun(picks index.Picks) bool {
	return a.FirstChain(true).MayRefuse() && slices.ContainsFunc(picks, func(p index.Pick) bool {
		axis := a.Grid[p.Axis]
		return p.Count > 1 && (p.Width > 0 || axis.Find(p.Start) != axis.Find(p.Start+(p.Count-1)*p.Step))
	})
}

// DryRun fails where Write would for a codec's refusal, and stores nothing. It encodes whole
// objects only where it has to.
func (a *Array) DryRun(ctx context.Context, picks index.Picks, src dtype.Values) error {
	if err := a.CheckCount(picks, src); err != nil {
		return err
	}
	return a.dryRun(ctx, engine.One(picks.Selection(), src))
}

func (a *Array) dryRun(ctx context.Context, regions engine.Regions) error {
	if !a.JudgesValuesAlone() {
		return a.Discarding().writeRegions(ctx, regions)
	}
	for _, region := range regions {
		if err := a.CheckValues(ctx, region.Values); err != nil {
			return err
		}
	}
	return nil
}

// JudgesValuesAlone reports whether CheckValues finds all that a write could have refused. It does
// not where a value's neighbors can decide: under a codec of differences, or a refused fill value.
func (a *Array) JudgesValuesAlone() bool {
	checker, ok := a.FirstChain(true).Checker()
	return ok && checker.Check(a.Fill) == nil
}

// CheckValues fails for a value that the codecs refuse wherever it stands.
func (a *Array) CheckValues(ctx context.Context, src dtype.Values) error {
	checker, ok := a.FirstChain(true).Checker()
	if !ok || len(checker) == 0 {
		return nil
	}
	total, batch := element.Len(a.Type, src), int(element.Fitting(a.Type, 256<<10))
	return a.engine.Budget.Each(ctx, (total+batch-1)/batch, func(i int) error {
		return checker.Check(element.Slice(a.Type, src, i*batch, min((i+1)*batch, total)))
	})
}

// CheckSafe fails if writing the picked elements could lose another writer's update.
func (a *Array) CheckSafe(ctx context.Context, picks index.Picks) error {
	return a.engine.CheckSafe(ctx, engine.One(picks.Selection(), dtype.Values{}))
}

// Discarding returns the array with writes that encode their objects, and store nothing.
func (a *Array) Discarding() *Array {
	return a.Through(func(s store.Store) store.Store { return discarding{s} })
}

// discarding is a store that ignores changes.
type discarding struct{ store.Store }

func (discarding) Put(context.Context, string, store.Value, store.Condition) error { return nil }
func (discarding) Delete(context.Context, string, store.Condition) error           { return nil }
