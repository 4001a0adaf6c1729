package dataset

import (
	"context"

	"github.com/zarr/zarr/dtype"
)

// A Coordinate has a value for each selected position of a dimension, or one if that was dropped.
type Coordinate struct {
	Dimension string // "" for a scalar coordinate
	Units     string

	Texts   []string  // as people read them, with "" where one is missing
	Numbers []float64 // as [Selection.Values] gives them; nil for a coordinate of texts
	Dates   []Date    // nil unless they are times in a calendar that has dates
}

// Coordinate returns the selected part of a dimension's coordinate, or of one that the array lists
// and that has at most one dimension. Longitudes count from where their range did. For a coordinate
// with more dimensions, [Select] from its own array.
func (s *Selection) Coordinate(ctx context.Context, name string) (*Coordinate, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	part, err := s.picked.Coordinate(ctx, name)
	if err != nil {
		return nil, err
	}
	c := &Coordinate{Dimension: part.Dimension, Units: part.Coding.Units, Texts: make([]string, part.Len())}
	for i := range c.Texts {
		c.Texts[i] = part.Text(i)
	}
	if part.Coding.HasNumbers() {
		c.Numbers, err = numbersOf(part.Coding, part.Values)
	}
	if err == nil && (part.Coding.Clock != nil || part.Coding.Stored.Kind() == dtype.KindDatetime) {
		c.Dates, err = datesOf(part.Coding, part.Values)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}
