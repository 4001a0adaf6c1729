package nd

import (
	"fmt"
	"iter"
	"math/big"
	"slices"
	"strings"
)

// A Box is a rectangular part of an array. Its methods change neither of its slices.
type Box struct{ Origin, Shape []int64 }

// Whole returns the box of all elements of a shape.
func Whole(shape []int64) Box { return Box{make([]int64, len(shape)), shape} }

// Len returns the number of elements of a box that is known to fit in memory.
func (b Box) Len() int {
	n := 1
	for _, length := range b.Shape {
		n *= int(length)
	}
	return n
}

// Empty reports whether the box has no elements.
func (b Box) Empty() bool { return slices.Contains(b.Shape, 0) }

// Holds reports whether a position lies in b.
func (b Box) Holds(at []int64) bool {
	for i, coord := range at {
		if coord < b.Origin[i] || coord-b.Origin[i] >= b.Shape[i] {
			return false
		}
	}
	return true
}

// Intersect returns the part of b that lies in other.
func (b Box) Intersect(other Box) Box {
	out := Box{make([]int64, len(b.Shape)), make([]int64, len(b.Shape))}
	for i := range out.Shape {
		out.Origin[i] = max(b.Origin[i], other.Origin[i])
		out.Shape[i] = max(min(b.Origin[i]+b.Shape[i], other.Origin[i]+other.Shape[i])-out.Origin[i], 0)
	}
	return out
}

// Join returns the least box that holds other and b, which may be the zero value.
func (b Box) Join(other Box) Box {
	if b.Shape == nil {
		return other
	}
	out := Box{Least(b.Origin, other.Origin), make([]int64, len(b.Shape))}
	for i := range out.Shape {
		out.Shape[i] = max(b.Origin[i]+b.Shape[i], other.Origin[i]+other.Shape[i]) - out.Origin[i]
	}
	return out
}

// Positions yields the coordinates of the elements in C order. They last until the next.
func (b Box) Positions() iter.Seq[[]int64] {
	return func(yield func([]int64) bool) {
		at := slices.Clone(b.Origin)
		for more := !b.Empty(); more && yield(at); {
			more = b.Advance(at)
		}
	}
}

// Advance moves a position to the next in C order, or reports false after the last.
func (b Box) Advance(at []int64) bool {
	for axis := len(at) - 1; axis >= 0; axis-- {
		at[axis]++
		if at[axis] < b.Origin[axis]+b.Shape[axis] {
			return true
		}
		at[axis] = b.Origin[axis]
	}
	return false
}

// Position returns the coordinates of element number n, in C order.
func (b Box) Position(n int64) []int64 {
	at := slices.Clone(b.Origin)
	for axis, length := range slices.Backward(b.Shape) {
		at[axis] += n % length
		n /= length
	}
	return at
}

// Cells returns the cells of a grid that b touches, as a box of their coordinates.
func (b Box) Cells(grid Grid) Box {
	cells := Box{make([]int64, len(grid)), make([]int64, len(grid))}
	for i, axis := range grid {
		if b.Shape[i] > 0 {
			cells.Origin[i] = axis.Find(b.Origin[i])
			cells.Shape[i] = axis.Find(b.Origin[i]+b.Shape[i]-1) - cells.Origin[i] + 1
		}
	}
	return cells
}

// Split yields the parts of b in the cells of a grid, in C order.
func (b Box) Split(grid Grid) iter.Seq[Box] {
	return func(yield func(Box) bool) {
		for coords := range b.Cells(grid).Positions() {
			if !yield(b.Intersect(grid.Cell(coords))) {
				return
			}
		}
	}
}

// Selection selects b into a buffer of its own, in C order.
func (b Box) Selection() Selection { return b.Within(b) }

// Within selects b, with its places in a buffer that holds outer in C order.
func (b Box) Within(outer Box) Selection {
	sel := All(outer.Shape)
	for i := range sel.Dims {
		d := &sel.Dims[i]
		d.Start, d.Count = b.Origin[i], b.Shape[i]
		sel.Base += (b.Origin[i] - outer.Origin[i]) * d.Stride
	}
	return sel
}

// Least returns the lesser of two lengths on each axis.
func Least(a, b []int64) []int64 {
	out := slices.Clone(a)
	for i := range out {
		out[i] = min(a[i], b[i])
	}
	return out
}

// Greatest returns the greater of two lengths on each axis.
func Greatest(a, b []int64) []int64 {
	out := slices.Clone(a)
	for i := range out {
		out[i] = max(a[i], b[i])
	}
	return out
}

// Volume returns about how many elements a shape has, for estimates that must not overflow.
func Volume(shape []int64) float64 {
	n := 1.0
	for _, length := range shape {
		n *= float64(length)
	}
	return n
}

// Count returns exactly how many elements a shape has, which a sparse array can take past 2^63.
func Count(shape []int64) *big.Int {
	n := big.NewInt(1)
	for _, length := range shape {
		n.Mul(n, big.NewInt(length))
	}
	return n
}

// Format writes a position or a shape, such as "[3,0,17]".
func Format(at []int64) string { return strings.ReplaceAll(fmt.Sprint(at), " ", ",") }
