package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
)

// A zip reads two views of one shape side by side.
type zip struct {
	*Comparison
	readers [2]*Reader
	names   [2]string
}

// Run compares two views of one shape, and finishes the reader. It reads where either stores
// something, and goes by the fill values for the rest. Errors have the name of their side.
func (c *Comparison) Run(ctx context.Context, a *Reader, b View, names [2]string) error {
	z := zip{c, [2]*Reader{a, a.job.reader(b)}, names}
	err := z.run(ctx)
	a.progress.Finish()
	for side, r := range z.readers {
		if err == nil {
			err = z.blame(side, r.Confirm(ctx))
		}
	}
	return err
}

func (z zip) blame(side int, err error) error {
	if err == nil || errors.Is(err, errTooLarge) {
		return err
	}
	return fmt.Errorf("%s: %w", z.names[side], err)
}

func (z zip) run(ctx context.Context) error {
	a, b := z.readers[0].tiling, z.readers[1].tiling
	if a.Box().Empty() {
		return nil
	}
	memory := z.readers[0].job.tileBytes()
	limit := max(memory/max(a.ElementBytes, b.ElementBytes), 1)
	regions, err := z.regions(ctx, limit)
	if err != nil {
		return err
	}
	all := index.Box(nil, a.Box().Shape)
	cut := func(box nd.Box, limit int64) iter.Seq[nd.Box] {
		return all.Blocks(box, nd.Regular(z.unit(limit)), limit)
	}
	unread := nd.Count(a.Box().Shape)
	blocks := func(yield func(nd.Box) bool) {
		for region := range regions {
			unread.Sub(unread, nd.Count(region.Shape))
			for block := range cut(region, limit) {
				if !yield(block) {
					return
				}
			}
		}
	}
	pool := budget.NewPool(max(a.workers(), b.workers()))
	err = budget.Range(ctx, pool, blocks, func(ctx context.Context, block nd.Box) error {
		return fit(z.readers[:], block, memory, cut, func(a attempt) error { return z.read(ctx, a) })
	})
	if z.Judge == nil && !z.sameFill() || z.Judge != nil && z.Judge.Repeated(z.readers[0].Fill(), z.readers[1].Fill(), unread) {
		z.Count.Add(&z.Count, unread)
	}
	return err
}

// sameFill reports whether the places where neither view stores anything need no look. A judge may want one even if they are equal.
func (z zip) sameFill() bool {
	return z.Judge == nil && z.Equal(element.At(z.Types[0], z.readers[0].Fill(), 0), element.At(z.Types[1], z.readers[1].Fill(), 0))
}

// unit returns the shape to read by: whole objects of both views if that is within the
// limit, or else whole chunks of both, or else the least that holds a chunk of either.
func (z zip) unit(limit int64) []int64 {
	a, b := z.readers[0].tiling, z.readers[1].tiling
	x, y := a.Cell(a.grid(limit)), b.Cell(b.grid(limit))
	if both := commonMultiple(x, y, a.Box().Shape); nd.Fits(both, limit) {
		return both
	}
	x, y = nd.Least(x, a.Cell(a.Chunks)), nd.Least(y, b.Cell(b.Chunks))
	if both := commonMultiple(x, y, a.Box().Shape); nd.Fits(both, limit) {
		return both
	}
	return nd.Greatest(x, y)
}

// commonMultiple returns the least common multiple on each axis, within bounds.
func commonMultiple(a, b, bounds []int64) []int64 {
	out := slices.Clone(bounds)
	for axis := range out {
		if multiple, ok := nd.Product(bounds[axis], a[axis]/nd.GCD(a[axis], b[axis]), b[axis]); ok {
			out[axis] = multiple
		}
	}
	return out
}

// errDense ends a listing once it is clear that skipping the gaps would gain little.
var errDense = errors.New("dense")

