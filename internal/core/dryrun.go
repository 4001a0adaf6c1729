package core

import (
	"context"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/store"
)

// WriteChecked is Write, except that a value which a codec refuses changes nothing.
func (a *Array) WriteChecked(ctx context.Context, picks index.Picks, src dtype.Values) error {
	if a.NeedsCheck(picks) {
		if err := a.check(ctx, picks, src); err != nil {
			return err
		}
	}
	return a.Write(ctx, picks, src)
}

// NeedsCheck reports whether a codec could refuse a value once another object has changed.
func (a *Array) NeedsCheck(picks index.Picks) bool {
	return a.FirstChain(true).MayRefuse() && slices.ContainsFunc(picks, func(p index.Pick) bool {
		axis := a.Grid[p.Axis]
		return p.Count > 1 && (p.Width > 0 || axis.Find(p.Start) != axis.Find(p.Start+(p.Count-1)*p.Step))
	})
}

// CheckFrom is a dry run of WriteFrom: it fails where a codec would, and stores nothing.
func (a *Array) CheckFrom(ctx context.Context, picks index.Picks, memory int64, fill func(index.Block, dtype.Values) error) error {
	if err := CheckCount(picks); err != nil {
		return err
	}
	return a.eachBox(picks, memory, fill, func(picks index.Picks, values dtype.Values) error { return a.check(ctx, picks, values) })
}

// eachBox gives use the values that fill sets, in boxes that divide no object.
func (a *Array) eachBox(picks index.Picks, memory int64, fill func(index.Block, dtype.Values) error, use func(index.Picks, dtype.Values) error) error {
	var buf Buffer
	for b := range picks.Blocks(a.Grid, Fitting(a.Type, memory)) {
		values := buf.Take(a.Type, b.Len())
		if err := fill(b, values); err != nil {
			return err
		}
		if err := use(b.Picks, values); err != nil {
			return err
		}
	}
	return nil
}

// wholeChecker returns a checker that finds all that a write could have refused. There is none
// where a value's neighbors can decide: under a codec of differences, or a refused fill value.
func (a *Array) wholeChecker() chain.Checker {
	if checker, ok := a.FirstChain(true).Checker(); ok && checker.Check(a.Fill) == nil {
		return checker
	}
	return nil
}

// check is a dry run of Write. It encodes whole objects only where it has to.
func (a *Array) check(ctx context.Context, picks index.Picks, src dtype.Values) error {
	if checker := a.wholeChecker(); checker != nil {
		return a.checkEach(ctx, checker, src)
	}
	dry, e := *a, *a.Engine
	e.Store, e.Cache, dry.Engine = discarding{e.Store}, nil, &e
	return dry.Write(ctx, picks, src)
}

func (a *Array) checkEach(ctx context.Context, checker chain.Checker, src dtype.Values) error {
	total, batch := element.Len(a.Type, src), int(Fitting(a.Type, 256<<10))
	return a.Engine.Budget.Each(ctx, (total+batch-1)/batch, func(i int) error {
		return checker.Check(element.Slice(a.Type, src, i*batch, min((i+1)*batch, total)))
	})
}

// discarding is a store that ignores changes.
type discarding struct{ store.Store }

func (discarding) Put(context.Context, string, store.Value, store.Condition) error { return nil }
func (discarding) Delete(context.Context, string, store.Condition) error           { return nil }
