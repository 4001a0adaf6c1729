// Package scan is the one way through many chunks. It finds what is stored, cuts tiles,
// reads them in parallel within a job's memory, spills to a temporary file where no order
// of reading suits, and reports progress.
//
// It reads from a [View]. Whatever changes values on their way, as a selection or a
// conversion does, is a view around another, which needs no code in any reader.
package scan

import (
	"context"
	"iter"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
)

// A View is values that one job reads a box at a time. It is safe for concurrent use.
type View interface {
	Type() dtype.Type
	// Fill returns the value of the elements that lie in no stored object.
	Fill() dtype.Values
	// Tiling returns the shape, and the boxes that are cheap to read.
	Tiling() Tiling
	// Read sets the values of a tile.
	Read(ctx context.Context, t Tile) error
	// Objects lists what the view reads from. See [Unlisted] for when it cannot.
	Objects(ctx context.Context) iter.Seq2[Object, error]
	// Confirm fails unless all reads so far have been of one and the same source.
	Confirm(ctx context.Context) error
	// Within returns the view with its reads under another budget.
	Within(b *budget.Budget) View
}

// A Locator is a view that can say where its elements are stored, so that a copy may take whole objects.
type Locator interface {
	// Locate returns the array, and the place in its grid, of the object that holds the first element of b.
	Locate(ctx context.Context, b nd.Box) (_ *core.Array, coords []int64, _ error)
}

// A Tile is a box of a view and its values, in C order.
type Tile struct {
	nd.Box
	Values dtype.Values
	// Room, unless it is 0, bounds the memory of strings. Past it a read fails with [core.TooLarge].
	Room int64
}

// A Selection is the view of selected elements of an array. Since it changes no value, a copy
// may take its chunks without decoding them.
type Selection struct {
	Core  *core.Array
	Picks index.Picks

	confirm func(context.Context) error
	pin     *pin // or nil
}

// Whole returns the view of an array.
func Whole(a *core.Array) *Selection { return Select(a, index.Box(nil, a.Shape)) }

// Select returns the view of the picked elements.
func Select(a *core.Array, picks index.Picks) *Selection {
	witnessed, confirm := a.Witnessed()
	return &Selection{Core: witnessed, Picks: picks, confirm: confirm}
}

// Type implements [View].
func (s *Selection) Type() dtype.Type { return s.Core.Type }

// Fill implements [View].
func (s *Selection) Fill() dtype.Values { return s.Core.Fill }

// Tiling implements [View].
func (s *Selection) Tiling() Tiling {
	return Tiling{
		Picks: s.Picks, Extent: s.Core.Shape, Objects: s.Core.Grid, Chunks: s.Core.ChunkGrid(), Chain: s.Core.FirstChain(false),
		ElementBytes: element.Expected(s.Core.Type), Requests: int(s.Core.Budget().Requests.Size()), source: s.Core,
	}
}

// Read implements [View].
func (s *Selection) Read(ctx context.Context, t Tile) error {
	return s.Core.ReadInto(ctx, s.Picks.Part(t.Box).Selection(), t.Values, t.Room)
}

// Locate implements [Locator], for picks that are runs.
func (s *Selection) Locate(_ context.Context, b nd.Box) (_ *core.Array, coords []int64, _ error) {
	coords = make([]int64, len(s.Picks))
	for axis, p := range s.Picks.Part(b) {
		coords[axis] = s.Core.Grid[axis].Find(p.Start)
	}
	return s.Core, coords, nil
}

// Confirm implements [View].
func (s *Selection) Confirm(ctx context.Context) error { return s.confirm(ctx) }

// Within implements [View].
func (s *Selection) Within(b *budget.Budget) View {
	within := *s
	within.Core = s.Core.Within(b)
	return &within
}
