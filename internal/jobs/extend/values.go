package extend

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/store/memstore"
)

// write stores the values of runs.
func (j *job) write(ctx context.Context, v *variable, rs runs) error {
	return j.feed(ctx, v, rs, func(b nd.Box, values dtype.Values) error { return v.array.Write(ctx, picksOf(b), values) })
}

func picksOf(b nd.Box) index.Picks { return index.Box(b.Origin, b.Shape) }

// checkFit finds the values that the destination cannot hold, where there can be any.
func (j *job) checkFit(ctx context.Context, s *series, v *variable) error {
	added := s.runs.within(v.length, s.length)
	for stretch := range slices.Concat(v.changed, added).stretches() {
		if err := v.array.CheckSafe(ctx, picksOf(v.box(stretch))); err != nil {
			return err
		}
	}
	if v.array.FirstChain(true).MayRefuse() {
		return j.feed(ctx, v, slices.Concat(v.changed, added), func(b nd.Box, values dtype.Values) error {
			if err := v.array.DryRun(ctx, picksOf(b), values); err != nil {
				return fmt.Errorf("%s: %w", v.path, err)
			}
			return nil
		})
	}
	// What is replaced has been recoded for the comparison.
	recoded := slices.DeleteFunc(added, func(r run) bool { return v.coding.Equal(v.codingOf(r.source)) })
	return j.feed(ctx, v, recoded, func(nd.Box, dtype.Values) error { return nil })
}

// checkStatic fails if a source has other values for a variable that does not grow.
func (j *job) checkStatic(ctx context.Context, v *variable) error {
	for source := range v.parts {
		err := j.compare(ctx, v, runs{{source: source}}, func(d difference) error {
			err := fmt.Errorf("%s, and it has no dimension %s", d, j.Dimension)
			if _, name := meta.Split(v.path); slices.Contains(v.array.DimensionNames, name) {
				err = fmt.Errorf("%w; %s", err, copyAlike("Options.Where"))
			} else if d.looksRounded() {
				err = fmt.Errorf("%w; %s", err, copyAlike("Options.KeepBits"))
			}
			return v.blame(source, err)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// findChanges compares what is there already. It fails for a difference, unless that is to be replaced.
func (j *job) findChanges(ctx context.Context, s *series, v *variable) error {
	if s.coordinate == nil {
		return nil // its runs were found by their values
	}
	differing := map[int64]bool{}
	there := s.runs.within(0, v.length)
	err := j.compare(ctx, v, there, func(d difference) error {
		at := d.position()[v.axis]
		if !j.Replace {
			err := fmt.Errorf("%s is there already with other values: %s; AppendOptions.Replace replaces them", s.describe(at), d)
			if d.looksRounded() {
				err = fmt.Errorf("%w; %s", err, copyAlike("Options.KeepBits"))
			}
			return v.blame(there.within(at, at+1)[0].source, err)
		}
		differing[at] = true
		return nil
	})
	for _, at := range slices.Sorted(maps.Keys(differing)) {
		v.changed = v.changed.add(there.within(at, at+1)[0])
	}
	return err
}

// A difference is an element of a box for which a source has another value than the destination.
type difference struct {
	coding        coding.Coding
	box           nd.Box
	index         int
	given, stored dtype.Values // of the whole box
}

func (d difference) position() []int64 { return d.box.Position(int64(d.index)) }

func (d difference) String() string {
	text := func(values dtype.Values) []byte {
		if d.coding.IsMissing(values, d.index) {
			return []byte("a missing value")
		}
		return d.coding.AppendText(nil, values, d.index)
	}
	return fmt.Sprintf("it has %s where the destination has %s, at %s", text(d.given), text(d.stored), nd.Format(d.position()))
}

// looksRounded reports whether the stored value is the given one with a shorter mantissa. That is
// only a hint: a small correction may look the same, and nothing in a rounded copy tells them apart.
func (d difference) looksRounded() bool {
	f := number.Of(d.coding.Stored)
	if f == nil || !f.IsFloat {
		return false
	}
	given, stored := d.coding.Number(d.given, d.index).Float(), d.coding.Number(d.stored, d.index).Float()
	fraction, exponent := math.Frexp(given)
	for bits := 1; bits <= f.Mantissa(); bits++ {
		if math.Ldexp(math.RoundToEven(math.Ldexp(fraction, bits)), exponent-bits) == stored {
			return true
		}
	}
	return false
}

// compare calls differs for at least one element of each slice that is not stored as the runs would be.
func (j *job) compare(ctx context.Context, v *variable, rs runs, differs func(difference) error) error {
	var buf, rounded element.Buffer
	t := v.array.Type
	return j.feed(ctx, v, rs, func(b nd.Box, given dtype.Values) error {
		stored := buf.Take(t, b.Len())
		if err := v.array.Read(ctx, picksOf(b), stored); err != nil {
			return err
		}
		if bytes.Equal(given.Bytes, stored.Bytes) && slices.Equal(given.Strings, stored.Strings) {
			return nil
		}
		// The destination's codecs may round, and whoever wrote it may have left some values as they were.
		back := rounded.Take(t, b.Len())
		if err := errors.Join(element.Copy(back, given), v.array.RoundTrip(ctx, memstore.New(), picksOf(b), back)); err != nil {
			return fmt.Errorf("%s: %w", v.path, err)
		}
		_, inner := v.around(b.Shape)
		for i := 0; i < b.Len(); i++ {
			if same(v.coding, stored, given, i) || same(v.coding, stored, back, i) {
				continue
			}
			if err := differs(difference{v.coding, b, i, given, stored}); err != nil {
				return err
			}
			i += inner - 1 - i%inner // to the end of this part of the slice
		}
		return nil
	})
}

// same reports whether element i means the same in x and y.
func same(c coding.Coding, x, y dtype.Values, i int) bool {
	switch {
	case bytes.Equal(element.At(c.Stored, x, i), element.At(c.Stored, y, i)):
		return true
	case c.IsMissing(x, i) || c.IsMissing(y, i):
		return c.IsMissing(x, i) && c.IsMissing(y, i)
	case c.HasNumbers():
		return compareNumbers(c, x, i, y, i) == 0
	}
	return c.Stored.Size() > 0 && element.Same(c.Stored, element.At(c.Stored, x, i), element.At(c.Stored, y, i))
}

// compareNumbers orders two elements that are not missing. Programs differ in how they round a
// time to a fraction of a day, so such counts are equal if all but their last bits are.
func compareNumbers(c coding.Coding, x dtype.Values, i int, y dtype.Values, k int) int {
	a, b := c.Number(x, i), c.Number(y, k)
	_, fractionA := a.Parts()
	_, fractionB := b.Parts()
	rounded := c.Clock != nil && c.Numbers == dtype.Float64 && fractionA != 0 && fractionB != 0
	if rounded && a.Distance(b) <= math.Abs(a.Float())*0x1p-51 {
		return 0
	}
	return a.Compare(b)
}
