package engine

import (
	"context"

	"github.com/zarr/zarr/internal/format/chain"
)

// withRoomFor runs do, which works on one object.
func (a *Array) withRoomFor(ctx context.Context, c *chain.Chain, do func() error) error {
	if holdsBuffers(c) {
		return a.Budget.Shards.With(ctx, 2*c.Bytes(), do)
	}
	return do()
}

// holdsBuffers reports whether a walk keeps values or decoded bytes while it waits.
func holdsBuffers(c *chain.Chain) bool {
	if c.Cells == nil && !c.Partial() {
		return false
	}
	for i := range c.Core {
		if c.Steps[i].Order == nil {
			return true
		}
	}
	return c.Cells != nil && (c.Wrapped() || holdsBuffers(c.Cells.Chain))
}
