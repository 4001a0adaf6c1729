// Package index turns a selection as users write it into the elements that it picks.
package index

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/nd"
)

// A Kind is a way to select.
type Kind int

// The kinds of Term.
const (
	Slice  Kind = iota // NumPy's start:stop:step, clipped to the axis
	Span               // the same, but it has to lie within the axis
	At                 // one position, which drops the axis
	Points             // a list of positions for each of one or more axes
	Mask               // the true elements of an array over one or more axes
	Rest               // every axis that no other term takes
)

// None is an omitted start or stop.
const None = math.MinInt64

// A Term selects along one axis, or along several that follow each other.
type Term struct {
	Kind              Kind
	Named             bool   // the first axis is not taken by position,
	Name              string // but has this name
	Start, Stop, Step int64
	Coords            [][]int64
	Mask              []bool
	MaskShape         []int64
}

// All selects a whole axis.
func All() Term { return Term{Start: None, Stop: None, Step: 1} }

func (t *Term) width() int {
	switch t.Kind {
	case Points:
		return len(t.Coords)
	case Mask:
		return len(t.MaskShape)
	case Rest:
		return 0
	}
	return 1
}

// Resolve applies terms to an array. Axes that they leave out are taken whole.
func Resolve(terms []Term, shape []int64, names []string) (Picks, error) {
	byAxis, err := assign(terms, len(shape), names)
	if err != nil {
		return nil, err
	}
	picks := make(Picks, 0, len(shape))
	for axis := 0; axis < len(shape); {
		t := byAxis[axis]
		if t == nil {
			whole := All()
			t = &whole
		}
		p, err := t.pick(shape[axis : axis+t.width()])
		if err != nil && names != nil && names[axis] != "" {
			return nil, fmt.Errorf("selection on axis %d (%s): %w", axis, names[axis], err)
		} else if err != nil {
			return nil, fmt.Errorf("selection on axis %d: %w", axis, err)
		}
		p.Axis = axis
		picks = append(picks, p)
		axis += t.width()
	}
	return picks, nil
}

// assign returns the term of each axis.
func assign(terms []Term, rank int, names []string) ([]*Term, error) {
	positional, rests := 0, 0
	for i := range terms {
		switch t := &terms[i]; {
		case t.Kind == Rest:
			rests++
		case t.width() == 0:
			return nil, errors.New("points need a list of positions for at least one axis")
		case !t.Named:
			positional += t.width()
		}
	}
	if rests > 1 {
		return nil, errors.New(`a selection can have only one "..."`)
	}
	if positional > rank {
		return nil, fmt.Errorf("the selection has %d axes, but the array has %d", positional, rank)
	}
	byAxis := make([]*Term, rank)
	next := 0
	for i := range terms {
		t := &terms[i]
		axis := next
		switch {
		case t.Kind == Rest:
			next += rank - positional
		case !t.Named:
			next += t.width()
		default:
			var err error
			if axis, err = Axis(t.Name, names); err != nil {
				return nil, err
			}
		}
		for j := axis; j < axis+t.width(); j++ {
			if j >= rank {
				return nil, fmt.Errorf("the selection from %q on runs past the last axis", t.Name)
			} else if byAxis[j] != nil {
				return nil, fmt.Errorf("axis %d is selected twice", j)
			}
			byAxis[j] = t
		}
	}
	return byAxis, nil
}

// Axis returns the one axis that has the given name.
func Axis(name string, names []string) (int, error) {
	switch axis := slices.Index(names, name); {
	case names == nil:
		return 0, fmt.Errorf("there is no dimension %q: the array's dimensions have no names", name)
	case axis < 0 || name == "":
		return 0, fmt.Errorf("there is no dimension %q among %q", name, names)
	case slices.Contains(names[axis+1:], name):
		return 0, fmt.Errorf("two dimensions are named %q, so select by position", name)
	default:
		return axis, nil
	}
}

