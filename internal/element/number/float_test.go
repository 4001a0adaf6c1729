package number

import (
	"math"
	"testing"
)

func TestEveryRoundingBetweenEveryTwoNeighbors(t *testing.T) {
	for _, f := range formats {
		if !f.IsFloat || f.Size > 2 {
			continue
		}
		for low := range f.largest() {
			high := low + 1
			even := high &^ 1
			if f.Mantissa() == 0 { // the significand is always 1, which is odd
				even = high
			}
			middle := (f.Decode(low) + f.Decode(high)) / 2
			for _, c := range []struct {
				x    float64
				r    Rounding
				want uint64
			}{
				{f.Decode(low), TowardsPositive, low},
				{f.Decode(high), TowardsZero, high},
				{middle, NearestEven, even},
				{math.Nextafter(middle, 0), NearestEven, low},
				{math.Nextafter(middle, math.Inf(1)), NearestEven, high},
				{middle, NearestAway, high},
				{middle, TowardsZero, low},
				{middle, TowardsPositive, high},
				{middle, TowardsNegative, low},
				{-middle, TowardsPositive, f.withSign(true, low)},
				{-middle, TowardsNegative, f.withSign(true, high)},
			} {
				if c.x < 0 && f.family == powerOfTwo {
					continue
				}
				if got, ok := f.Encode(c.x, c.r); !ok || got != c.want {
					t.Fatalf("%+v: %v with rounding %d is %#x, want %#x", f, c.x, c.r, got, c.want)
				}
			}
		}
	}
}
