package scan

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sort"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
)

// Parts are the arrays that a joined view has one after another. A part is asked for whenever
// it is read, so they need not all be open at once.
type Parts interface {
	Len() int
	// Name says which part an error is about.
	Name(i int) string
	// Tiling returns that of a whole part. Parts that are stored alike should give the same pointer.
	Tiling(i int) *Tiling
	// Select returns a view of elements of a part, and what turns its values into those of
	// the joined view, or nil if they are that already.
	Select(ctx context.Context, i int, picks index.Picks) (View, ConvertFunc, error)
	// Confirm is that of the joined view.
	Confirm(ctx context.Context) error
}

// A Joint is one or more parts, laid end to end along an axis. On the others they have the same lengths.
type Joint struct {
	parts   Parts
	typ     dtype.Type
	fill    dtype.Values
	axis    int
	newAxis bool
	starts  []int64 // of each part, and then the end
	tiling  Tiling
}

// NewAxis stands for an axis that the parts lack, where the number of one of theirs is expected.
const NewAxis = -1

// Join lays out parts along one of their axes. Their lengths must not add up past 2^62.
func Join(parts Parts, axis int, t dtype.Type, fill dtype.Values) *Joint {
	return newJoint(parts, axis, false, t, fill)
}

// Stack lays out parts along an axis that they lack, on which each takes one position.
func Stack(parts Parts, axis int, t dtype.Type, fill dtype.Values) *Joint {
	return newJoint(parts, axis, true, t, fill)
}

func newJoint(parts Parts, axis int, newAxis bool, t dtype.Type, fill dtype.Values) *Joint {
	j := &Joint{parts: parts, typ: t, fill: fill, axis: axis, newAxis: newAxis, starts: []int64{0}}
	for i := range parts.Len() {
		length := int64(1)
		if !j.newAxis {
			length = parts.Tiling(i).Picks.Shape()[axis]
		}
		j.starts = append(j.starts, j.starts[i]+length)
	}
	j.tiling = j.layOut()
	return j
}

// View returns the view of picked elements. A list of points has to be on one axis.
func (j *Joint) View(picks index.Picks) View {
	return joined{Joint: j, picks: picks, pool: budget.NewPool(j.tiling.workers()), staging: newStaging(nil)}
}

type joined struct {
	*Joint
	picks   index.Picks
	budget  *budget.Budget // or nil, for each part's own
	pool    budget.Pool
	staging staging
}

func (j joined) Type() dtype.Type                  { return j.typ }
func (j joined) Fill() dtype.Values                { return j.fill }
func (j joined) Confirm(ctx context.Context) error { return j.parts.Confirm(ctx) }

func (j joined) Tiling() Tiling {
	t := j.tiling
	t.Picks = j.picks
	return t
}

// Objects has no listing, since the parts have no folder in common. See [Joint.Survey].
func (j joined) Objects(context.Context) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) { yield(Object{}, errors.ErrUnsupported) }
}

func (j joined) Within(b *budget.Budget) View {
	j.budget, j.pool, j.staging = b, b.Waiting, newStaging(b)
	return j
}

// A stretch is positions of a pick that follow each other, and lie in one part.
type stretch struct {
	part        int
	from, count int64
}

func (j *Joint) stretches(p index.Pick) (all []stretch) {
	position := func(at int64) int64 {
		if p.Width > 0 {
			return p.List.At(0, at)
		}
		return p.Start + at*p.Step
	}
	for at := int64(0); at < p.Count; {
		first := position(at)
		s := stretch{sort.Search(j.parts.Len(), func(i int) bool { return j.starts[i+1] > first }), at, 1}
		start, end := j.starts[s.part], j.starts[s.part+1]
		switch {
		case j.newAxis || p.Count == 1:
		case p.Width > 0:
			for at+s.count < p.Count && start <= position(at+s.count) && position(at+s.count) < end {
				s.count++
			}
		case p.Step > 0:
			s.count = min((end-1-first)/p.Step+1, p.Count-at)
		default:
			s.count = min((first-start)/-p.Step+1, p.Count-at)
		}
		all = append(all, s)
		at += s.count
	}
	return all
}

// own returns what a stretch picks of its part.
func (j *Joint) own(picks index.Picks, s stretch) index.Picks {
	picks = slices.Clone(picks)
	if j.newAxis {
		for i := j.axis; i < len(picks); i++ {
			picks[i].Axis--
		}
		return slices.Delete(picks, j.axis, j.axis+1)
	}
	p, start := &picks[j.axis], j.starts[s.part]
	p.Start, p.Count = p.Start+s.from*p.Step-start, s.count
	if p.Width > 0 {
		list := nd.NewList(int(s.count), []int64{j.starts[s.part+1] - start})
		for i := range s.count {
			list.Set(0, int(i), p.List.At(0, s.from+i)-start)
		}
		p.Start, p.List = 0, list
	}
	return picks
}

// Locate implements [Locator], for parts that do.
func (j joined) Locate(ctx context.Context, b nd.Box) (*core.Array, []int64, error) {
	picks := j.picks.Part(b)
	s := j.stretches(picks[j.axis])[0]
	own := j.own(picks, s)
	v, _, err := j.parts.Select(ctx, s.part, own)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", j.parts.Name(s.part), err)
	}
	return v.(Locator).Locate(ctx, nd.Whole(own.Shape()))
}

func (j joined) Read(ctx context.Context, t Tile) error {
	if t.Empty() {
		return nil
	}
	picks := j.picks.Part(t.Box)
	stretches := j.stretches(picks[j.axis])
	return j.pool.Each(ctx, len(stretches), func(i int) error {
		if err := j.readStretch(ctx, picks, stretches[i], t); err != nil {
			return fmt.Errorf("%s: %w", j.parts.Name(stretches[i].part), err)
		}
		return nil
	})
}

func (j joined) readStretch(ctx context.Context, picks index.Picks, s stretch, t Tile) error {
	own := j.own(picks, s)
	v, convert, err := j.parts.Select(ctx, s.part, own)
	if err != nil {
		return err
	} else if j.budget != nil {
		v = v.Within(j.budget)
	}
	// The tile gets the coordinates of the part's view.
	b, axis, count := nd.Whole(own.Shape()), len(picks[:j.axis].Shape()), picks[j.axis].Count
	switch {
	case picks[j.axis].Dropped || j.newAxis && count == 1:
		t.Box = b
	case !j.newAxis:
		t.Box = nd.Whole(t.Shape)
		t.Origin[axis] = -s.from
	case axis < len(b.Shape):
		// The same memory holds the parts end to end along the next axis.
		t.Box = nd.Whole(slices.Clone(b.Shape))
		t.Origin[axis], t.Shape[axis] = -s.from*b.Shape[axis], count*b.Shape[axis]
	default:
		// The new axis is the last that is left, so the part's elements lie apart.
		values, release := element.Scratch(j.typ, b.Len())
		defer release()
		if err := j.staging.read(ctx, v, b, Tile{b, values, t.Room}, j.typ, convert); err != nil {
			return err
		}
		t.Box = nd.Whole(t.Shape)
		return t.set(nd.Box{Origin: append(b.Origin, s.from), Shape: append(b.Shape, 1)}, values, j.typ, nil)
	}
	return j.staging.read(ctx, v, b, t, j.typ, convert)
}
