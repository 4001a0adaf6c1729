package serve

import (
	"context"
	"errors"
	"slices"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/app/display"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/scan"
)

// A salvage is the view of a window that reads around damaged chunks. It is read once, as a whole.
type salvage struct {
	scan.View
	window window
	grid   nd.Grid

	first   error  // the first damage that was met
	damaged []byte // 1 for each value that it has cost, and otherwise 0; nil without damage
}

func (s *salvage) Read(ctx context.Context, t scan.Tile) error {
	err := s.View.Read(ctx, t)
	if !isDamage(err) {
		return err
	}
	s.first, s.damaged = err, make([]byte, t.Len())
	if err := s.readAround(ctx, t, t.Box); err != nil {
		return err
	} else if !slices.Contains(s.damaged, 0) {
		return s.first
	}
	return nil
}

func isDamage(err error) bool { return errors.As(err, new(*zarr.CorruptError)) }

// readAround reads a part of the tile that has damage in it, by halves down to single chunks.
func (s *salvage) readAround(ctx context.Context, t scan.Tile, part nd.Box) error {
	halves := s.halve(part)
	if halves == nil {
		nd.Copy(part.Within(t.Box).InBuffer(t.Values), nd.Repeat(s.Fill()), s.Type().Size())
		nd.Copy(part.Within(t.Box).InBuffer(dtype.Values{Bytes: s.damaged}), nd.Repeat(dtype.Values{Bytes: []byte{1}}), 1)
	}
	for _, half := range halves {
		values := element.Make(s.Type(), half.Len())
		err := s.View.Read(ctx, scan.Tile{Box: half, Values: values})
		if err == nil {
			nd.Copy(half.Within(t.Box).InBuffer(t.Values), half.Selection().InBuffer(values), s.Type().Size())
		} else if isDamage(err) {
			err = s.readAround(ctx, t, half)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// halve cuts a part of the window at the edge of a chunk. It returns nil for a part of one chunk.
func (s *salvage) halve(part nd.Box) []nd.Box {
	for axis, cells := range s.grid {
		step := s.window.Step[axis]
		start := s.window.Start[axis] + part.Origin[axis]*step
		first, last := cells.Find(start), cells.Find(start+(part.Shape[axis]-1)*step)
		if first == last {
			continue
		}
		edge, _ := cells.Cell(first + (last-first+1)/2)
		before := nd.Box{Origin: part.Origin, Shape: slices.Clone(part.Shape)}
		after := nd.Box{Origin: slices.Clone(part.Origin), Shape: slices.Clone(part.Shape)}
		before.Shape[axis] = nd.CeilDiv(edge-start, step)
		after.Origin[axis] += before.Shape[axis]
		after.Shape[axis] -= before.Shape[axis]
		return []nd.Box{before, after}
	}
	return nil
}

// reason says what is wrong with the first damaged chunk, or is "" if no value is lost.
func (s *salvage) reason() string {
	if !slices.Contains(s.damaged, 1) {
		return ""
	}
	return shorten(display.WithFlags(s.first.Error()), maxText)
}
