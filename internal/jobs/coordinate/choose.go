package coordinate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/nd/index"
)

// A Choice is what a condition picks.
type Choice struct {
	Term index.Term // by the name of the dimension
	// Turns is nil unless longitudes are given from another meridian than in the coordinate.
	// It then has the whole turns to add to each one that is picked.
	Turns []float64
	Notes []string
}

// A match is what one item of a condition picks.
type match struct {
	positions []int64
	single    bool // it is one value, and not a range or a period that happens to have one
	turns     []float64
	note      string
}

// Choose applies a condition to a whole coordinate. It fails if any item of it picks nothing.
func (c *Coordinate) Choose(cond Condition) (Choice, error) {
	var choice Choice
	var all match
	for _, it := range cond.items {
		m, err := c.match(it)
		if err != nil {
			return choice, fmt.Errorf("%s=%s: %w", cond.Name, it.text, err)
		}
		if m.note != "" {
			choice.Notes = append(choice.Notes, fmt.Sprintf("%s=%s: %s", cond.Name, it.text, m.note))
		}
		all.positions, all.single = append(all.positions, m.positions...), m.single && !cond.list
		all.turns = append(append(all.turns, m.turns...), make([]float64, len(m.positions)-len(m.turns))...)
	}
	if slices.ContainsFunc(all.turns, func(turn float64) bool { return turn != 0 }) {
		choice.Turns = all.turns
	}
	choice.Term = all.term()
	choice.Term.Named, choice.Term.Name = true, c.Dimension
	return choice, nil
}

func (c *Coordinate) match(it item) (match, error) {
	switch {
	case c.Coding.Clock != nil:
		return c.matchDates(it)
	case !c.Coding.HasNumbers():
		return c.matchTexts(it)
	}
	m, err := c.matchNumbers(it)
	if err != nil && c.Coding.NoClock != nil {
		err = fmt.Errorf("%w; %w", err, c.Coding.NoClock)
	}
	return m, err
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

// where returns the positions of the values that are not missing and pass a test.
func (c *Coordinate) where(passes func(i int) bool) (positions []int64) {
	for i := range c.Len() {
		if !c.Coding.IsMissing(c.Values, i) && passes(i) {
			positions = append(positions, int64(i))
		}
	}
	return positions
}

var errNoValues = errors.New("the coordinate has no values")

// outside returns the error for a condition that picks none of some numbers or dates.
func (c *Coordinate) outside() error {
	known := c.where(func(int) bool { return true })
	if known == nil {
		return errNoValues
	}
	order := func(i, j int64) int {
		return cmp.Compare(c.Coding.Number(c.Values, int(i)).Float(), c.Coding.Number(c.Values, int(j)).Float())
	}
	return fmt.Errorf("there is no such value among the %d from %s to %s", len(known), c.Text(int(slices.MinFunc(known, order))), c.Text(int(slices.MaxFunc(known, order))))
}

// matchTexts takes a range as all that stands from one text to the other.
func (c *Coordinate) matchTexts(it item) (match, error) {
	find := func(text string) []int64 { return c.where(func(i int) bool { return c.Text(i) == text }) }
	if found := find(it.text); found != nil {
		return match{positions: found, single: len(found) == 1}, nil
	} else if c.Len() == 0 {
		return match{}, errNoValues
	}
	if from, to, ok := it.ends(); ok {
		first, last := find(cmp.Or(from, c.Text(0))), find(cmp.Or(to, c.Text(c.Len()-1)))
		if ends := slices.Concat(first, last); first != nil && last != nil {
			low, high := int(slices.Min(ends)), int(slices.Max(ends))
			return match{positions: c.where(func(i int) bool { return low <= i && i <= high })}, nil
		}
	}
	const shown = 8
	var texts []string
	for i := range min(c.Len(), shown) {
		texts = append(texts, fmt.Sprintf("%.40q", c.Text(i)))
	}
	if c.Len() > shown {
		texts = append(texts, fmt.Sprintf("and %d more", c.Len()-shown))
	}
	return match{}, fmt.Errorf("there is no such text among %s", strings.Join(texts, ", "))
}
