package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/jobs/coordinate"
	"github.com/zarr/zarr/internal/nd/index"
)

// selectParts applies the selection to each array, and fails for any part of the options
// that concerns none.
func (p *Plan) selectParts(ctx context.Context) error {
	terms, err := index.Parse(p.opts.Select)
	if err != nil {
		return fmt.Errorf("selection: %w", err)
	}
	if !p.nodes[0].source.Entry().Array && slices.ContainsFunc(terms, func(t index.Term) bool { return !t.Named }) {
		return errors.New("a selection of a group has to go by name, as in time=0:24")
	}
	var groups []*meta.Node
	var arrays []*layout.Layout
	for _, n := range p.nodes {
		e := n.source.Entry()
		if err := cmp.Or(n.source.Check(), e.CheckAttributes()); err != nil {
			return err
		}
		if !e.Array {
			groups = append(groups, e.Node)
			continue
		}
		if n.from, err = n.source.Readable(); err != nil {
			return err
		}
		arrays = append(arrays, n.from.Layout)
	}
	selections, err := convention.Select(groups, arrays, terms)
	if err != nil {
		return fmt.Errorf("selection: %w", err)
	}
	if err := p.selectWhere(ctx, selections); err != nil {
		return err
	}
	var before, after []string // the names of all dimensions
	var ranks []int
	for i, n := range p.arrays() {
		if err := n.pick(selections[i]); err != nil {
			return n.blame(err)
		}
		before = append(before, n.from.DimensionNames...)
		after = append(after, blueprint.Kept(n.from.DimensionNames, n.picks)...)
		ranks = append(ranks, len(n.picks.Shape()))
	}
	for _, t := range terms {
		if t.Named && !slices.Contains(before, t.Name) {
			return fmt.Errorf("selection: %w", noDimension(t.Name, before))
		}
	}
	return cmp.Or(checkShape("chunks", p.change.Chunks, after, ranks), checkShape("shards", p.change.Shards, after, ranks))
}

// pick refuses terms that leave nothing of an axis that has something.
func (n *node) pick(terms []index.Term) (err error) {
	if n.picks == nil {
		if n.picks, err = index.Resolve(terms, n.from.Shape, n.from.DimensionNames); err != nil {
			return err
		}
	}
	for _, pick := range n.picks {
		length := n.from.Shape[pick.Axis]
		if pick.Count > 0 || length == 0 {
			continue
		}
		axis := fmt.Sprintf("axis %d", pick.Axis)
		if names := n.from.DimensionNames; names != nil {
			axis = cmp.Or(names[pick.Axis], axis)
		}
		return fmt.Errorf("the selection leaves none of the %d positions of %s; to go by coordinates, give Options.Where", length, axis)
	}
	return nil
}

// selectWhere adds what each condition picks to the selections of the arrays that it concerns.
func (p *Plan) selectWhere(ctx context.Context, selections [][]index.Term) error {
	conditions, err := coordinate.Parse(p.opts.Where)
	if err != nil {
		return fmt.Errorf("the conditions: %w", err)
	}
	root := p.nodes[0]
	if root.from != nil {
		return root.selectOfArray(ctx, selections[0], conditions)
	}
	for _, cond := range conditions {
		outside, err := coordinate.Around(root.source).Array(ctx, cond.Name)
		if err != nil {
			return err
		}
		choices, dimensions := map[*core.Node]coordinate.Choice{}, []string{}
		for i, n := range p.arrays() {
			dimensions = append(dimensions, n.from.DimensionNames...)
			by := cmp.Or(p.nearest(n.name, cond.Name), outside)
			if applies, err := n.canGoBy(by, cond.Name); err != nil {
				return n.blame(err)
			} else if !applies {
				continue
			}
			choice, known := choices[by]
			if !known {
				if choice, err = coordinate.Choose(ctx, by, cond); err != nil {
					return err
				}
				choices[by] = choice
				root.notes = append(root.notes, choice.Notes...)
			}
			selections[i] = append(selections[i], choice.Term)
			if owner, bounds := p.dataset.Bounded(n.name); n.source == by || bounds && p.sources[owner] == by {
				n.turns = choice.Turns
			}
		}
		if len(choices) == 0 {
			return noDimension(cond.Name, dimensions)
		}
	}
	return nil
}

// selectOfArray is selectWhere for the copy of one array, whose coordinates are not copied. It sets the picks.
func (n *node) selectOfArray(ctx context.Context, terms []index.Term, conditions []coordinate.Condition) error {
	s, err := coordinate.Around(n.source).Select(ctx, terms, conditions)
	if err != nil {
		return err
	}
	n.picks, n.notes = s.Picks, append(n.notes, s.Notes...)
	return nil
}

// nearest returns the source's array of a name in the group of the node at path, or in the nearest above.
func (p *Plan) nearest(path, name string) *core.Node {
	for path != "" {
		path, _ = meta.Split(path)
		if n := p.sources[meta.Join(path, name)]; n != nil && n.Entry().Array {
			return n
		}
	}
	return nil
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

func checkShape(what string, s blueprint.Shape, names []string, ranks []int) error {
	if s.Names == nil && s.Lengths != nil && !slices.Contains(ranks, len(s.Lengths)) {
		return fmt.Errorf("%s: %v is for %d axes, and no array of the copy has that many", what, s.Lengths, len(s.Lengths))
	}
	for _, name := range s.Names {
		if name == "" || !slices.Contains(names, name) {
			return fmt.Errorf("%s: %w", what, noDimension(name, names))
		}
	}
	return nil
}

func noDimension(name string, names []string) error {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) == 0 {
		return fmt.Errorf("there is no dimension %q: the dimensions have no names", name)
	}
	return fmt.Errorf("there is no dimension %q among %q", name, names)
}
