package dataset

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/jobs/coordinate"
	"github.com/zarr/zarr/internal/nd/index"
)

// A Selection is part of an array. Its methods read values, and are safe for concurrent use.
type Selection struct {
	Array *zarr.Array
	// Shape and Dimensions are those of the values, without the axes that were dropped. A name may be "".
	Shape      []int64
	Dimensions []string
	Units      string // of the values, or ""
	// Notes say where a condition was not taken at its word, as in "lat=52.5: the nearest is 52".
	Notes []string

	array  *core.Array
	coding coding.Coding
	memory int64      // that the array was opened with, or 0
	mu     sync.Mutex // guards the search for coordinates
	picked *coordinate.Selection
}

// Select picks from an array by the conditions in where, which may be empty, and by positions on
// other dimensions, as in zarr.Dim("member", zarr.At(0)). It reads only the coordinates that where names.
func Select(ctx context.Context, a *zarr.Array, where string, positions ...zarr.Index) (*Selection, error) {
	conditions, err := coordinate.Parse(where)
	if err != nil {
		return nil, fmt.Errorf("the conditions: %w", err)
	}
	terms := make([]index.Term, len(positions))
	for i, position := range positions {
		if position == nil {
			return nil, errors.New("the selection has a nil Index")
		}
		// Package zarr keeps the type behind an Index to itself. It is defined as a Term.
		terms[i] = reflect.ValueOf(position).Convert(reflect.TypeFor[index.Term]()).Interface().(index.Term)
	}
	s, finder := &Selection{Array: a, memory: core.Of(a).Env().Options.Memory}, coordinate.Around(core.Of(a))
	if s.array, err = core.Of(a).Readable(); err != nil {
		return nil, err
	}
	if s.coding, err = finder.Coding(ctx); err != nil {
		return nil, err
	}
	if s.picked, err = finder.Select(ctx, terms, conditions); err != nil {
		return nil, err
	}
	s.Shape, s.Units, s.Notes = s.picked.Picks.Shape(), s.coding.Units, s.picked.Notes
	for _, pick := range s.picked.Picks {
		switch {
		case pick.Dropped:
		case s.picked.Dimensions == nil || pick.Width > 1:
			s.Dimensions = append(s.Dimensions, "")
		default:
			s.Dimensions = append(s.Dimensions, s.picked.Dimensions[pick.Axis])
		}
	}
	return s, nil
}

// SelectVariable is [Select] for the array of a name in a group.
func SelectVariable(ctx context.Context, g *zarr.Group, name, where string, positions ...zarr.Index) (*Selection, error) {
	a, err := g.OpenArray(ctx, name)
	if err != nil {
		return nil, err
	}
	return Select(ctx, a, where, positions...)
}

// Positions returns the selection as [zarr.Read], [zarr.Write] and [zarr.Blocks] take it.
// Those deal in stored values, which may be packed.
func (s *Selection) Positions() []zarr.Index {
	positions := make([]zarr.Index, len(s.picked.Picks))
	for i, pick := range s.picked.Picks {
		switch {
		case pick.Dropped:
			positions[i] = zarr.At(pick.Start)
		case pick.Width > 0:
			axes := make([][]int64, pick.Width)
			for j := range axes {
				axes[j] = coordinate.Positions(pick, pick.Axis+j)
			}
			positions[i] = zarr.Points(axes...)
		case pick.Count == 0:
			positions[i] = zarr.Span(0, 0)
		case pick.Step > 0:
			positions[i] = zarr.Slice(pick.Start, pick.Start+(pick.Count-1)*pick.Step+1, pick.Step)
		default:
			stop := pick.Start + (pick.Count-1)*pick.Step - 1
			if stop < 0 {
				stop = zarr.None // -1 would count from the end
			}
			positions[i] = zarr.Slice(pick.Start, stop, pick.Step)
		}
	}
	return positions
}
