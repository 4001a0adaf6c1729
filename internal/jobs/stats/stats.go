// Package stats finds the minimum, the maximum and the mean of a view's values.
package stats

import (
	"context"
	"math/big"
	"sync"

	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/scan"
)

// Stored is the chunks that a view touches, and the objects that hold them.
type Stored struct{ Bytes, Chunks, Objects int64 }

// Of reads what is stored of a view, whose elements have the given coding, and counts the rest as fill.
// No list in the view may come back to an object, which would be counted twice.
func Of(ctx context.Context, r *scan.Reader, c coding.Coding) (*Tally, Stored, error) {
	t, unread := newTally(c.Numbers), nd.Count(r.Tiling().Box().Shape)
	t.coding = c
	var stored Stored
	var mu sync.Mutex
	_, err := r.Stored(ctx, func(tile scan.Tile) {
		t.addStored(tile.Values, big.NewInt(1))
		mu.Lock()
		defer mu.Unlock()
		unread.Sub(unread, nd.Count(tile.Shape))
	}, func(o scan.Object, chunks int64) error {
		mu.Lock()
		defer mu.Unlock()
		if chunks > 0 {
			stored = Stored{stored.Bytes + o.Size, stored.Chunks + chunks, stored.Objects + 1}
		}
		return o.Failure
	})
	if unread.Sign() > 0 {
		t.addStored(r.Fill(), unread)
	}
	return t, stored, err
}
