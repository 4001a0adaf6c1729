package coordinate

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/zarr/zarr/internal/element/number"
)

// noise is how wrong a coordinate may be, as a part of its greatest number. Many are computed in
// float32, whatever they are stored in.
const noise = 0x1p-22

// An interval is an item as numbers. A single value is both ends, and an open end is infinite.
type interval struct {
	from, to number.Value
	isRange  bool
}

func parseInterval(it item) (in interval, err error) {
	from, to, isRange := it.ends()
	if !isRange {
		x, err := parseNumber(it.text)
		return interval{x, x, false}, err
	}
	in = interval{number.FloatValue(math.Inf(-1)), number.FloatValue(math.Inf(1)), true}
	var other error
	if from != "" {
		in.from, err = parseNumber(from)
	}
	if to != "" {
		in.to, other = parseNumber(to)
	}
	return in, cmp.Or(err, other)
}

// parseNumber keeps all 64 bits of an integer, which may be an identifier.
func parseNumber(text string) (number.Value, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return number.IntOf(n).Value(), nil
	} else if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return number.IntOf(n).Value(), nil
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !number.IsFinite(x) {
		return number.Value{}, fmt.Errorf("%.80q is not a number, or a range such as 35:70", text)
	}
	return number.FloatValue(x), nil
}

func (l line) match(it item) (match, error) {
	switch in, err := parseInterval(it); {
	case err != nil:
		return match{}, err
	case in.isRange:
		return l.between(in.from, in.to)
	default:
		return l.nearest(in.from)
	}
}

// nearest prefers the greater of two that are as near, as xarray does.
func (l line) nearest(x number.Value) (match, error) {
	after, _ := l.find(x)
	last := len(l.sorted) - 1
	best := min(after, last)
	if after > 0 && l.at(after-1).Distance(x) < l.at(best).Distance(x) {
		best = after - 1
	}
	if beyond := after == 0 || after > last; beyond && !l.near(best, x) {
		if step := l.step(best); math.IsInf(step, 1) || l.at(best).Distance(x) > step+l.slack(step) {
			return match{}, l.outside(0, last)
		}
	}
	return l.all(l.at(best), l.stores(best, x) || l.Coding.Packed && l.near(best, x))
}

// all picks each position that has a number: the same month or station may come several times.
func (l line) all(x number.Value, asked bool) (match, error) {
	m, err := l.take(l.find(x))
	m.single = len(m.positions) == 1
	if err == nil && !asked {
		m.note = "the nearest is " + l.Text(int(m.positions[0]))
	}
	return m, err
}

func (l line) between(low, high number.Value) (match, error) {
	if high.Less(low) {
		low, high = high, low
	}
	first, _ := l.find(low)
	if first > 0 && l.near(first-1, low) {
		first, _ = l.find(l.at(first - 1))
	}
	_, end := l.find(high)
	if end < len(l.sorted) && l.near(end, high) {
		_, end = l.find(l.at(end))
	}
	return l.take(first, end)
}

// step returns the distance from a number to the nearest other, which is infinite if there is none.
func (l line) step(rank int) float64 {
	x, step := l.at(rank), math.Inf(1)
	first, end := l.find(x)
	if first > 0 {
		step = x.Distance(l.at(first - 1))
	}
	if end < len(l.sorted) {
		step = min(step, x.Distance(l.at(end)))
	}
	return step
}

// stores reports whether the number of a rank is what x becomes in the coordinate's type.
func (l line) stores(rank int, x number.Value) bool {
	f := number.Of(l.Coding.Unpacked())
	return l.at(rank).Equal(x) || f.IsFloat && f.Nearest(x.Float()) == l.at(rank).Float()
}

// near reports whether the number of a rank was meant to be x.
func (l line) near(rank int, x number.Value) bool {
	return l.stores(rank, x) || l.at(rank).Distance(x) <= l.slack(l.step(rank))
}

// slack returns how far off a number may be that is a step from the next.
func (l line) slack(step float64) float64 {
	if !number.Of(l.Coding.Unpacked()).IsFloat {
		return 0
	}
	return min(max(-l.at(0).Float(), l.at(len(l.sorted)-1).Float())*noise, step/100)
}
