package inspect

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math/big"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
)

// maxExamples is how many differing elements of an array are shown.
const maxExamples = 5

// An Example is an element that differs.
type Example struct {
	Position []int64
	A, B     jsondoc.Value
}

// A comparison counts the elements that differ between two arrays of one shape.
type comparison struct {
	*job
	a, b  *core.Array
	names [2]string
	equal equality
	meter *meter

	mu       sync.Mutex
	count    big.Int
	examples []Example // the first, in C order
}

// run compares the arrays, and fails if either is replaced meanwhile.
func (c *comparison) run(ctx context.Context) error {
	a, confirmA := c.a.Witnessed()
	b, confirmB := c.b.Witnessed()
	c.a, c.b = a, b
	if err := c.compare(ctx); err != nil {
		return err
	}
	return cmp.Or(c.blame(0, confirmA(ctx)), c.blame(1, confirmB(ctx)))
}

// compare reads where either array stores something, and goes by the fill values for the rest.
func (c *comparison) compare(ctx context.Context) error {
	if slices.Contains(c.a.Shape, 0) {
		return nil
	}
	limit := min(c.limit(c.a.Type), c.limit(c.b.Type))
	unit := c.unit(limit)
	regions, err := c.regions(ctx, unit)
	if err != nil {
		return err
	}
	unread, grid := volume(c.a.Shape), nd.Regular(unit)
	blocks := func(yield func(index.Block) bool) {
		for region := range regions {
			unread.Sub(unread, volume(region.shape))
			for b := range region.picks().Blocks(grid, limit) {
				if !yield(b) {
					return
				}
			}
		}
	}
	if err := each(ctx, max(requests(c.a), requests(c.b)), blocks, c.block); err != nil || unread.Sign() == 0 {
		return err
	}
	if !c.sameFill() {
		c.count.Add(&c.count, unread)
	}
	all := index.Box(nil, c.a.Shape)
	return cmp.Or(c.blame(0, c.a.CheckAbsent(ctx, all)), c.blame(1, c.b.CheckAbsent(ctx, all)))
}

// blame names the side that an error comes from.
func (c *comparison) blame(side int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", c.names[side], err)
}

func (c *comparison) sameFill() bool {
	return c.equal(elementBytes(c.a.Type, c.a.Fill, 0), elementBytes(c.b.Type, c.b.Fill, 0))
}

// unit returns the shape to read by: whole objects of both arrays if that is within the
// limit, or else whole chunks of both, or else the least that holds a chunk of either.
func (c *comparison) unit(limit int64) []int64 {
	longest := func(grid nd.Grid) (shape []int64) {
		for axis, cells := range grid {
			shape = append(shape, min(slices.Max(cells.Lengths()), c.a.Shape[axis]))
		}
		return shape
	}
	a, b := longest(c.a.ReadingGrid(limit)), longest(c.b.ReadingGrid(limit))
	if both := commonMultiple(a, b, c.a.Shape); fits(both, limit) {
		return both
	}
	a, b = pairwise(a, longest(c.a.ChunkGrid()), slices.Min), pairwise(b, longest(c.b.ChunkGrid()), slices.Min)
	if both := commonMultiple(a, b, c.a.Shape); fits(both, limit) {
		return both
	}
	return pairwise(a, b, slices.Max)
}

func pairwise(a, b []int64, choose func([]int64) int64) []int64 {
	out := make([]int64, len(a))
	for i := range out {
		out[i] = choose([]int64{a[i], b[i]})
	}
	return out
}

// commonMultiple returns the least common multiple on each axis, within bounds.
func commonMultiple(a, b, bounds []int64) []int64 {
	out := slices.Clone(bounds)
	for axis := range out {
		divisor := new(big.Int).GCD(nil, nil, big.NewInt(a[axis]), big.NewInt(b[axis])).Int64()
		if multiple, ok := nd.Product(bounds[axis], a[axis]/divisor, b[axis]); ok {
			out[axis] = multiple
		}
	}
	return out
}

// errDense ends a listing once it is clear that skipping the gaps would gain little.
var errDense = errors.New("dense")

