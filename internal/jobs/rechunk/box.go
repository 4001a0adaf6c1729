package rechunk

import (
	"iter"
	"slices"

	"github.com/zarr/zarr/internal/nd"
)

// A box is part of the copy.
type box struct{ origin, shape []int64 }

func whole(shape []int64) box { return box{make([]int64, len(shape)), shape} }

func (b box) len() int {
	n := 1
	for _, length := range b.shape {
		n *= int(length)
	}
	return n
}

// cells yields the coordinates of the cells of a grid that b touches, in C order.
// They last until the next.
func (b box) cells(grid nd.Grid) iter.Seq[[]int64] {
	return func(yield func([]int64) bool) {
		if slices.Contains(b.shape, 0) {
			return
		}
		first, last := make([]int64, len(grid)), make([]int64, len(grid))
		for i, axis := range grid {
			first[i], last[i] = axis.Find(b.origin[i]), axis.Find(b.origin[i]+b.shape[i]-1)
		}
		for at := slices.Clone(first); yield(at); {
			i := len(at) - 1
			for ; i >= 0 && at[i] == last[i]; i-- {
				at[i] = first[i]
			}
			if i < 0 {
				return
			}
			at[i]++
		}
	}
}

// cut returns the part of b in a cell that it touches.
func (b box) cut(grid nd.Grid, coords []int64) box {
	cell := grid.Cell(coords)
	origin, shape := cell.Origin, cell.Shape
	for i := range origin {
		end := min(origin[i]+shape[i], b.origin[i]+b.shape[i])
		origin[i] = max(origin[i], b.origin[i])
		shape[i] = end - origin[i]
	}
	return box{origin, shape}
}

// split yields the parts of b in the cells of a grid.
func (b box) split(grid nd.Grid) iter.Seq[box] {
	return func(yield func(box) bool) {
		for coords := range b.cells(grid) {
			if !yield(b.cut(grid, coords)) {
				return
			}
		}
	}
}

// join widens b, which may be zero, to hold other.
func (b *box) join(other box) {
	if b.origin == nil {
		*b = box{append([]int64{}, other.origin...), slices.Clone(other.shape)}
	}
	for i := range b.origin {
		end := max(b.origin[i]+b.shape[i], other.origin[i]+other.shape[i])
		b.origin[i] = min(b.origin[i], other.origin[i])
		b.shape[i] = end - b.origin[i]
	}
}

// A frame is a box as it lies in a buffer.
type frame struct {
	box
	strides []int64
}

// packed returns the frame of b in C order.
func (b box) packed() frame { return frame{b, nd.Strides(b.shape)} }

// room returns the number of elements of the buffer.
func (f frame) room() int {
	if len(f.shape) == 0 {
		return 1
	}
	return int(f.shape[0] * f.strides[0])
}

// within selects b, with its places in a buffer.
func (b box) within(outer frame) nd.Selection {
	sel := nd.Box{Origin: b.origin, Shape: b.shape}.Selection()
	for i, stride := range outer.strides {
		sel.Dims[i].Stride = stride
		sel.Base += (b.origin[i] - outer.origin[i]) * stride
	}
	return sel
}

// inCells returns the cells of the given shape that b touches, as a box.
func (b box) inCells(cell []int64) box {
	out := box{make([]int64, len(cell)), make([]int64, len(cell))}
	for i, length := range cell {
		out.origin[i] = b.origin[i] / length
		out.shape[i] = ceilDiv(b.origin[i]+b.shape[i], length) - out.origin[i]
	}
	return out
}

func ceilDiv(a, b int64) int64 {
	if a == 0 {
		return 0
	}
	return (a-1)/b + 1
}

func roundUp(a, b int64) int64 { return ceilDiv(a, b) * b }

// volume multiplies lengths without overflow.
func volume(shape []int64) float64 {
	v := 1.0
	for _, length := range shape {
		v *= float64(length)
	}
	return v
}

// cellCounts returns how many cells of a grid lie along each axis of shape.
func cellCounts(grid nd.Grid, shape []int64) []int64 {
	counts := make([]int64, len(shape))
	for i, length := range shape {
		counts[i] = grid[i].Cells(length)
	}
	return counts
}

// largest returns the greatest length of a cell on each axis.
func largest(grid nd.Grid) []int64 {
	shape := make([]int64, len(grid))
	for i, axis := range grid {
		shape[i] = slices.Max(axis.Lengths())
	}
	return shape
}
