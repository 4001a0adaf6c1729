package coordinate

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd/index"
)

// A Selection is the part of an array that positions and conditions pick together.
type Selection struct {
	Picks index.Picks
	Notes []string
	// Dimensions are the array's names. If it has none and the selection goes by name, they are the axes of its image.
	Dimensions []string

	finder *Finder
	// These go by the names of coordinates.
	loaded map[string]*Coordinate
	turns  map[string][]float64
}

// Select applies terms and conditions to the finder's array, which has to be readable.
// Conditions along one dimension pick what meets them all.
func (f *Finder) Select(ctx context.Context, terms []index.Term, conditions []Condition) (*Selection, error) {
	l := f.node.Layout()
	s := &Selection{Dimensions: l.DimensionNames, finder: f, loaded: map[string]*Coordinate{}, turns: map[string][]float64{}}
	if s.Dimensions == nil && (conditions != nil || slices.ContainsFunc(terms, func(t index.Term) bool { return t.Named })) {
		if level, err := f.Level(ctx); err != nil {
			return nil, err
		} else if level != nil {
			s.Dimensions = level.Image.Names()
		}
	}
	var choices []Choice
	for _, cond := range conditions {
		choice, err := s.choose(ctx, cond)
		if err != nil {
			return nil, err
		}
		if choices, err = AddChoice(choices, choice, nil); err != nil {
			return nil, err
		}
	}
	all := slices.Clone(terms)
	for _, choice := range choices {
		all, s.Notes = append(all, choice.Term), append(s.Notes, choice.Notes...)
		s.turns[choice.Term.Name] = choice.Turns
	}
	var err error
	if s.Picks, err = index.Resolve(all, l.Shape, s.Dimensions); err != nil && choices != nil {
		if _, alone := index.Resolve(terms, l.Shape, s.Dimensions); alone == nil {
			err = fmt.Errorf("positions and conditions have to be for different dimensions: %w", err)
		}
	}
	return s, err
}

func (s *Selection) choose(ctx context.Context, cond Condition) (Choice, error) {
	n, err := s.named(ctx, cond.Name)
	if err == nil && n == nil && s.loaded[cond.Name] == nil {
		err = s.finder.withOthers(Lacking(cond.Name))
	}
	if err == nil && s.loaded[cond.Name] == nil {
		s.loaded[cond.Name], err = loadToChoose(ctx, n, cond)
	}
	if err != nil {
		return Choice{}, err
	}
	choice, err := s.loaded[cond.Name].Choose(cond)
	if cond.Name != choice.Term.Name {
		choice.Turns = nil // only a dimension's own coordinate has to stay in order
	}
	return choice, err
}

// named returns the coordinate of the array that has a name: one that the array lists, or that of
// a dimension, which is nil if it has none. In an image, it then loads that of the axis in its place.
func (s *Selection) named(ctx context.Context, name string) (*core.Node, error) {
	f, l := s.finder, s.finder.node.Layout()
	axis, err := index.Axis(name, s.Dimensions)
	if err == nil {
		n, err := f.Dimension(ctx, name, l.Shape[axis])
		if n != nil || err != nil || s.loaded[name] != nil {
			return n, err
		}
		level, err := f.Level(ctx)
		if level != nil && level.Image.Axes[axis].Name == name {
			s.loaded[name], err = level.coordinate(name)
		}
		return nil, err
	}
	for _, link := range convention.Links(l.Node) {
		if link.Role == role.Coordinate && path.Base(link.Name) == name && !slices.Contains(l.DimensionNames, name) {
			return f.auxiliary(ctx, link.Name)
		}
	}
	return nil, f.withOthers(err)
}

// withOthers adds to an error about a dimension the coordinates that the array lists, which may serve instead.
func (f *Finder) withOthers(err error) error {
	var listed []string
	for _, link := range convention.Links(f.node.Entry().Node) {
		if link.Role == role.Coordinate {
			listed = append(listed, path.Base(link.Name))
		}
	}
	if listed == nil {
		return err
	}
	return fmt.Errorf("%w; the array's other coordinates are %q", err, listed)
}

// auxiliary returns a coordinate that the array lists.
func (f *Finder) auxiliary(ctx context.Context, name string) (*core.Node, error) {
	l := f.node.Layout()
	n, err := f.Array(ctx, name)
	if n != nil && len(n.Layout().DimensionNames) > 0 && convention.Rank(n.Layout()) == 1 {
		dimension := n.Layout().DimensionNames[0]
		if axis := slices.Index(l.DimensionNames, dimension); axis >= 0 {
			n, err = f.withLength(ctx, name, l.Shape[axis])
		} else if !isOneText(n.Layout()) {
			return nil, fmt.Errorf("the coordinate %q runs along %q, which is no dimension of the array", name, dimension)
		}
	}
	if n == nil && err == nil {
		err = fmt.Errorf("the array lists the coordinate %q, but that is not in its group", name)
	}
	return n, err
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
	return s.part(ctx, name, n, pick)
}

// Coordinate is [Selection.Along] by name, which may also be that of a coordinate that the array lists,
// with one dimension or none. It fails if there is no such coordinate.
func (s *Selection) Coordinate(ctx context.Context, name string) (*Coordinate, error) {
	if s.Dimensions == nil {
		s.Dimensions = s.finder.Dimensions(ctx)
	}
	n, err := s.named(ctx, name)
	axis := slices.Index(s.Dimensions, name)
	switch {
	case err != nil:
		return nil, err
	case n != nil:
		l := n.Layout()
		if convention.Rank(l) != 1 || len(l.DimensionNames) == 0 || !slices.Contains(s.Dimensions, l.DimensionNames[0]) {
			return loadScalar(ctx, n)
		}
		axis = slices.Index(s.Dimensions, l.DimensionNames[0])
	case s.loaded[name] == nil:
		return nil, fmt.Errorf("the dimension %q has no coordinate", name)
	}
	pick := s.Picks[slices.IndexFunc(s.Picks, func(p index.Pick) bool { return axis < p.Axis+max(p.Width, 1) })]
	if pick.Width > 1 {
		along := index.Term{Kind: index.Points, Coords: [][]int64{Positions(pick, axis)}}
		picks, err := index.Resolve([]index.Term{along}, s.finder.node.Layout().Shape[axis:axis+1], nil)
		if err != nil {
			return nil, err
		}
		pick = picks[0]
	}
	return s.part(ctx, name, n, pick)
}

// part returns what a pick on one axis takes of a coordinate.
func (s *Selection) part(ctx context.Context, name string, n *core.Node, pick index.Pick) (*Coordinate, error) {
	whole := s.loaded[name]
	if whole == nil {
		return LoadPart(ctx, n, pick)
	}
	c := whole.at(Positions(pick, pick.Axis))
	if turns := s.turns[name]; turns != nil {
		to := Turned(c.Coding)
		turned := element.Make(to.Stored, c.Len())
		AddTurns(to, turned, c.Coding, c.Values, func(i int) float64 { return turns[i] })
		c.Coding, c.Values = to, turned
	}
	return c, nil
}

// Positions returns those of a pick on one of its axes.
func Positions(pick index.Pick, axis int) []int64 {
	all := make([]int64, pick.Count)
	var point []int64
	for i := range pick.Count {
		if all[i] = pick.Start + i*pick.Step; pick.Width > 0 {
			point = pick.AppendPoint(point[:0], i)
			all[i] = point[axis-pick.Axis]
		}
	}
	return all
}
