package coordinate

import (
	"context"
	"fmt"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/nd/index"
)

// A Selection is the part of an array that positions and conditions pick together.
type Selection struct {
	Picks index.Picks
	Notes []string

	finder *Finder
	turns  map[string][]float64 // by dimension
}

// Select applies terms and conditions to the finder's array, which has to be readable.
func (f *Finder) Select(ctx context.Context, terms []index.Term, conditions []Condition) (*Selection, error) {
	l := f.node.Layout()
	s := &Selection{finder: f, turns: map[string][]float64{}}
	terms = slices.Clone(terms)
	for _, cond := range conditions {
		n, err := f.named(ctx, cond.Name)
		if err != nil {
			return nil, err
		}
		choice, err := Choose(ctx, n, cond)
		if err != nil {
			return nil, err
		}
		terms, s.Notes = append(terms, choice.Term), append(s.Notes, choice.Notes...)
		if cond.Name == choice.Term.Name {
			s.turns[cond.Name] = choice.Turns
		}
	}
	var err error
	s.Picks, err = index.Resolve(terms, l.Shape, l.DimensionNames)
	return s, err
}

// Choose reads a coordinate, and applies a condition to it.
func Choose(ctx context.Context, n *core.Node, cond Condition) (Choice, error) {
	if l := n.Layout(); convention.Rank(l) != 1 || len(l.DimensionNames) == 0 {
		return Choice{}, fmt.Errorf("%s has the dimensions %q, and only a coordinate with one can pick along it: select by position", cond.Name, l.DimensionNames)
	}
	c, err := Load(ctx, n)
	if err != nil {
		return Choice{}, err
	}
	return c.Choose(cond)
}

// named returns the coordinate of the array that has a name: that of a dimension, or one that the array lists.
func (f *Finder) named(ctx context.Context, name string) (*core.Node, error) {
	l := f.node.Layout()
	listed := slices.Contains(convention.Links(l.Node), role.Link{Name: name, Role: role.Coordinate})
	if axis, err := index.Axis(name, l.DimensionNames); err == nil {
		n, err := f.Dimension(ctx, name, l.Shape[axis])
		if n == nil && err == nil {
			err = Lacking(name)
		}
		return n, err
	} else if !listed {
		return nil, err
	}
	n, err := f.Array(ctx, name)
	if err != nil {
		return nil, err
	} else if n == nil {
		return nil, fmt.Errorf("the coordinate %q is not in the array's group", name)
	}
	if names := n.Layout().DimensionNames; len(names) > 0 && slices.Contains(l.DimensionNames, names[0]) {
		return withLength(ctx, n, l.Shape[slices.Index(l.DimensionNames, names[0])])
	}
	return n, nil
}

// Lacking returns the error for a condition on a dimension without a coordinate.
func Lacking(dimension string) error {
	return fmt.Errorf("the dimension %q has no coordinate: select by position", dimension)
}

// Along returns the picked values of the coordinate of pick number i, with longitudes as they were
// asked for. It returns nil if there is no coordinate, or the pick is of points on several axes.
func (s *Selection) Along(ctx context.Context, i int) (*Coordinate, error) {
	l, pick := s.finder.node.Layout(), s.Picks[i]
	if l.DimensionNames == nil || pick.Width > 1 {
		return nil, nil
	}
	name := l.DimensionNames[pick.Axis]
	n, err := s.finder.Dimension(ctx, name, l.Shape[pick.Axis])
	if n == nil {
		return nil, err
	}
	c, err := LoadPart(ctx, n, pick)
	if err != nil || s.turns[name] == nil {
		return c, err
	}
	to := Turned(c.Coding)
	turned := dtype.Values{Bytes: make([]byte, c.Len()*to.Stored.Size())}
	AddTurns(to, turned, c.Coding, c.Values, func(i int) float64 { return s.turns[name][i] })
	c.Coding, c.Values = to, turned
	return c, nil
}

// Turned returns a coding that holds longitudes from any meridian.
func Turned(from coding.Coding) coding.Coding {
	if !from.Packed && slices.Contains([]dtype.Type{dtype.Int16, dtype.Int32, dtype.Int64, dtype.Float32, dtype.Float64}, from.Numbers) {
		return from
	}
	to := coding.Plain(dtype.Float64)
	to.Units = from.Units
	return to
}

// AddTurns sets dst, whose coding is from [Turned], to the longitudes of src with some turns added to each.
func AddTurns(to coding.Coding, dst dtype.Values, from coding.Coding, src dtype.Values, turns func(i int) float64) {
	f := number.Of(to.Numbers)
	for i := range len(src.Bytes) / from.Stored.Size() {
		if from.IsMissing(src, i) {
			copy(dst.Bytes[i*f.Size:], to.MissingElement())
			continue
		}
		f.Store(dst.Bytes, i, number.FloatValue(from.Number(src, i).Float()+turns(i)*Turn), number.Rule{Clamp: true})
	}
}
