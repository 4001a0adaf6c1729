package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/scan"
)

// Values returns the selected values in C order: unpacked, and with NaN where one is missing. An
// integer of more than 53 bits becomes the nearest float64. Times are counts, for which see [Selection.Dates].
func (s *Selection) Values(ctx context.Context) ([]float64, error) {
	if err := s.checkNumbers(); err != nil {
		return nil, err
	}
	stored, err := s.Array.ReadValues(ctx, s.Positions()...)
	if err != nil {
		return nil, err
	}
	return numbersOf(s.coding, stored)
}

var errStopped = errors.New("the caller wants no more blocks")

// Blocks is [Selection.Values] in bounded memory. It yields every value once, in blocks of up to
// 32 MiB, or of half of what [zarr.WithMemory] allows, or else of one chunk. An error ends the sequence.
func (s *Selection) Blocks(ctx context.Context) iter.Seq2[zarr.Block[float64], error] {
	return func(yield func(zarr.Block[float64], error) bool) {
		err := s.checkNumbers()
		if err == nil {
			count := max(cmp.Or(max(s.memory, 0), 64<<20)/8, 2) // of two blocks, since one is read ahead
			reader := scan.NewJob(count*int64(s.array.Type.Size()), nil).Reader(scan.Select(s.array, s.picked.Picks))
			err = reader.Blocks(ctx, func(t scan.Tile) error {
				values, err := numbersOf(s.coding, t.Values)
				if err == nil && !yield(zarr.Block[float64]{Origin: t.Origin, Shape: t.Shape, Values: values}, nil) {
					return errStopped
				}
				return err
			})
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(zarr.Block[float64]{}, err)
		}
	}
}

// Dates returns the selected values of an array of times, such as the bounds of a time coordinate.
func (s *Selection) Dates(ctx context.Context) ([]Date, error) {
	if s.coding.Clock == nil && s.array.Type.Kind() != dtype.KindDatetime {
		return nil, cmp.Or(s.coding.NoClock, fmt.Errorf("the units %q do not count from a date", s.coding.Units))
	}
	stored, err := s.Array.ReadValues(ctx, s.Positions()...)
	if err != nil {
		return nil, err
	}
	return datesOf(s.coding, stored)
}

func (s *Selection) checkNumbers() error {
	if !s.coding.HasNumbers() {
		return fmt.Errorf("the elements are %s, and no real numbers: pass Selection.Positions to zarr.Read", s.array.Type)
	}
	return nil
}

func numbersOf(c coding.Coding, stored dtype.Values) ([]float64, error) {
	numbers := make([]float64, element.Len(c.Stored, stored))
	if c.Packed {
		return numbers, c.Decode(dtype.Values{Bytes: buffer.Bytes(numbers)}, stored)
	}
	err := element.ToFloat64(numbers, c.Numbers, stored)
	for start, end := range c.Missing(stored) {
		for i := start; i < end; i++ {
			numbers[i] = math.NaN()
		}
	}
	return numbers, err
}
