package coordinate

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/zarr/zarr/internal/element/number"
)

// Turn is the degrees after which longitudes repeat.
const Turn = 360

// A circle is a line of longitudes.
type circle struct {
	line
	// meridians has them from 0 up to a turn.
	meridians line
	// westmost is the rank among those after the widest gap, which is the outside of a region.
	westmost int
	step     float64 // the mean of the other gaps
	slack    float64 // how far off a longitude may be

	eastward, westward int // count the steps from one position to the next
}

// meridian returns a longitude from 0 up to a turn.
func meridian(x float64) float64 { return math.Mod(math.Mod(x, Turn)+Turn, Turn) }

func newCircle(l line) circle {
	c, n := circle{line: l}, len(l.sorted)
	c.meridians = line{l.Coordinate, func(position int64) number.Value {
		return number.FloatValue(meridian(l.value(position).Float()))
	}, slices.Clone(l.sorted)}
	slices.Sort(c.meridians.sorted)
	for i := 1; i < n; i++ {
		if step := math.Remainder(c.meridians.at(i).Float()-c.meridians.at(i-1).Float(), Turn); step > 0 {
			c.eastward++
		} else if step < 0 {
			c.westward++
		}
	}
	c.meridians.sort()
	widest := c.meridians.at(0).Float() + Turn - c.meridians.at(n-1).Float()
	for rank := 1; rank < n; rank++ {
		if gap := c.meridians.at(rank).Distance(c.meridians.at(rank - 1)); gap > widest {
			widest, c.westmost = gap, rank
		}
	}
	c.step = (Turn - widest) / float64(max(n-1, 1))
	if f := number.Of(l.Coding.Unpacked()); f.IsFloat {
		// They may have been counted from another meridian, and have the noise of a greater number.
		size := max(-l.at(0).Float(), l.at(n-1).Float())
		rounding := math.Ldexp(1, math.Ilogb(max(size, 1))-f.Mantissa()-1)
		c.slack = max(min(max(size, Turn)*noise, cmp.Or(c.step, Turn)/100), rounding, 1e-12)
	}
	return c
}

func (c circle) match(it item) (match, error) {
	switch in, err := parseInterval(it); {
	case err != nil:
		return match{}, err
	case !in.isRange:
		return c.nearest(in.from)
	case math.IsInf(in.from.Float(), 0) || math.IsInf(in.to.Float(), 0):
		return c.between(in.from, in.to)
	default:
		return c.eastwards(in.from.Float(), in.to.Float())
	}
}

func (c circle) outside() error {
	return c.meridians.outside(c.westmost, (c.westmost+len(c.sorted)-1)%len(c.sorted))
}

// nearest prefers the eastern of two that are as near.
func (c circle) nearest(x number.Value) (match, error) {
	n, wanted := len(c.sorted), meridian(x.Float())
	arc := func(rank int, to float64) float64 {
		return math.Abs(math.Remainder(c.meridians.at(rank%n).Float()-to, Turn))
	}
	after, _ := c.meridians.find(number.FloatValue(wanted))
	best := after % n
	if before := (after + n - 1) % n; arc(before, wanted) < arc(best, wanted) {
		best = before
	}
	found := c.meridians.at(best)
	first, end := c.meridians.find(found)
	if after%n == c.westmost {
		inner := end
		if best != c.westmost {
			inner = first + n - 1
		}
		if arc(best, wanted) > max(arc(inner, found.Float()), c.step)+c.slack {
			return match{}, c.outside()
		}
	}
	// A grid may have a meridian twice, as 0 and as 360.
	position := slices.MinFunc(c.meridians.sorted[first:end], func(i, j int64) int {
		return cmp.Compare(c.value(i).Distance(x), c.value(j).Distance(x))
	})
	return c.all(c.value(position), arc(best, wanted) <= c.slack)
}

// A place is a position whose longitude has had some turns added.
type place struct {
	position         int64
	longitude, turns float64
}

// eastwards picks longitudes in one piece, and in the direction in which the coordinate runs.
// Ends that are given from east to west are those of the shorter way round.
func (c circle) eastwards(west, east float64) (m match, err error) {
	if west > east {
		from, to := west, east+Turn // across the seam
		if from > Turn/2 {
			from, to = from-Turn, east
		}
		west, east = east, west
		if from < to && to-from < Turn/2 {
			west, east, from, to = from, to, west, east
		}
		if from < to {
			m.note = fmt.Sprintf("this is taken as %g:%g; the other way round is %g:%g", west, east, from, to)
		}
	}
	places := c.places(west-c.slack, east+c.slack)
	turned := slices.ContainsFunc(places, func(p place) bool { return p.turns != 0 })
	switch isGrid := c.eastward == 0 || c.westward == 0; {
	case places == nil:
		return m, c.outside()
	case !isGrid && (!turned || c.Name != c.Dimension):
		// Stations keep their order.
		slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.position, b.position) })
	default:
		// Some grids repeat their first meridian at the end.
		places = withoutRepeats(places, c.slack)
		if c.westward > c.eastward {
			slices.Reverse(places)
		}
	}
	for _, p := range places {
		m.positions, m.turns = append(m.positions, p.position), append(m.turns, p.turns)
	}
	return m, nil
}

// places returns, from west to east, the longitudes that lie between two others as they are or with turns added.
func (c circle) places(west, east float64) (places []place) {
	for _, position := range c.sorted {
		x, turns := c.value(position).Float(), 0.0
		if x < west {
			turns = math.Ceil((west - x) / Turn)
		} else if x > east {
			turns = math.Floor((east - x) / Turn)
		}
		if x += turns * Turn; west <= x && x <= east {
			places = append(places, place{position, x, turns})
		}
	}
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(a.longitude, b.longitude) })
	return places
}

// withoutRepeats keeps, of places that their turns have brought together, the one with the fewest.
func withoutRepeats(places []place, slack float64) []place {
	kept := places[:1]
	for _, p := range places[1:] {
		switch last := &kept[len(kept)-1]; {
		case p.turns == last.turns || p.longitude-last.longitude > slack:
			kept = append(kept, p)
		case math.Abs(p.turns) < math.Abs(last.turns):
			*last = p
		}
	}
	return kept
}
