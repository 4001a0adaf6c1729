package scan

import (
	"context"
	"runtime"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
)

// stagingBytes is the most that the values take which wait to be converted or put in place.
const stagingBytes = 64 << 20

// A staging is the memory for values that cannot be read straight into their tile. All
// reads of one view share it.
type staging struct{ budget.Limit }

// newStaging returns one that is in proportion to a budget, which may be nil.
func newStaging(b *budget.Budget) staging {
	if b == nil {
		return staging{budget.NewLimit(stagingBytes)}
	}
	return staging{budget.NewLimit(min(b.Bytes.Size()/2+1, stagingBytes))}
}

// read sets the elements of t that lie in b to those of v, in the type to. convert is nil if they need no change.
func (s staging) read(ctx context.Context, v View, b nd.Box, t Tile, to dtype.Type, convert ConvertFunc) error {
	if b.Empty() {
		return nil
	} else if direct, ok := t.run(b, to); ok && convert == nil {
		return v.Read(ctx, direct)
	}
	from, workers := v.Type(), runtime.GOMAXPROCS(0)
	size := element.Expected(from) + element.Expected(to)
	readBlock := func(ctx context.Context, block nd.Box) error {
		return s.With(ctx, bytesOf(block, size), func() error {
			values, release := element.Scratch(from, block.Len())
			defer release()
			if err := v.Read(ctx, Tile{block, values, t.Room}); err != nil {
				return err
			}
			return t.set(block, values, to, convert)
		})
	}
	limit := max(s.Size()/int64(workers)/size, 1)
	if nd.Fits(b.Shape, limit) {
		return readBlock(ctx, b)
	}
	return budget.Range(ctx, budget.NewPool(workers), v.Tiling().Blocks(b, limit), readBlock)
}

// run returns the tile of a part of t, if its elements follow each other there.
func (t Tile) run(b nd.Box, typ dtype.Type) (Tile, bool) {
	if long := slices.IndexFunc(b.Shape, func(n int64) bool { return n > 1 }); long >= 0 && !slices.Equal(b.Shape[long+1:], t.Shape[long+1:]) {
		return Tile{}, false
	}
	start := int(b.Within(t.Box).Base)
	return Tile{b, element.Slice(typ, t.Values, start, start+b.Len()), t.Room}, true
}

// set puts the values of b in their places in t.
func (t Tile) set(b nd.Box, values dtype.Values, to dtype.Type, convert ConvertFunc) error {
	if convert != nil {
		if direct, ok := t.run(b, to); ok {
			return convert(direct, values)
		}
		converted, release := element.Scratch(to, b.Len())
		defer release()
		if err := convert(Tile{Box: b, Values: converted}, values); err != nil {
			return err
		}
		values = converted
	}
	nd.Copy(b.Within(t.Box).InBuffer(t.Values), b.Selection().InBuffer(values), to.Size())
	return nil
}
