package scan

import (
	"context"
	"iter"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/element"
)

type converted struct {
	View
	to      dtype.Type
	convert ConvertFunc
	fill    dtype.Values
	// noFill says why the fill value has no such form. A read that meets none still works.
	noFill  error
	staging staging
}

// A ConvertFunc sets the values of a tile from src, which holds those of the same box in another
// view. For the fill value the box has no axes. It may be called by several goroutines at once.
type ConvertFunc func(t Tile, src dtype.Values) error

// Map returns a view whose values, of type to, are computed one by one from those of v.
func Map(v View, to dtype.Type, convert ConvertFunc) View {
	fill := element.Make(to, 1)
	return converted{v, to, convert, fill, convert(Tile{Values: fill}, v.Fill()), newStaging(nil)}
}

// Convert returns a view of the same values in another type. A read fails for a value that would change.
func Convert(v View, to dtype.Type) View {
	from := v.Type()
	if to == from {
		return v
	}
	return Map(v, to, func(t Tile, src dtype.Values) error { return element.Convert(to, t.Values, from, src) })
}

// Decode returns the view of what stored values stand for: unpacked, and with NaN where one is missing.
func Decode(v View, c coding.Coding) View {
	if !c.Changes() {
		return v
	}
	return Map(v, c.Decoded(), func(t Tile, src dtype.Values) error { return c.Decode(t.Values, src) })
}

// Recode returns a view of the same values in another coding. A read fails for a value that does not fit.
func Recode(v View, from, to coding.Coding) View {
	if to.Equal(from) {
		return v
	}
	return Map(v, to.Stored, func(t Tile, src dtype.Values) error { return to.Recode(t.Values, from, src) })
}

func (c converted) Type() dtype.Type   { return c.to }
func (c converted) Fill() dtype.Values { return c.fill }

func (c converted) Tiling() Tiling {
	t := c.View.Tiling()
	t.StagedBytes += element.Expected(c.View.Type()) + element.Expected(c.to)
	t.ElementBytes = max(t.ElementBytes, element.Expected(c.to))
	return t
}

func (c converted) Within(b *budget.Budget) View {
	c.View, c.staging = c.View.Within(b), newStaging(b)
	return c
}

func (c converted) Objects(ctx context.Context) iter.Seq2[Object, error] {
	if c.noFill != nil {
		return func(yield func(Object, error) bool) { yield(Object{}, c.noFill) }
	}
	return c.View.Objects(ctx)
}

func (c converted) Read(ctx context.Context, t Tile) error {
	return c.staging.read(ctx, c.View, t.Box, t, c.to, c.convert)
}
