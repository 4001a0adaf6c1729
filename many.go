package zarr

import (
	"context"
	"fmt"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
)

// A Region is a selection with its values, in C order.
type Region[T any] struct {
	Where  []Index
	Values []T
}

// ReadMany is [ReadInto] for many selections at once, such as the samples of a training batch.
// It fetches and decodes each chunk once, however many regions need it, and joins the requests
// for neighbors. A region whose Values is nil is given new ones.
func ReadMany[T any](ctx context.Context, a *Array, regions []Region[T]) error {
	array, err := a.core().Readable()
	if err != nil {
		return err
	}
	binding, err := element.ForRead[T](array.Type)
	if err != nil {
		return err
	}
	picked, err := pickAll(array, regions, func(r *Region[T], count int) (dtype.Values, error) {
		if r.Values == nil {
			r.Values = make([]T, count)
		} else if len(r.Values) != count {
			return dtype.Values{}, errBufferLength(len(r.Values), count)
		}
		if values, direct := binding.View(r.Values); direct {
			return values, nil
		}
		return element.Make(array.Type, count), nil
	})
	if err != nil {
		return err
	}
	if err := array.ReadMany(ctx, picked); err != nil {
		return err
	}
	for i, r := range regions {
		if _, direct := binding.View(r.Values); direct {
			continue
		}
		if err := binding.ToGo(r.Values, picked[i].Values); err != nil {
			return inRegion(i, err)
		}
	}
	return nil
}

// WriteMany is [Write] for a batch of selections. It rewrites each stored object once, with all of
// the batch's changes to it, where a Write for each would rewrite a shard every time. Where regions
// overlap, the later one's values are stored. A wrong selection, or a value that is refused, in any
// region changes nothing. An object that no single region covers counts as changed in part, and so is read.
func WriteMany[T any](ctx context.Context, a *Array, regions []Region[T]) error {
	array, err := a.core().Writable(ctx)
	if err != nil {
		return err
	}
	picked, err := pickAll(array, regions, func(r *Region[T], _ int) (dtype.Values, error) {
		return fromGo(array.Type, r.Values)
	})
	if err != nil {
		return err
	}
	for i, p := range picked {
		if err := array.CheckCount(p.Picks, p.Values); err != nil {
			return inRegion(i, err)
		}
	}
	return array.WriteMany(ctx, picked)
}

// pickAll applies each region's selection to the array, and gives it the buffer that values returns.
func pickAll[T any](a *core.Array, regions []Region[T], values func(r *Region[T], count int) (dtype.Values, error)) ([]core.Picked, error) {
	picked := make([]core.Picked, len(regions))
	for i := range regions {
		t, err := terms(regions[i].Where)
		if err != nil {
			return nil, inRegion(i, err)
		}
		var count int
		if picked[i].Picks, count, err = a.Select(t); err != nil {
			return nil, inRegion(i, err)
		}
		if picked[i].Values, err = values(&regions[i], count); err != nil {
			return nil, inRegion(i, err)
		}
	}
	return picked, nil
}

func inRegion(i int, err error) error { return fmt.Errorf("region %d: %w", i, err) }