// regions returns boxes outside which neither array stores anything.
func (c *comparison) regions(ctx context.Context, unit []int64) (iter.Seq[box], error) {
	tile, everything := unit, whole(c.a.Shape)
	for _, a := range []*core.Array{c.a, c.b} {
		tile = pairwise(tile, c.pieceShape(a, a.Grid.Clip(nil, everything.origin, a.Shape)), slices.Max)
	}
	stored := newCover(everything, tile)
	size, _ := new(big.Float).SetInt(stored.size()).Float64()
	// The set takes memory, so the larger it gets the more it has to save.
	dense := min(size/8, max(size/1024, 1<<18))
	var mu sync.Mutex
	add := func(_ context.Context, b box) error {
		mu.Lock()
		defer mu.Unlock()
		if stored.add(b); float64(len(stored.tiles)) > dense {
			return errDense
		}
		return nil
	}
	for side, a := range []*core.Array{c.a, c.b} {
		err := list(ctx, a, func(ctx context.Context, o core.Object, _ error) error {
			if !o.Inside {
				return nil
			}
			object := extent(a, o)
			if slices.Equal(c.pieceShape(a, object.shape), object.shape) {
				return add(ctx, object)
			}
			chunks, err := storedChunks(ctx, a, object)
			if err != nil {
				return err
			}
			return c.eachPiece(ctx, a, object, chunks, add)
		})
		if errors.Is(err, errDense) || errors.Is(err, errUnlisted) {
			return slices.Values([]box{everything}), core.CheckCount(everything.picks())
		} else if err != nil {
			return nil, c.blame(side, err)
		}
	}
	if !c.sameFill() {
		stored.addFirst(maxExamples) // these hold the first elements that are fill on both sides
	}
	return stored.boxes(), nil
}

func (c *comparison) block(ctx context.Context, b index.Block) error {
	memory := weight(c.a.Type, b.Shape) + weight(c.b.Type, b.Shape)
	return c.holding(ctx, memory, func() error {
		if memory > c.Memory {
			return c.stream(ctx, b)
		}
		var second error
		first := read(ctx, c.a, b.Picks, func(x dtype.Values) {
			second = read(ctx, c.b, b.Picks, func(y dtype.Values) { c.values(b, 0, x, y) })
		})
		return cmp.Or(c.blame(0, first), c.blame(1, second))
	})
}

// stream compares a block that does not fit in memory, as when one array is chunked
// across the other. Both come in C order, in runs of their own lengths.
func (c *comparison) stream(ctx context.Context, b index.Block) error {
	group, ctx := errgroup.WithContext(ctx)
	offered, used := make(chan dtype.Values), make(chan struct{}, 1)
	group.Go(func() error {
		return c.blame(1, c.b.Stream(ctx, b.Picks, c.Memory/2, func(y dtype.Values) error {
			select {
			case offered <- y:
				<-used
				return nil
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}))
	})
	group.Go(func() error {
		defer close(used)
		var y dtype.Values
		var at int64
		return c.blame(0, c.a.Stream(ctx, b.Picks, c.Memory/2, func(x dtype.Values) error {
			for lenX := element.Len(c.a.Type, x); lenX > 0; {
				if element.Len(c.b.Type, y) == 0 {
					select {
					case y = <-offered:
					case <-ctx.Done():
						return context.Cause(ctx)
					}
				}
				lenY := element.Len(c.b.Type, y)
				n := min(lenX, lenY)
				c.values(b, at, element.Slice(c.a.Type, x, 0, n), element.Slice(c.b.Type, y, 0, n))
				x, y = element.Slice(c.a.Type, x, n, lenX), element.Slice(c.b.Type, y, n, lenY)
				if at, lenX = at+int64(n), lenX-n; n == lenY {
					used <- struct{}{}
				}
			}
			return nil
		}))
	})
	return group.Wait()
}

// values compares the elements of a block from number first on.
func (c *comparison) values(b index.Block, first int64, x, y dtype.Values) {
	const run = 512 // elements that are skipped together if their bytes agree
	typeA, typeB := c.a.Type, c.b.Type
	var count int64
	var examples []Example
	n := element.Len(typeA, x)
	for from := 0; from < n; from += run {
		to := min(from+run, n)
		p, q := element.Slice(typeA, x, from, to), element.Slice(typeB, y, from, to)
		if typeA == typeB && bytes.Equal(p.Bytes, q.Bytes) && slices.Equal(p.Strings, q.Strings) {
			continue
		}
		for i := from; i < to; i++ {
			if c.equal(elementBytes(typeA, x, i), elementBytes(typeB, y, i)) {
				continue
			}
			if count++; count <= maxExamples {
				position := make([]int64, len(b.Shape))
				unravel(position, first+int64(i), b.Shape)
				for axis, p := range b.Picks {
					position[axis] += p.Start
				}
				examples = append(examples, Example{position, exampleOf(typeA, x, i), exampleOf(typeB, y, i)})
			}
		}
	}
	c.meter.add(weight(typeA, []int64{int64(n)}))
	c.mu.Lock()
	defer c.mu.Unlock()
	c.count.Add(&c.count, big.NewInt(count))
	c.examples = append(c.examples, examples...)
	slices.SortFunc(c.examples, func(a, b Example) int { return slices.Compare(a.Position, b.Position) })
	c.examples = c.examples[:min(len(c.examples), maxExamples)]
}
