package meaning

import (
	"context"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/jobs/coordinate"
	"github.com/zarr/zarr/internal/nd/index"
)

// A Selection is a part of each array of a hierarchy.
type Selection struct {
	Notes []string // on what the conditions have picked

	hierarchy *Hierarchy
	terms     map[string][]index.Term        // of the arrays in a group
	choices   map[string][]coordinate.Choice // of those too, one for each dimension
	picks     index.Picks                    // of a root that is an array
}

// Select applies terms and conditions. In a group, what goes by name applies to each array
// that has the dimension, and one has to have it.
func (h *Hierarchy) Select(ctx context.Context, terms []index.Term, conditions []coordinate.Condition) (*Selection, error) {
	s := &Selection{hierarchy: h, terms: map[string][]index.Term{}, choices: map[string][]coordinate.Choice{}}
	if h.around != nil {
		one, err := h.around.Select(ctx, terms, conditions)
		if err != nil {
			return nil, err
		}
		s.picks, s.Notes = one.Picks, one.Notes
	}
	if h.around != nil || h.arrays == nil {
		return s, nil
	}
	var dimensions []string
	for _, path := range h.arrays {
		names := h.nodes[path].Layout().DimensionNames
		dimensions = append(dimensions, names...)
		s.terms[path] = slices.DeleteFunc(slices.Clone(terms), func(t index.Term) bool { return t.Named && !slices.Contains(names, t.Name) })
	}
	dimensions = slices.Compact(slices.Sorted(slices.Values(dimensions)))
	for _, t := range terms {
		if _, err := index.Axis(t.Name, dimensions); t.Named && err != nil {
			return nil, err
		}
	}
	for _, cond := range conditions {
		applied, err := s.choose(ctx, cond)
		if err == nil && !applied {
			_, err = index.Axis(cond.Name, dimensions)
		}
		if err != nil {
			return nil, err
		}
	}
	s.Notes = slices.Compact(s.Notes)
	return s, nil
}

// Picks returns the part of one array.
func (s *Selection) Picks(path string) (index.Picks, error) {
	if s.hierarchy.around != nil {
		return s.picks, nil
	}
	l := s.hierarchy.nodes[path].Layout()
	terms := slices.Clone(s.terms[path])
	for _, choice := range s.choices[path] {
		terms = append(terms, choice.Term)
	}
	return index.Resolve(terms, l.Shape, l.DimensionNames)
}

// choose adds what a condition picks to the choices of the arrays that it concerns. It reads each coordinate once.
func (s *Selection) choose(ctx context.Context, cond coordinate.Condition) (applied bool, err error) {
	h := s.hierarchy
	coordinates, choices := map[string]*core.Node{}, map[*core.Node]coordinate.Choice{}
	for _, path := range h.arrays {
		l := h.nodes[path].Layout()
		group, _ := meta.Split(path)
		by, known := coordinates[group]
		if !known {
			if by, err = h.find(ctx, group, cond.Name); err != nil {
				return false, err
			}
			coordinates[group] = by
		}
		axis := -1
		if by != nil && len(by.Layout().DimensionNames) > 0 {
			axis = slices.Index(l.DimensionNames, by.Layout().DimensionNames[0])
		}
		switch {
		case axis < 0 && slices.Contains(l.DimensionNames, cond.Name):
			return false, coordinate.Lacking(cond.Name)
		case axis < 0:
			continue
		case l.Shape[axis] != by.Layout().Shape[0]:
			return false, fmt.Errorf("the coordinate %s has %d values for the %d of %s: an append may be unfinished", cond.Name, by.Layout().Shape[0], l.Shape[axis], path)
		}
		if _, known := choices[by]; !known {
			if choices[by], err = coordinate.Choose(ctx, by, cond); err != nil {
				return false, err
			}
			s.Notes = append(s.Notes, choices[by].Notes...)
		}
		if err := s.add(path, choices[by]); err != nil {
			return false, err
		}
	}
	return len(choices) > 0, nil
}

// add leaves of two choices along one dimension what meets both.
func (s *Selection) add(path string, choice coordinate.Choice) (err error) {
	if slices.ContainsFunc(s.terms[path], func(t index.Term) bool { return t.Named && t.Name == choice.Term.Name }) {
		return fmt.Errorf("positions and conditions have to be for different dimensions, and both are for %q", choice.Term.Name)
	}
	all := s.choices[path]
	if i := slices.IndexFunc(all, func(c coordinate.Choice) bool { return c.Term.Name == choice.Term.Name }); i >= 0 {
		all[i], err = all[i].Intersect(choice)
		return err
	}
	s.choices[path] = append(all, choice)
	return nil
}

// find returns the array of a name in a group or the nearest above, or nil.
func (h *Hierarchy) find(ctx context.Context, group, name string) (*core.Node, error) {
	for ; ; group, _ = meta.Split(group) {
		if n := h.nodes[meta.Join(group, name)]; n != nil && n.Entry().Array {
			return n, nil
		} else if group == "" {
			return coordinate.Around(h.nodes[""]).Array(ctx, name)
		}
	}
}