// regions returns boxes outside which neither view stores anything.
func (z zip) regions(ctx context.Context, limit int64) (iter.Seq[nd.Box], error) {
	all, tile := z.readers[0].tiling.Box(), z.unit(limit)
	for _, r := range z.readers {
		object := nd.Whole(r.tiling.Cell(r.tiling.Objects))
		tile = nd.Greatest(tile, first(r.tiling.Blocks(object, limit)).Shape)
	}
	grid := nd.Regular(tile)
	tiles := all.Cells(grid)
	stored := nd.NewSet(tiles.Shape, math.MaxInt64)
	// The set takes memory, so the larger it gets the more it has to save.
	dense := min(nd.Volume(tiles.Shape)/8, max(nd.Volume(tiles.Shape)/1024, 1<<18))
	var mu sync.Mutex
	add := func(ctx context.Context, t Tiling, o Object) (err error) {
		if !o.Picked {
			return nil
		}
		pieces := []nd.Box{o.Box}
		if !nd.Fits(o.Box.Shape, limit) {
			pieces, _, err = t.pieces(ctx, o, limit)
		}
		mu.Lock()
		defer mu.Unlock()
		for _, piece := range pieces {
			for coords := range piece.Cells(grid).Positions() {
				stored.Add(coords)
			}
		}
		if err == nil && float64(stored.Len()) > dense {
			return errDense
		}
		return err
	}
	for side, r := range z.readers {
		listed, err := list(ctx, r, func(ctx context.Context, o Object) error { return add(ctx, r.tiling, o) })
		if errors.Is(err, errDense) || err == nil && !listed {
			return slices.Values([]nd.Box{all}), r.tiling.Picks.CheckCount()
		} else if err != nil {
			return nil, z.blame(side, err)
		}
	}
	// These hold the first elements that are fill on both sides.
	most := stored.Len() + MaxMismatches
	for coords := range tiles.Positions() {
		if stored.Len() >= most || z.sameFill() {
			break
		}
		stored.Add(coords)
	}
	return func(yield func(nd.Box) bool) {
		stored.From(0)(func(coords []int64) bool { return yield(grid.Cell(coords).Intersect(all)) })
	}, nil
}

func (z zip) read(ctx context.Context, a attempt) error {
	memory, b := z.readers[0].job.Memory, a.Box
	return memory.With(ctx, 2*a.bytes, func() error {
		if 2*a.bytes > memory.Size() {
			return z.stream(ctx, b, memory.Size()/2)
		}
		var values [2]dtype.Values
		for side, r := range z.readers {
			var release func()
			values[side], release = element.Scratch(r.Type(), b.Len())
			defer release()
			if err := r.read(ctx, a, values[side]); err != nil {
				return z.blame(side, err)
			}
		}
		z.Add(b, 0, values[0], values[1])
		z.readers[0].count(b.Len())
		return nil
	})
}

var errStopped = errors.New("the values are no longer wanted")

// stream reads a box that does not fit in memory, as when one view is chunked across the
// other. Both come in C order, in runs of their own lengths.
func (z zip) stream(ctx context.Context, box nd.Box, memory int64) error {
	a, b := z.readers[0], z.readers[1]
	var failure error
	next, stop := iter.Pull(func(yield func(dtype.Values) bool) {
		failure = b.stream(ctx, box, memory, func(y dtype.Values) error {
			if !yield(y) {
				return errStopped
			}
			return nil
		})
	})
	defer stop()
	var y dtype.Values
	var at int64
	err := a.stream(ctx, box, memory, func(x dtype.Values) error {
		for lenX := element.Len(a.Type(), x); lenX > 0; lenX = element.Len(a.Type(), x) {
			if element.Len(b.Type(), y) == 0 {
				var more bool
				y, more = next()
				if !more {
					return errStopped
				}
			}
			lenY := element.Len(b.Type(), y)
			n := min(lenX, lenY)
			z.Add(box, at, element.Slice(a.Type(), x, 0, n), element.Slice(b.Type(), y, 0, n))
			a.count(n)
			x, y = element.Slice(a.Type(), x, n, lenX), element.Slice(b.Type(), y, n, lenY)
			at += int64(n)
		}
		return nil
	})
	return cmp.Or(z.blame(1, failure), z.blame(0, err))
}
