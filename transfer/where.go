package transfer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/jobs/coordinate"
	"github.com/zarr/zarr/internal/nd/index"
)

// selectWhere adds what Options.Where picks to the selection of each array. terms are those of Options.Select.
func (p *Plan) selectWhere(ctx context.Context, terms []index.Term, conditions []coordinate.Condition, selections [][]index.Term) error {
	if root := p.nodes[0]; root.from != nil {
		return p.selectOfArray(ctx, selections[0], conditions)
	}
	chosen := map[*node][]coordinate.Choice{} // one for each dimension
	for _, cond := range conditions {
		if err := p.choose(ctx, cond, terms, chosen); err != nil {
			return err
		}
	}
	for i, n := range p.arrays() {
		for _, choice := range chosen[n] {
			dimension := choice.Term.Name
			selections[i] = append(selections[i], choice.Term)
			if choice.Term.Kind != index.At && p.labels(n, dimension) {
				n.turns = choice.Turns
			}
		}
	}
	return nil
}

// selectOfArray is selectWhere for the copy of one array, whose coordinates are not copied. It sets the picks.
func (p *Plan) selectOfArray(ctx context.Context, terms []index.Term, conditions []coordinate.Condition) error {
	n := p.nodes[0]
	around := coordinate.Around(n.source)
	s, err := around.Select(ctx, terms, conditions)
	if err != nil {
		return err
	}
	if n.names = s.Dimensions; p.change.Chunks.Names != nil || p.change.Shards.Names != nil {
		n.names = around.Dimensions(ctx)
	}
	n.picks, n.turns, n.notes = s.Picks, s.OwnTurns(), append(n.notes, s.Notes...)
	return nil
}

// choose adds a condition to what is chosen of each array that it concerns, and fails if there is none.
func (p *Plan) choose(ctx context.Context, cond coordinate.Condition, terms []index.Term, chosen map[*node][]coordinate.Choice) error {
	root := p.nodes[0]
	outside, err := coordinate.Around(root.source).Array(ctx, cond.Name)
	if err != nil {
		return err
	}
	byCoordinate := map[*core.Node]coordinate.Choice{} // each group may have its own
	var dimensions []string
	for _, n := range p.arrays() {
		if dimensions = append(dimensions, n.names...); n.picks != nil {
			continue // it lies in an image
		}
		by := cmp.Or(p.nearest(n.name, cond.Name), outside)
		if applies, err := n.canGoBy(by, cond.Name); err != nil {
			return n.blame(err)
		} else if !applies {
			continue
		}
		choice, known := byCoordinate[by]
		if !known {
			if choice, err = coordinate.Choose(ctx, by, cond); err != nil {
				return err
			} else if choice.Term.Name != cond.Name {
				choice.Turns = nil // only a dimension's own coordinate has to stay in order
			}
			byCoordinate[by], root.notes = choice, append(root.notes, choice.Notes...)
		}
		if chosen[n], err = coordinate.AddChoice(chosen[n], choice, terms); err != nil {
			return err
		}
	}
	if len(byCoordinate) == 0 && !slices.Contains(dimensions, cond.Name) {
		return noDimension(cond.Name, dimensions)
	}
	return nil
}

// labels reports whether an array is the coordinate of a dimension, or holds its bounds.
func (p *Plan) labels(n *node, dimension string) bool {
	at, found := p.dataset.Coordinate(n.name, dimension)
	owner, _ := p.dataset.Bounded(n.name)
	return found && n.from.DimensionNames[0] == dimension && (at == n.name || at == owner)
}

// canGoBy reports whether the array has the dimension of a coordinate, which is nil if none has that name.
func (n *node) canGoBy(by *core.Node, name string) (bool, error) {
	names := n.from.DimensionNames
	if by == nil || len(by.Layout().DimensionNames) == 0 {
		if slices.Contains(names, name) {
			return false, coordinate.Lacking(name)
		}
		return false, nil
	}
	l := by.Layout()
	axis := slices.Index(names, l.DimensionNames[0])
	if axis >= 0 && n.from.Shape[axis] != l.Shape[0] {
		return false, fmt.Errorf("it has %d positions along %s, where the coordinate %s has %d", n.from.Shape[axis], names[axis], name, l.Shape[0])
	}
	return axis >= 0, nil
}
