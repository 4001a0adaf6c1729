package coordinate

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/zarr/zarr/internal/element/number"
)

// A line is the numbers of a coordinate that are not missing, from the least to the greatest.
// A rank is a place in that order, and a position one in the coordinate.
type line struct {
	*Coordinate
	value  func(position int64) number.Value
	sorted []int64 // the position of each rank
}

func newLine(c *Coordinate) (line, error) {
	l := line{c, func(position int64) number.Value { return c.Coding.Number(c.Values, int(position)) }, make([]int64, 0, c.Len())}
	for i := range c.Len() {
		if c.Coding.Clock != nil {
			if _, ok := c.Coding.Instant(c.Values, i); ok {
				l.sorted = append(l.sorted, int64(i))
			}
		} else if !c.Coding.IsMissing(c.Values, i) && number.IsFinite(l.value(int64(i)).Float()) {
			l.sorted = append(l.sorted, int64(i))
		}
	}
	if len(l.sorted) == 0 {
		return l, errNoValues
	}
	l.sort()
	return l, nil
}

func (l line) sort() {
	slices.SortFunc(l.sorted, func(i, j int64) int { return cmp.Or(l.value(i).Compare(l.value(j)), cmp.Compare(i, j)) })
}

func (l line) at(rank int) number.Value { return l.value(l.sorted[rank]) }

// find returns the ranks of the numbers that equal x. Without any, both are the rank of the next greater.
func (l line) find(x number.Value) (first, end int) {
	first = sort.Search(len(l.sorted), func(rank int) bool { return l.at(rank).Compare(x) >= 0 })
	end = sort.Search(len(l.sorted), func(rank int) bool { return l.at(rank).Compare(x) > 0 })
	return first, end
}

// take returns the positions of some ranks in the coordinate's order, and fails if there are none.
func (l line) take(first, end int) (match, error) {
	if first >= end {
		return match{}, l.outside(0, len(l.sorted)-1)
	}
	positions := slices.Clone(l.sorted[first:end])
	slices.Sort(positions)
	return match{positions: positions}, nil
}

// outside returns the error for a condition that picks nothing, given the ranks of the coordinate's ends.
func (l line) outside(first, last int) error {
	from, to := l.Text(int(l.sorted[first])), l.Text(int(l.sorted[last]))
	if len(l.sorted) == 1 {
		return fmt.Errorf("there is no such value: the only one is %s", from)
	}
	return fmt.Errorf("there is no such value among the %d from %s to %s", len(l.sorted), from, to)
}
