package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/convention"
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
			groups, n.attributes = append(groups, e.Node), e.Attributes()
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
	conditions, err := coordinate.Parse(p.opts.Where)
	if err != nil {
		return fmt.Errorf("the conditions: %w", err)
	}
	p.findPictures()
	if err := p.cropImages(terms, conditions); err != nil {
		return err
	}
	if err := p.selectWhere(ctx, terms, conditions, selections); err != nil {
		return err
	}
	for i, n := range p.arrays() {
		if err := n.pick(selections[i]); err != nil {
			return n.blame(err)
		}
	}
	if err := p.findLabelled(ctx); err != nil {
		return err
	}
	if err := p.findPyramids(ctx); err != nil { // which may give an array the axes of an image
		return err
	}
	return p.checkNames(terms)
}

// checkNames fails for a term or a shape that concerns no array.
func (p *Plan) checkNames(terms []index.Term) error {
	var before, after []string // the names of all dimensions
	var ranks []int
	for _, n := range p.arrays() {
		before = append(before, n.names...)
		after = append(after, blueprint.Kept(n.names, n.picks)...)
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
		if n.picks, err = index.Resolve(terms, n.from.Shape, n.names); err != nil {
			return err
		}
	}
	for _, pick := range n.picks {
		length := n.from.Shape[pick.Axis]
		if pick.Count > 0 || length == 0 {
			continue
		}
		axis := fmt.Sprintf("axis %d", pick.Axis)
		if names := n.names; names != nil {
			axis = cmp.Or(names[pick.Axis], axis)
		}
		return fmt.Errorf("the selection leaves none of the %d positions of %s; to go by coordinates, give Options.Where", length, axis)
	}
	return nil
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
