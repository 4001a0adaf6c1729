package join

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/scan"
)

// A span is how far a coordinate reaches in one source.
type span struct {
	coding    coding.Coding
	ends      dtype.Values // the first number and the last, as they are stored
	direction int          // 1 if they rise, -1 if they fall, and 0 for a single one
	labels    []string     // all, if it has texts
}

func (s span) isEmpty() bool { return s.ends.Bytes == nil && s.labels == nil }

func (s span) String() string {
	return fmt.Sprintf("from %s to %s", s.coding.AppendText(nil, s.ends, 0), s.coding.AppendText(nil, s.ends, 1))
}

// orders reports whether a member is a coordinate of the dimension whose values have an order.
func (d *Dataset) orders(m *Member, l *layout.Layout) bool {
	return d.isNamed(m.Name) && (m.Axis == NewAxis || convention.Labels(l, d.opts.Dimension)) && (coding.Plain(l.Type).HasNumbers() || element.IsText(l.Type))
}

// readSpan reads a coordinate of numbers, times or texts, which may be a scalar. It fails unless
// its numbers all rise or all fall. With characters set, the last axis spells each text.
func readSpan(ctx context.Context, job *scan.Job, v scan.View, c coding.Coding, characters bool) (span, error) {
	s := span{coding: c}
	if v.Tiling().Box().Empty() {
		return s, nil
	}
	var letters []byte
	err := job.Reader(v).Stream(ctx, 1<<20, func(values dtype.Values) error {
		switch {
		case c.HasNumbers():
			return s.addNumbers(values)
		case characters:
			letters = append(letters, values.Bytes...)
			return nil
		}
		for i := range element.Len(c.Stored, values) {
			text, err := element.Text(c.Stored, values, i)
			if err != nil {
				return err
			}
			s.labels = append(s.labels, text)
		}
		return nil
	})
	if shape := v.Tiling().Box().Shape; letters != nil && err == nil {
		for row := range slices.Chunk(letters, int(shape[len(shape)-1])) {
			s.labels = append(s.labels, element.JoinCharacters(row))
		}
	}
	return s, err
}

func (s *span) addNumbers(values dtype.Values) error {
	c := s.coding
	for range c.Missing(values) {
		return errors.New("it has a missing value, which has no place in the order")
	}
	var last number.Value
	if !s.isEmpty() {
		last = c.Number(s.ends, 1)
	}
	for i := range element.Len(c.Stored, values) {
		next, stored := c.Number(values, i), element.At(c.Stored, values, i)
		if s.isEmpty() {
			s.ends.Bytes = bytes.Repeat(stored, 2)
		} else if step := next.Compare(last); step == 0 {
			return fmt.Errorf("it has %s twice", c.AppendText(nil, values, i))
		} else if step == -s.direction {
			return fmt.Errorf("it is not in order: it runs %s, and then has %s", s, c.AppendText(nil, values, i))
		} else {
			s.direction = step
		}
		last = next
		copy(s.ends.Bytes[len(stored):], stored)
	}
	return nil
}
