package picture

import (
	"math"
	"slices"
)

// A Range is the values that get the first and the last colour.
type Range struct{ Low, High float64 }

// Shade returns the place in a colour map of a number that is not NaN.
func (r Range) Shade(x float64) uint8 {
	t := 0.5
	switch {
	case x < r.Low:
		t = 0
	case x > r.High:
		t = 1
	case r.High/2 > r.Low/2: // halves, since the whole width can overflow
		t = (x/2 - r.Low/2) / (r.High/2 - r.Low/2)
	}
	return uint8(math.Round(t * (Shades - 1)))
}

// A Survey finds the range of the finite numbers that it is shown, in bounded memory.
type Survey struct {
	extremes Range
	sample   []float64
	seen     int64
	stride   int64
}

// maxSample is enough to find one value in a thousand, quick to sort, and a multiple of three.
const maxSample = 3 << 13

// Add takes numbers into account.
func (s *Survey) Add(numbers []float64) {
	for _, x := range numbers {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			continue
		}
		if s.seen == 0 {
			s.extremes = Range{x, x}
			s.stride = 1
		}
		s.extremes = Range{min(s.extremes.Low, x), max(s.extremes.High, x)}
		if s.seen == int64(len(s.sample))*s.stride {
			if len(s.sample) == maxSample {
				s.thin()
			}
			s.sample = append(s.sample, x)
		}
		s.seen++
	}
}

// thin keeps a third of the sample. Halving would keep meeting the same columns of an
// image whose width is a power of two.
func (s *Survey) thin() {
	kept := len(s.sample) / 3
	for i := range kept {
		s.sample[i] = s.sample[3*i]
	}
	s.sample = s.sample[:kept]
	s.stride *= 3
}

// Range returns the least and the greatest number. Where a few outliers would leave the
// rest less than half of the colours, it leaves out one in a thousand at each end.
// ok is false if there was no finite number.
func (s *Survey) Range() (r Range, ok bool) {
	if s.seen == 0 {
		return Range{}, false
	}
	sorted := slices.Sorted(slices.Values(s.sample))
	cut := len(sorted) / 1000
	bulk := Range{sorted[cut], sorted[len(sorted)-1-cut]}
	if bulk.Low < bulk.High && bulk.High/2-bulk.Low/2 < s.extremes.High/4-s.extremes.Low/4 {
		return bulk, true
	}
	return s.extremes, true
}
