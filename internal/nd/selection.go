// Package nd is the geometry of N-dimensional arrays: selections, their division
// by a grid, and the kernels that copy them. It knows nothing of stores or codecs.
package nd

import (
	"cmp"
	"slices"
)

// A Selection picks elements of an array and gives each a place in a buffer.
// It is the product of its dimensions, which between them cover every axis once.
// Places and strides count elements.
type Selection struct {
	Base int64 // added to every place
	Dims []Dim // ordered by axis
}

// A Dim picks Count positions: a run along one axis, or else Points.
type Dim struct {
	Axis        int
	Start, Step int64 // Step is positive
	Count       int64
	Stride      int64 // from the place of one position to the next; may be negative
	Points      *Points
}

// Place returns what position number i adds to the place of an element.
func (d *Dim) Place(i int64) int64 {
	if d.Points != nil && d.Points.Places != nil {
		return d.Points.Places[i]
	}
	return i * d.Stride
}

// All selects a whole array into a buffer, in C order.
func All(shape []int64) Selection {
	dims := make([]Dim, len(shape))
	stride := int64(1)
	for i := len(shape) - 1; i >= 0; i-- {
		dims[i] = Dim{Axis: i, Step: 1, Count: shape[i], Stride: stride}
		stride *= shape[i]
	}
	return Selection{Dims: dims}
}

// Strides returns the strides of an array in C order.
func Strides(shape []int64) []int64 {
	strides := make([]int64, len(shape))
	stride := int64(1)
	for i := len(shape) - 1; i >= 0; i-- {
		strides[i] = stride
		stride *= shape[i]
	}
	return strides
}

// Len returns the number of selected elements.
func (s Selection) Len() int64 {
	n := int64(1)
	for i := range s.Dims {
		n *= s.Dims[i].Count
	}
	return n
}

// First returns the place of the first selected element.
func (s Selection) First() int64 {
	place := s.Base
	for i := range s.Dims {
		place += s.Dims[i].Place(0)
	}
	return place
}

// Uniform reports whether every selected element has the one place Base.
func (s Selection) Uniform() bool {
	return !slices.ContainsFunc(s.Dims, func(d Dim) bool { return d.Points != nil || d.Stride != 0 })
}

// Packed returns the same elements, placed one after another.
func (s Selection) Packed() Selection {
	dims := slices.Clone(s.Dims)
	stride := int64(1)
	for i := len(dims) - 1; i >= 0; i-- {
		d := &dims[i]
		d.Stride = stride
		if d.Points != nil {
			d.Points = &Points{d.Points.Axes, d.Points.Coords, nil, d.Points.packing}
		}
		stride *= d.Count
	}
	return Selection{Dims: dims}
}

// Permuted returns the same elements of the array whose axis i is axis order[i] of s's.
func (s Selection) Permuted(order []int) Selection {
	dims := slices.Clone(s.Dims)
	for i := range dims {
		d := &dims[i]
		d.Axis = slices.Index(order, d.Axis)
		if d.Points != nil {
			d.Points = &Points{slices.Clone(d.Points.Axes), d.Points.Coords, d.Points.Places, d.Points.packing}
			for j, axis := range d.Points.Axes {
				d.Points.Axes[j] = slices.Index(order, axis)
			}
		}
	}
	slices.SortFunc(dims, func(a, b Dim) int { return cmp.Compare(a.Axis, b.Axis) })
	return Selection{s.Base, dims}
}

// Permute returns the list whose item i is items[order[i]].
func Permute[T any](items []T, order []int) []T {
	out := make([]T, len(order))
	for i, axis := range order {
		out[i] = items[axis]
	}
	return out
}

// Covers reports whether s, which lies within the shape, picks every element of it.
func (s Selection) Covers(shape []int64) bool {
	for i := range s.Dims {
		d := &s.Dims[i]
		if d.Points == nil && d.Count != shape[d.Axis] || d.Points != nil && !d.Points.cover(shape) {
			return false
		}
	}
	return true
}

// Direct reports whether s is all of an array with the given strides and length,
// lying in the buffer as it does in the array, from Base on.
func (s Selection) Direct(strides []int64, length int64) bool {
	for i := range s.Dims {
		d := &s.Dims[i]
		if d.Points != nil || d.Count > 1 && d.Stride != strides[d.Axis] {
			return false
		}
	}
	return s.Len() == length
}

// End returns the position after the last that is selected on an axis.
func (s Selection) End(axis int) (end int64) {
	for _, d := range s.Dims {
		switch {
		case d.Count == 0:
			return 0
		case d.Points == nil && d.Axis == axis:
			end = d.Start + (d.Count-1)*d.Step + 1
		case d.Points != nil && slices.Contains(d.Points.Axes, axis):
			_, most := d.Points.extent()
			end = most[slices.Index(d.Points.Axes, axis)] + 1
		}
	}
	return end
}
