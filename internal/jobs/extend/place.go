package extend

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/store/memstore"
)

// An arrival is a source with its labels.
type arrival struct {
	source int
	*labels
}

// place sets the runs of a series, and its new length.
func (j *job) place(ctx context.Context, s *series) (err error) {
	v := s.coordinate
	if v == nil {
		return j.placeByValues(ctx, s)
	}
	var arrivals []arrival
	for source := range v.parts {
		l, err := v.readLabels(0, v.count(source), func(b nd.Box, dst dtype.Values) error { return v.readSource(ctx, source, b, dst) })
		if err != nil {
			return err
		} else if l.count > 0 {
			arrivals = append(arrivals, arrival{source, l})
		}
	}
	isTime := v.coding.Clock != nil || convention.Direction(j.Dimension, v.array.Node) == role.Time
	if s.stored, err = v.readStored(ctx, arrivals, isTime); err != nil {
		return err
	}
	p := newPlacing(s.stored, arrivals, isTime)
	if p.direction < 0 { // which sources of one slice each have not shown
		slices.SortStableFunc(arrivals, func(a, b arrival) int { return label{b.labels, 0}.compare(label{a.labels, 0}) })
	}
	for _, a := range arrivals {
		if err := p.add(a); err != nil {
			return v.blame(a.source, err)
		}
	}
	slices.SortFunc(p.runs, func(a, b run) int { return cmp.Compare(a.at, b.at) })
	s.runs, s.length = p.runs, p.length
	return nil
}

// A placing finds the positions of labels.
type placing struct {
	stored *labels
	sorted []int // its positions, by rising labels
	// direction is that in which new labels have to go on, or 0 where they are only names.
	direction int

	runs   runs
	length int64
	last   label // of the coordinate as it has grown so far
}

func newPlacing(stored *labels, arrivals []arrival, isTime bool) *placing {
	p := &placing{
		stored: stored, sorted: make([]int, stored.count), direction: stored.direction(),
		length: stored.start + int64(stored.count), last: label{stored, stored.count - 1},
	}
	for i := range p.sorted {
		p.sorted[i] = i
	}
	slices.SortFunc(p.sorted, func(a, b int) int { return label{stored, a}.compare(label{stored, b}) })
	switch {
	case p.direction != 0 || !stored.numeric() || len(arrivals) == 0:
	case isTime:
		p.direction = 1
	case stored.count < 2:
		// The first source that shows a direction gives it.
		for _, a := range arrivals {
			if a.count > 1 {
				p.direction = a.direction()
				return p
			} else if stored.count == 1 && p.direction == 0 {
				p.direction = label{a.labels, 0}.compare(p.last)
			}
		}
		p.direction = cmp.Or(p.direction, 1)
	}
	return p
}

// find returns the position of a label in the destination, or -1.
func (p *placing) find(l label) (int64, error) {
	at := func(i int) label { return label{p.stored, p.sorted[i]} }
	i := sort.Search(len(p.sorted), func(i int) bool { return at(i).compare(l) >= 0 })
	switch {
	case i == len(p.sorted) || at(i).compare(l) != 0:
		return -1, nil
	case i+1 < len(p.sorted) && at(i+1).compare(l) == 0:
		return 0, fmt.Errorf("the destination has %s more than once", l)
	}
	return p.stored.start + int64(p.sorted[i]), nil
}

func (p *placing) add(a arrival) error {
	for i := range a.count {
		l := label{a.labels, i}
		if before := (label{a.labels, i - 1}); i > 0 && p.direction != 0 && l.compare(before) != p.direction {
			return fmt.Errorf("it repeats or runs backwards: %s follows %s", l, before)
		}
		at, err := p.find(l)
		if err != nil {
			return err
		}
		if at < 0 {
			if p.direction != 0 && p.length > 0 && l.compare(p.last) != p.direction {
				return fmt.Errorf("%s is not in the destination, and does not come after its end, %s, which is the only place where it can grow", l, p.last)
			}
			at, p.last = p.length, l
			p.length++
		}
		p.runs = p.runs.add(run{a.source, int64(i), at, 1})
	}
	return nil
}

// describe names a slice of the destination.
func (s *series) describe(at int64) string {
	if i := at - s.stored.start; i < int64(s.stored.count) {
		return label{s.stored, int(i)}.String()
	}
	return fmt.Sprint("slice ", at)
}

// checkExact fails if the codecs of a coordinate would round its new values, which could no longer be found then.
func (j *job) checkExact(ctx context.Context, s *series) error {
	v := s.coordinate
	added := s.runs.within(v.length, s.length)
	return j.feed(ctx, v, added, func(b nd.Box, given dtype.Values) error {
		back := dtype.Values{Bytes: slices.Clone(given.Bytes), Strings: slices.Clone(given.Strings)}
		if err := v.array.RoundTrip(ctx, memstore.New(), picksOf(b), back); err != nil {
			return fmt.Errorf("%s: %w", v.path, err)
		}
		for i := range b.Len() {
			if at := b.Origin[0] + int64(i/s.stored.width); !same(v.coding, given, back, i) {
				return v.blame(added.within(at, at+1)[0].source, fmt.Errorf("the destination's codecs would round %s to %s",
					v.coding.AppendText(nil, given, i), v.coding.AppendText(nil, back, i)))
			}
		}
		return nil
	})
}
