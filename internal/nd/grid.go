package nd

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
)

// A Grid divides each axis of an array into cells.
type Grid []Axis

// An Axis is the cell lengths along one axis, as runs of equal cells.
type Axis []Run

// A Run is Count cells of one Length. A Count of 0 means "as many as are needed".
type Run struct {
	Length, Count int64
	cell, start   int64 // of its first cell
}

// Regular returns the grid whose cells all have one shape.
func Regular(shape []int64) Grid {
	grid := make(Grid, len(shape))
	for i, length := range shape {
		grid[i] = Axis{{Length: max(length, 1)}}
	}
	return grid
}

// Append adds count cells of the given length. Both are positive.
func (a Axis) Append(length, count int64) (Axis, error) {
	run := Run{Length: length, Count: count}
	if len(a) > 0 {
		last := a[len(a)-1]
		run.cell, run.start = last.cell+last.Count, a.End()
	}
	if count > (math.MaxInt64-run.start)/length {
		return nil, errors.New("the lengths add up to more than 2^63")
	}
	return append(a, run), nil
}

// IsRegular reports whether the axis goes on for ever with one length.
func (a Axis) IsRegular() bool { return len(a) == 1 && a[0].Count == 0 }

// End returns where the last cell ends.
func (a Axis) End() int64 {
	switch {
	case len(a) == 0:
		return 0
	case a.IsRegular():
		return math.MaxInt64
	}
	last := a[len(a)-1]
	return last.start + last.Length*last.Count
}

// Find returns the cell that holds position i.
func (a Axis) Find(i int64) int64 {
	cell, _ := a.locate(i)
	return cell
}

// locate returns the cell that holds position i, and the position within it.
func (a Axis) locate(i int64) (cell, within int64) {
	// This search has no branch that scattered positions would make the processor mispredict.
	at := 0
	for n := len(a); n > 1; n -= n / 2 {
		at += n / 2 &^ int((i-a[at+n/2].start)>>63)
	}
	run := &a[at]
	cell = (i - run.start) / run.Length
	return run.cell + cell, i - run.start - cell*run.Length
}

// Cell returns the start and the length of a cell.
func (a Axis) Cell(cell int64) (start, length int64) {
	run := &a[0]
	if len(a) > 1 {
		run = &a[sort.Search(len(a), func(r int) bool { return a[r].cell > cell })-1]
	}
	return run.start + (cell-run.cell)*run.Length, run.Length
}

// Cells returns how many cells it takes to hold the given length.
func (a Axis) Cells(length int64) int64 {
	if length == 0 {
		return 0
	}
	return a.Find(length-1) + 1
}

// Lengths returns the different lengths that cells have, in increasing order.
func (a Axis) Lengths() []int64 {
	lengths := make([]int64, len(a))
	for i, run := range a {
		lengths[i] = run.Length
	}
	slices.Sort(lengths)
	return slices.Compact(lengths)
}

// Cell returns the box of a cell.
func (g Grid) Cell(coords []int64) Box {
	b := Box{make([]int64, len(g)), make([]int64, len(g))}
	for i, axis := range g {
		b.Origin[i], b.Shape[i] = axis.Cell(coords[i])
	}
	return b
}

// Largest returns the greatest length of a cell on each axis.
func (g Grid) Largest() []int64 {
	shape := make([]int64, len(g))
	for i, axis := range g {
		shape[i] = slices.Max(axis.Lengths())
	}
	return shape
}

// Clip sets dst to the shape of the part of a cell that lies within bounds.
func (g Grid) Clip(dst, coords, bounds []int64) []int64 {
	dst = dst[:0]
	for i, axis := range g {
		start, length := axis.Cell(coords[i])
		dst = append(dst, max(0, min(length, bounds[i]-start)))
	}
	return dst
}

// Product multiplies non-negative numbers. It reports false if the result is past limit.
func Product(limit int64, factors ...int64) (int64, bool) {
	if slices.Contains(factors, 0) {
		return 0, true
	}
	product := int64(1)
	for _, f := range factors {
		if f > limit/product {
			return 0, false
		}
		product *= f
	}
	return product, product <= limit
}

// Agrees reports whether the cells that both axes have are the same.
func (a Axis) Agrees(b Axis) bool {
	end := min(a.End(), b.End())
	for _, run := range slices.Concat(a, b) {
		if run.start >= end {
			continue
		}
		startA, lengthA := a.Cell(a.Find(run.start))
		startB, lengthB := b.Cell(b.Find(run.start))
		if startA != startB || lengthA != lengthB {
			return false
		}
	}
	return true
}

// GCD returns the greatest common divisor of two lengths.
func GCD(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// CellCounts returns how many cells lie along each axis of shape.
func CellCounts(shape, cell []int64) ([]int64, error) {
	counts := make([]int64, len(shape))
	divides := len(cell) == len(shape)
	for i := 0; divides && i < len(shape); i++ {
		divides = cell[i] > 0 && shape[i]%cell[i] == 0
		counts[i] = shape[i] / max(cell[i], 1)
	}
	if !divides {
		return nil, fmt.Errorf("the chunk shape %v does not divide the shard shape %v", cell, shape)
	}
	return counts, nil
}

// Fits reports whether a shape has at most limit elements.
func Fits(shape []int64, limit int64) bool {
	_, ok := Product(limit, shape...)
	return ok
}

// CeilDiv divides a length that is not negative, and rounds up.
func CeilDiv(a, b int64) int64 {
	if a == 0 {
		return 0
	}
	return (a-1)/b + 1
}
