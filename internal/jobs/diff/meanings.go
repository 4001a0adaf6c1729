package diff

import (
	"bytes"
	"iter"
	"math"
	"math/big"
	"slices"
	"sync"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
)

// A Deviation is how far apart two elements are, and where.
type Deviation struct {
	Size     float64
	Position []int64
}

// raise keeps the greater, and of two that are as great the first in C order.
func (d *Deviation) raise(other Deviation) {
	if other.Size > d.Size || other.Size == d.Size && slices.Compare(other.Position, d.Position) < 0 {
		*d = other
	}
}

// Findings are what a comparison has learnt beside the elements that differ.
type Findings struct {
	WentMissing, BecameData big.Int
	// The largest errors among elements that neither side lacks. Those of times are in seconds, and never relative.
	Absolute, Relative Deviation
	Times              bool
}

// A judge compares stored elements by what they stand for. It implements [scan.Judge].
type judge struct {
	codings   [2]coding.Coding
	sameBytes bool // mean the same
	tolerance Tolerance
	// With decoded, distance and equal take unpacked elements, and all that are missing are equal.
	decoded  bool
	distance distance // or nil for what is no number
	equal    equality
	rounding float64 // of the offsets

	mu sync.Mutex
	Findings
}

// newJudge returns nil for codings that have no value in common.
func newJudge(a, b coding.Coding, tol Tolerance, decoded bool) *judge {
	j := &judge{codings: [2]coding.Coding{a, b}, sameBytes: a.Equal(b), tolerance: tol, decoded: decoded}
	typeA, typeB := a.Stored, b.Stored
	if decoded {
		typeA, typeB = a.Unpacked(), b.Unpacked()
		j.Times = a.Clock != nil && b.Clock != nil
	}
	j.distance, j.equal = distanceOf(typeA, typeB), tol.equality(typeA, typeB)
	j.rounding = math.Abs(a.Offset) + math.Abs(b.Offset)
	if j.equal == nil && !j.Times {
		return nil
	}
	return j
}

// runLen is how many elements are unpacked together, or skipped if their bytes agree.
const runLen = 1024

// A run is some elements of one side.
type run struct {
	stored  dtype.Values
	missing [runLen]bool
	t       dtype.Type // of values
	values  dtype.Values
	buffer  element.Buffer
}

func (r *run) load(c coding.Coding, stored dtype.Values, unpack bool) {
	r.stored, r.t, r.values, r.missing = stored, c.Stored, stored, [runLen]bool{}
	for start, end := range c.Missing(stored) {
		for i := start; i < end; i++ {
			r.missing[i] = true
		}
	}
	if unpack && c.Packed {
		r.t, r.values = dtype.Float64, r.buffer.Take(dtype.Float64, element.Len(c.Stored, stored))
		_ = c.Decode(r.values, stored) // packed numbers always have a float64
	}
}

// Differing implements [scan.Judge].
func (j *judge) Differing(x, y dtype.Values, position func(i int) []int64) iter.Seq[int] {
	return func(yield func(int) bool) { j.compare(x, y, big.NewInt(1), position, yield) }
}

// Repeated implements [scan.Judge].
func (j *judge) Repeated(x, y dtype.Values, times *big.Int) (differ bool) {
	j.compare(x, y, times, nil, func(int) bool {
		differ = true
		return true
	})
	return differ
}

// compare counts each pair the given number of times. Without positions it leaves the largest errors alone.
func (j *judge) compare(x, y dtype.Values, times *big.Int, position func(i int) []int64, differs func(int) bool) {
	var a, b run
	var wentMissing, becameData int64
	var largest [2]float64 // absolute and relative
	var places [2]int
	typeA, typeB := j.codings[0].Stored, j.codings[1].Stored
	for from, n := 0, element.Len(typeA, x); from < n; from += runLen {
		to := min(from+runLen, n)
		p, q := element.Slice(typeA, x, from, to), element.Slice(typeB, y, from, to)
		if j.sameBytes && bytes.Equal(p.Bytes, q.Bytes) && slices.Equal(p.Strings, q.Strings) {
			continue
		}
		a.load(j.codings[0], p, j.decoded)
		b.load(j.codings[1], q, j.decoded)
		for i := range to - from {
			equal := false
			switch {
			case a.missing[i] && b.missing[i]:
				equal = j.decoded || j.equal(element.At(typeA, p, i), element.At(typeB, q, i))
			case a.missing[i]:
				becameData++
			case b.missing[i]:
				wentMissing++
			default:
				var errs [2]float64
				errs[0], errs[1], equal = j.measure(&a, &b, i)
				for kind, e := range errs {
					if e > largest[kind] {
						largest[kind], places[kind] = e, from+i
					}
				}
			}
			if !equal && !differs(from+i) {
				return
			}
		}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.WentMissing.Add(&j.WentMissing, new(big.Int).Mul(big.NewInt(wentMissing), times))
	j.BecameData.Add(&j.BecameData, new(big.Int).Mul(big.NewInt(becameData), times))
	for kind, d := range []*Deviation{&j.Absolute, &j.Relative} {
		if largest[kind] > 0 && position != nil {
			d.raise(Deviation{largest[kind], position(places[kind])})
		}
	}
}

// measure compares two elements that are not missing.
func (j *judge) measure(a, b *run, i int) (absolute, relative float64, equal bool) {
	if j.Times {
		seconds := j.secondsApart(a.stored, b.stored, i)
		return seconds, 0, seconds == 0
	}
	p, q := element.At(a.t, a.values, i), element.At(b.t, b.values, i)
	if j.distance == nil {
		return 0, 0, j.equal(p, q)
	}
	d, size := j.distance(p, q)
	// Two packings of one value give it with different roundings.
	packed := j.decoded && !j.sameBytes && (j.codings[0].Packed || j.codings[1].Packed)
	if d == 0 || packed && d <= 0x1p-51*(size+j.rounding) && number.IsFinite(d) {
		return 0, 0, true
	}
	return d, d / size, j.tolerance.allows(d, size)
}

func (j *judge) secondsApart(x, y dtype.Values, i int) float64 {
	a, b := &j.codings[0], &j.codings[1]
	s, okA := a.Instant(x, i)
	t, okB := b.Instant(y, i)
	switch {
	case okA && okB:
		return math.Abs(s.Since(t))
	case !okA && !okB && a.Number(x, i).Equal(b.Number(y, i)): // the same count, which is no date
		return 0
	}
	return math.Inf(1)
}
