package coordinate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/element/number"
)

// Turn is the degrees after which longitudes repeat.
const Turn = 360

// A line is the numbers of a coordinate that are not missing, from the least to the greatest.
type line struct {
	*Coordinate
	sorted []int64
	wraps  bool
}

func (l line) at(position int64) number.Value { return l.Coding.Number(l.Values, int(position)) }

func (c *Coordinate) matchNumbers(it item) (match, error) {
	l := line{Coordinate: c, wraps: c.Direction == role.Longitude}
	l.sorted = c.where(func(i int) bool { return number.IsFinite(l.at(int64(i)).Float()) })
	if l.sorted == nil {
		return match{}, errNoValues
	}
	slices.SortStableFunc(l.sorted, func(i, j int64) int { return cmp.Compare(l.at(i).Float(), l.at(j).Float()) })
	from, to, isRange := it.ends()
	if !isRange {
		x, err := parseNumber(it.text, math.NaN())
		if err != nil {
			return match{}, err
		}
		return l.nearest(x)
	}
	low, err := parseNumber(from, math.Inf(-1))
	high, other := parseNumber(to, math.Inf(1))
	if err := cmp.Or(err, other); err != nil {
		return match{}, err
	}
	var m match
	if l.wraps && from != "" && to != "" {
		m = l.eastwards(low.Float(), high.Float())
	} else {
		m = l.between(low, high)
	}
	if m.positions == nil {
		return m, c.outside()
	}
	return m, nil
}

// parseNumber keeps all 64 bits of an integer, which may be an identifier.
func parseNumber(text string, empty float64) (number.Value, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return number.IntOf(n).Value(), nil
	} else if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return number.IntOf(n).Value(), nil
	} else if text == "" && !math.IsNaN(empty) {
		return number.FloatValue(empty), nil
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !number.IsFinite(x) {
		return number.Value{}, fmt.Errorf("%q is not a number", text)
	}
	return number.FloatValue(x), nil
}

// step returns the distance between two neighbours in the order of their numbers, or 0 if there is only one.
func (l line) step(i int) float64 {
	if len(l.sorted) < 2 {
		return 0
	}
	return l.at(l.sorted[i]).Distance(l.at(l.sorted[i+1]))
}

// slack returns how far from x a number may be that was meant to be x. Coordinates are often
// computed in float32, whatever they are stored in.
func (l line) slack(x float64) float64 {
	f := number.Of(l.Coding.Unpacked())
	if !f.IsFloat || !number.IsFinite(x) {
		return 0
	}
	rounding := math.Abs(x) * 0x1p-23
	if n := len(l.sorted); n > 1 {
		step := l.at(l.sorted[0]).Distance(l.at(l.sorted[n-1])) / float64(n-1)
		rounding = min(rounding, step/100) + step*1e-9
	}
	return max(rounding, math.Abs(f.Nearest(x)-x))
}

func (l line) distance(position int64, x number.Value) float64 {
	d := l.at(position).Distance(x)
	if l.wraps {
		return math.Abs(math.Remainder(d, Turn))
	}
	return d
}

// nearest prefers the greater of two that are as near, as xarray does.
func (l line) nearest(x number.Value) (match, error) {
	best := l.sorted[0]
	for _, at := range l.sorted {
		order := cmp.Or(cmp.Compare(l.distance(at, x), l.distance(best, x)), cmp.Compare(l.at(at).Distance(x), l.at(best).Distance(x)))
		if order < 0 || order == 0 && l.at(best).Less(l.at(at)) {
			best = at
		}
	}
	m, off := match{positions: []int64{best}, single: true}, l.distance(best, x)
	if off <= l.slack(max(math.Abs(x.Float()), math.Abs(l.at(best).Float()))) {
		return m, nil
	}
	if off > l.reach(x.Float(), best) {
		return m, l.outside()
	}
	m.note = "the nearest is " + l.Text(int(best))
	return m, nil
}

// reach returns how far x may be from the nearest number: a step if it lies outside the coordinate.
func (l line) reach(x float64, nearest int64) float64 {
	last := len(l.sorted) - 1
	least, greatest := l.at(l.sorted[0]).Float(), l.at(l.sorted[last]).Float()
	if l.wraps {
		// A region across the seam has its ends in the middle, so every gap may be the outside.
		i := slices.Index(l.sorted, nearest)
		before, after := l.step(max(i-1, 0)), l.step(min(i, last-1))
		return cmp.Or(min(before, after), max(before, after))
	}
	switch {
	case x < least:
		return l.step(0) + l.slack(x)
	case x > greatest:
		return l.step(last-1) + l.slack(x)
	}
	return math.Inf(1)
}

func (l line) between(low, high number.Value) match {
	if high.Less(low) {
		low, high = high, low
	}
	below, above := l.slack(low.Float()), l.slack(high.Float())
	return match{positions: l.where(func(i int) bool {
		x := l.at(int64(i))
		return (low.Less(x) || x.Distance(low) <= below) && (x.Less(high) || x.Distance(high) <= above)
	})}
}

// eastwards picks longitudes in one piece, and in the direction in which the coordinate runs.
// Ends that are given from east to west are those of the shorter way round.
func (l line) eastwards(west, east float64) (m match) {
	switch {
	case west-east > Turn/2 && west-east < Turn:
		east += Turn
	case west > east:
		m.note = fmt.Sprintf("this is taken as %g:%g; the other way round is %g:%g", east, west, west, east+Turn)
		west, east = east, west
	}
	slack := l.slack(max(math.Abs(west), math.Abs(east), math.Abs(l.at(l.sorted[0]).Float()), math.Abs(l.at(l.sorted[len(l.sorted)-1]).Float())))
	type place struct {
		position        int64
		longitude, turn float64
	}
	var places []place
	for _, at := range l.sorted {
		x, turn := l.at(at).Float(), 0.0
		if x < west-slack || x > east+slack {
			turn = math.Ceil((west - slack - x) / Turn)
		}
		if x += turn * Turn; x <= east+slack {
			places = append(places, place{at, x, turn})
		}
	}
	slices.SortStableFunc(places, func(a, b place) int {
		return cmp.Or(cmp.Compare(a.longitude, b.longitude), cmp.Compare(math.Abs(a.turn), math.Abs(b.turn)))
	})
	// Some grids repeat their first meridian at the end.
	places = slices.CompactFunc(places, func(a, b place) bool { return a.turn != b.turn && math.Abs(a.longitude-b.longitude) <= slack })
	if l.Len() > 1 && math.Remainder(l.at(1).Float()-l.at(0).Float(), Turn) < 0 {
		slices.Reverse(places)
	}
	if !slices.ContainsFunc(places, func(p place) bool { return p.turn != 0 }) && !l.inOnePiece() {
		// The longitudes of stations keep their order.
		slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.position, b.position) })
	}
	for _, p := range places {
		m.positions, m.turns = append(m.positions, p.position), append(m.turns, p.turn)
	}
	return m
}

// inOnePiece reports whether the longitudes go round in one direction, as those of a grid do.
func (l line) inOnePiece() bool {
	var east, west bool
	for i := int64(1); i < int64(l.Len()); i++ {
		step := math.Remainder(l.at(i).Float()-l.at(i-1).Float(), Turn)
		east, west = east || step > 0, west || step < 0
	}
	return east != west
}
