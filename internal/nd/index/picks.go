package index

import (
	"errors"
	"math"
	"slices"

	"github.com/zarr/zarr/internal/nd"
)

// Picks is a selection that has been checked against an array. Each Pick that is
// not dropped gives one axis of the result.
type Picks []Pick

// A Pick is Count positions: a run along Axis, or points on Width axes from Axis on.
type Pick struct {
	Axis        int
	Start, Step int64 // Step may be negative
	Count       int64
	Dropped     bool

	Width int     // 0 for a run
	List  nd.List // of the points
}

// AppendPoint appends the coordinates of a point of the list.
func (p *Pick) AppendPoint(dst []int64, point int64) []int64 {
	for j := range p.Width {
		dst = append(dst, p.List.At(j, point))
	}
	return dst
}

// Box picks a box. A nil origin is the array's.
func Box(origin, shape []int64) Picks {
	picks := make(Picks, len(shape))
	for axis, length := range shape {
		picks[axis] = Pick{Axis: axis, Step: 1, Count: length}
		if origin != nil {
			picks[axis].Start = origin[axis]
		}
	}
	return picks
}

// Shape returns the shape of the result.
func (picks Picks) Shape() []int64 {
	shape := make([]int64, 0, len(picks))
	for _, p := range picks {
		if !p.Dropped {
			shape = append(shape, p.Count)
		}
	}
	return shape
}

// Len returns the number of elements. It reports false if that overflows.
func (picks Picks) Len() (int64, bool) { return nd.Product(math.MaxInt64, picks.Shape()...) }

// CheckCount fails if the bytes of the picked elements cannot be counted.
func (picks Picks) CheckCount() error {
	if !nd.Fits(picks.Shape(), math.MaxInt64/1024) {
		return errors.New("the selection has more than 2^53 elements: take it in parts")
	}
	return nil
}

// Part narrows the selection to a box of its result.
func (picks Picks) Part(b nd.Box) Picks {
	origin, shape := b.Origin, b.Shape
	picks = slices.Clone(picks)
	for i := range picks {
		p := &picks[i]
		if p.Dropped {
			continue
		}
		p.Start += origin[0] * p.Step
		p.Count = shape[0]
		if p.Width > 0 {
			p.List = p.List.Part(origin[0], shape[0])
		}
		origin, shape = origin[1:], shape[1:]
	}
	return picks
}

// End returns the position after the last that is picked on each axis.
func (picks Picks) End() []int64 {
	var end []int64
	for _, p := range picks {
		if p.Width == 0 {
			end = append(end, max(p.Start, p.Start+(p.Count-1)*p.Step)+1)
		}
		end = append(end, make([]int64, p.Width)...)
		for j := range p.Width {
			for point := range p.Count {
				end[p.Axis+j] = max(end[p.Axis+j], p.List.At(j, point)+1)
			}
		}
	}
	return end
}

// Selection places the elements in a buffer, in the C order of the result.
func (picks Picks) Selection() nd.Selection {
	sel := nd.Selection{Dims: make([]nd.Dim, len(picks))}
	stride := int64(1)
	for i, p := range slices.Backward(picks) {
		d := nd.Dim{Axis: p.Axis, Start: p.Start, Step: p.Step, Count: p.Count, Stride: stride}
		if p.Width > 0 {
			d.Points = p.List.On(p.Axis)
		} else if p.Step < 0 {
			// The array is walked forwards, and the buffer backwards.
			d.Start += (p.Count - 1) * p.Step
			d.Step, d.Stride = -p.Step, -stride
			sel.Base += (p.Count - 1) * stride
		}
		sel.Dims[i] = d
		stride *= p.Count
	}
	return sel
}
