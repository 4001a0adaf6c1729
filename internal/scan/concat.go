package scan

import (
	"context"
	"fmt"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
)

// Concat is [Join] for one or more views of one type that are at hand. It has the first one's fill value.
func Concat(axis int, names []string, views []View) View {
	parts := heldParts{names: names, views: views}
	for _, v := range views {
		parts.tilings = append(parts.tilings, v.Tiling().Detached())
	}
	j := Join(parts, axis, views[0].Type(), views[0].Fill())
	return j.View(index.Box(nil, j.tiling.Extent))
}

type heldParts struct {
	names   []string
	views   []View
	tilings []*Tiling
}

func (h heldParts) Len() int             { return len(h.views) }
func (h heldParts) Name(i int) string    { return h.names[i] }
func (h heldParts) Tiling(i int) *Tiling { return h.tilings[i] }

// Select is asked only for boxes, since the joined view picks everything.
func (h heldParts) Select(_ context.Context, i int, picks index.Picks) (View, ConvertFunc, error) {
	b := nd.Whole(picks.Shape())
	for axis, p := range picks {
		b.Origin[axis] = p.Start
	}
	return window{h.views[i], b}, nil, nil
}

func (h heldParts) Confirm(ctx context.Context) error {
	for i, v := range h.views {
		if err := v.Confirm(ctx); err != nil {
			return fmt.Errorf("%s: %w", h.names[i], err)
		}
	}
	return nil
}

// A window is a box of a view, for reading only.
type window struct {
	View
	box nd.Box
}

func (w window) Tiling() Tiling {
	t := w.View.Tiling()
	t.Picks = t.Picks.Part(w.box)
	return t
}

func (w window) Within(b *budget.Budget) View { return window{w.View.Within(b), w.box} }

func (w window) Read(ctx context.Context, t Tile) error {
	origin := make([]int64, len(t.Origin))
	for axis, at := range t.Origin {
		origin[axis] = w.box.Origin[axis] + at
	}
	t.Origin = origin
	return w.View.Read(ctx, t)
}
