package coordinate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/nd/index"
)

// A Choice is what a condition picks.
type Choice struct {
	Term index.Term // by the name of the dimension
	// Turns is nil unless longitudes are given from another meridian than in the coordinate.
	// It then has the whole turns to add to each one that is picked.
	Turns []float64
	Notes []string

	text  string // of the conditions
	match match
}

// A match is what one item of a condition picks.
type match struct {
	positions []int64
	single    bool      // it is one value, and not a range or a period that happens to have one
	turns     []float64 // nil, or as many as positions
	note      string
}

// A matcher has a coordinate in the form in which it finds the items of a list, each without a pass over all.
type matcher interface {
	match(it item) (match, error)
}

var errNoValues = errors.New("the coordinate has no values")

// Choose reads a coordinate, and applies a condition to it.
func Choose(ctx context.Context, n *core.Node, cond Condition) (Choice, error) {
	c, err := loadToChoose(ctx, n, cond)
	if err != nil {
		return Choice{}, err
	}
	return c.Choose(cond)
}

func loadToChoose(ctx context.Context, n *core.Node, cond Condition) (*Coordinate, error) {
	switch l := n.Layout(); {
	case n.Check() != nil:
	case len(l.Shape) == 0:
		return nil, fmt.Errorf("%s is a single value, with no dimension to pick along", cond.Name)
	case convention.Rank(l) != 1 || len(l.DimensionNames) == 0:
		return nil, fmt.Errorf("%s has the dimensions %q, and only a coordinate with one can pick along it: select by position", cond.Name, l.DimensionNames)
	}
	return Load(ctx, n)
}

// Choose applies a condition to a whole coordinate. It fails if any item of it picks nothing.
func (c *Coordinate) Choose(cond Condition) (Choice, error) {
	finder, err := c.matcher(cond)
	if err != nil {
		return Choice{}, fmt.Errorf("%s: %w", cond, err)
	}
	var all match
	var notes []string
	for _, it := range cond.items {
		m, err := finder.match(it)
		if err != nil && c.Coding.NoClock != nil {
			err = fmt.Errorf("%w; %w", err, c.Coding.NoClock)
		}
		if err != nil {
			return Choice{}, fmt.Errorf("%s=%s: %w", cond.Name, it.text, err)
		}
		if m.note != "" {
			notes = append(notes, fmt.Sprintf("%s=%s: %s", cond.Name, it.text, m.note))
		}
		all.positions, all.single = append(all.positions, m.positions...), m.single && !cond.list
		if m.turns != nil || all.turns != nil {
			all.turns = append(all.turns, make([]float64, len(all.positions)-len(all.turns)-len(m.turns))...)
			all.turns = append(all.turns, m.turns...)
		}
	}
	return all.choice(c.Dimension, cond.String(), notes), nil
}

func (c *Coordinate) matcher(cond Condition) (matcher, error) {
	c, err := c.WithClock()
	if err != nil {
		return nil, err
	}
	if !c.Coding.HasNumbers() || c.Coding.Stored == dtype.Bool {
		return newTexts(c, cond)
	}
	l, err := newLine(c)
	switch {
	case err != nil:
		return nil, err
	case c.Coding.Clock != nil:
		return dates{l, cond.list}, nil
	case c.Direction == role.Longitude:
		return newCircle(l), nil
	}
	return l, nil
}

// Intersect returns what two choices along one dimension both pick, in the order and with the turns
// of the first. It fails if that is nothing.
func (c Choice) Intersect(d Choice) (Choice, error) {
	others, text := slices.Sorted(slices.Values(d.match.positions)), c.text+","+d.text
	var both match
	for i, at := range c.match.positions {
		if _, found := slices.BinarySearch(others, at); found {
			both.positions = append(both.positions, at)
			if c.Turns != nil {
				both.turns = append(both.turns, c.Turns[i])
			}
		}
	}
	if both.positions == nil {
		return Choice{}, fmt.Errorf("%s: no position along %s meets all of these", text, c.Term.Name)
	}
	both.single = len(both.positions) == 1 && (c.match.single || d.match.single)
	return both.choice(c.Term.Name, text, slices.Concat(c.Notes, d.Notes)), nil
}

func (m match) choice(dimension, text string, notes []string) Choice {
	choice := Choice{Term: m.term(), Notes: notes, text: text, match: m}
	choice.Term.Named, choice.Term.Name = true, dimension
	if slices.ContainsFunc(m.turns, func(turn float64) bool { return turn != 0 }) {
		choice.Turns = m.turns
	}
	return choice
}

// term gives neighbours as a slice, whose chunks a copy can take as they are.
func (m match) term() index.Term {
	first := m.positions[0]
	if m.single {
		return index.Term{Kind: index.At, Start: first}
	}
	for i, at := range m.positions {
		if at != first+int64(i) {
			return index.Term{Kind: index.Points, Coords: [][]int64{m.positions}}
		}
	}
	return index.Term{Kind: index.Slice, Start: first, Stop: first + int64(len(m.positions)), Step: 1}
}

// AddChoice returns choices, of which there is one for each dimension, with one more. Two along one
// dimension leave what meets both. terms are the positions that are selected beside them.
func AddChoice(choices []Choice, choice Choice, terms []index.Term) (_ []Choice, err error) {
	name := choice.Term.Name
	if slices.ContainsFunc(terms, func(t index.Term) bool { return t.Named && t.Name == name }) {
		return nil, fmt.Errorf("positions and conditions have to be for different dimensions: %s is selected twice", name)
	}
	i := slices.IndexFunc(choices, func(c Choice) bool { return c.Term.Name == name })
	if i < 0 {
		return append(choices, choice), nil
	}
	choices[i], err = choices[i].Intersect(choice)
	return choices, err
}
