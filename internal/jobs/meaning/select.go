package meaning

import (
	"context"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/convention/multiscale"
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
	finest    map[string]*multiscale.Image   // by the path of that level
	omitted   map[string]bool
}

// Select applies terms and conditions. In a group, what goes by name applies to each array
// that has the dimension, and one has to have it. Of an image, only the finest level is taken.
func (h *Hierarchy) Select(ctx context.Context, terms []index.Term, conditions []coordinate.Condition) (*Selection, error) {
	s := &Selection{hierarchy: h, terms: map[string][]index.Term{}, choices: map[string][]coordinate.Choice{}}
	if h.around != nil {
		one, err := h.around.Select(ctx, terms, conditions)
		if err != nil {
			return nil, err
		}
		s.picks, s.Notes = one.Picks, one.Notes
	}
	if h.around != nil || h.arrays == nil || len(terms)+len(conditions) == 0 {
		return s, nil
	}
	s.findImages()
	var dimensions []string
	for _, path := range h.arrays {
		if s.omitted[path] {
			continue
		}
		names := s.dimensions(path)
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

// findImages notes the finest level of each image, and omits all else in it, where the same
// positions would be another region.
func (s *Selection) findImages() {
	album := s.hierarchy.album
	s.finest, s.omitted = map[string]*multiscale.Image{}, map[string]bool{}
	for _, path := range s.hierarchy.arrays {
		group, inImage := album.Holder(path)
		if !inImage {
			continue
		}
		if m := album.Image(group); path == meta.Join(group, m.Levels[0].Path) && m.Levels[0].Shape != nil {
			s.finest[path] = m
		} else {
			s.omitted[path] = true
		}
	}
	if len(s.omitted) > 0 {
		s.Notes = append(s.Notes, "the selection is of an image's finest level; for another level or a label image, give its own path")
	}
}

// Omits reports whether an array has no part in the selection.
func (s *Selection) Omits(path string) bool { return s.omitted[path] }

func (s *Selection) dimensions(path string) []string {
	if m := s.finest[path]; m != nil {
		return m.Names()
	}
	return s.hierarchy.nodes[path].Layout().DimensionNames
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
	return index.Resolve(terms, l.Shape, s.dimensions(path))
}

// choose adds what a condition picks to the choices of the arrays that it concerns. It reads each coordinate once.
func (s *Selection) choose(ctx context.Context, cond coordinate.Condition) (applied bool, err error) {
	h := s.hierarchy
	coordinates, choices := map[string]*core.Node{}, map[*core.Node]coordinate.Choice{}
	for _, path := range h.arrays {
		if m := s.finest[path]; m != nil && slices.Contains(m.Names(), cond.Name) {
			choice, err := coordinate.ChooseInImage(m, cond)
			if err == nil {
				err = s.add(path, choice)
			}
			if err != nil {
				return false, err
			}
			applied, s.Notes = true, append(s.Notes, choice.Notes...)
		}
		if s.finest[path] != nil || s.omitted[path] {
			continue
		}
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
	return applied || len(choices) > 0, nil
}

func (s *Selection) add(path string, choice coordinate.Choice) (err error) {
	s.choices[path], err = coordinate.AddChoice(s.choices[path], choice, s.terms[path])
	return err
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