func (t *Term) pick(lengths []int64) (Pick, error) {
	switch t.Kind {
	case At:
		at, err := position(t.Start, lengths[0])
		return Pick{Start: at, Step: 1, Count: 1, Dropped: true}, err
	case Points:
		return t.points(lengths)
	case Mask:
		return t.mask(lengths)
	}
	return t.run(lengths[0])
}

func position(i, length int64) (int64, error) {
	if i < -length || i >= length {
		return 0, fmt.Errorf("index %d is out of range for length %d", i, length)
	}
	if i < 0 {
		i += length
	}
	return i, nil
}

func (t *Term) run(length int64) (Pick, error) {
	if t.Step == 0 || t.Step == math.MinInt64 {
		return Pick{}, fmt.Errorf("the step cannot be %d", t.Step)
	}
	low, high := int64(0), length
	if t.Step < 0 {
		low, high = -1, length-1
	}
	clipped := false
	bound := func(i, omitted int64) int64 {
		if i == None {
			return omitted
		} else if i < 0 {
			i += length
		}
		clipped = clipped || i < low || i > high
		return min(max(i, low), high)
	}
	start := bound(t.Start, low)
	var distance int64
	if t.Step > 0 {
		distance = bound(t.Stop, high) - start
	} else {
		start = bound(t.Start, high)
		distance = start - bound(t.Stop, low)
	}
	if t.Kind == Span && (clipped || distance < 0) {
		return Pick{}, fmt.Errorf("the span from %d to %d is out of range for length %d", t.Start, t.Stop, length)
	}
	switch step := max(t.Step, -t.Step); {
	case distance <= 0:
		return Pick{Step: 1}, nil
	case distance <= step:
		return Pick{Start: start, Step: 1, Count: 1}, nil
	default:
		return Pick{Start: start, Step: t.Step, Count: (distance-1)/step + 1}, nil
	}
}

func (t *Term) points(lengths []int64) (Pick, error) {
	count := len(t.Coords[0])
	p := Pick{Width: len(lengths), Count: int64(count)}
	for _, list := range t.Coords {
		if len(list) != count {
			return p, fmt.Errorf("points need lists of one length, not of %d and %d", count, len(list))
		}
	}
	p.List = nd.NewList(count, lengths)
	// In blocks, so that a point is still in the processor's cache when its next axis comes.
	var block [256]int64
	for from := 0; from < count; from += len(block) {
		for axis, list := range t.Coords {
			coords, length := block[:copy(block[:], list[from:])], lengths[axis]
			for i, at := range coords {
				if at >= 0 && at < length {
					continue
				}
				var err error
				if coords[i], err = position(at, length); err != nil {
					return p, err
				}
			}
			p.List.Set(axis, from, coords...)
		}
	}
	return p, nil
}

func (t *Term) mask(lengths []int64) (Pick, error) {
	p := Pick{Width: len(lengths)}
	if size, ok := nd.Product(math.MaxInt64, lengths...); !ok || !slices.Equal(t.MaskShape, lengths) || size != int64(len(t.Mask)) {
		return p, fmt.Errorf("a mask of %d elements and shape %v does not fit axes of shape %v", len(t.Mask), t.MaskShape, lengths)
	}
	mask, selected := buffer.Bytes(t.Mask), []byte{1}
	count := bytes.Count(mask, selected)
	p.Count, p.List = int64(count), nd.NewList(count, lengths)
	at, last := make([]int64, p.Width), p.Width-1
	for point := range count {
		skipped := bytes.IndexByte(mask, selected[0])
		mask = mask[skipped+1:]
		at[last] += int64(skipped)
		for axis := last; at[axis] >= lengths[axis]; axis-- {
			at[axis-1] += at[axis] / lengths[axis]
			at[axis] %= lengths[axis]
		}
		for axis, coord := range at {
			p.List.Set(axis, point, coord)
		}
		at[last]++
	}
	return p, nil
}
