package scan

import (
	"context"
	"iter"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/element"
)

// convertBytes bounds the values that wait to be converted, which may be much wider than the result.
const convertBytes = 64 << 20

type converted struct {
	View
	to   dtype.Type
	fill dtype.Values
	// noFill says why the fill value has no such form. A read that meets none still works.
	noFill error
}

// Convert returns a view of the same values in another type. A read fails for a value that would change.
func Convert(v View, to dtype.Type) View {
	if to == v.Type() {
		return v
	}
	fill := element.Make(to, 1)
	return converted{v, to, fill, element.Convert(to, fill, v.Type(), v.Fill())}
}

func (c converted) Type() dtype.Type   { return c.to }
func (c converted) Fill() dtype.Values { return c.fill }

func (c converted) Tiling() Tiling {
	t := c.View.Tiling()
	t.ElementBytes = max(t.ElementBytes, element.Expected(c.to))
	return t
}

func (c converted) Within(b *budget.Budget) View { return Convert(c.View.Within(b), c.to) }

func (c converted) Objects(ctx context.Context) iter.Seq2[Object, error] {
	if c.noFill != nil {
		return func(yield func(Object, error) bool) { yield(Object{}, c.noFill) }
	}
	return c.View.Objects(ctx)
}

func (c converted) Read(ctx context.Context, t Tile) error {
	from, at := c.View.Type(), 0
	for slab := range c.View.Tiling().Slabs(t.Box, element.Fitting(from, convertBytes)) {
		values, release := element.Scratch(from, slab.Len())
		err := c.View.Read(ctx, Tile{slab, values, t.Room})
		if err == nil {
			err = element.Convert(c.to, element.Slice(c.to, t.Values, at, at+slab.Len()), from, values)
		}
		release()
		if err != nil {
			return err
		}
		at += slab.Len()
	}
	return nil
}
