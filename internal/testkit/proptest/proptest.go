// Package proptest runs property tests with rapid, so that a failure shrinks to a small case.
//
// A run is repeatable and leaves no files, unless rapid's flags or variables say otherwise:
// -rapid.checks=5000 tries more cases, and -rapid.seed=0 others at each run.
package proptest

import (
	"flag"
	"math/bits"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// A T is one case. It is a testing.TB, so the helpers of ordinary tests take it.
type T struct {
	*rapid.T
	Dice
	fallback
}

// fallback supplies the methods that rapid.T lacks. It is nested so that rapid's come first.
type (
	fallback  struct{ outerTest }
	outerTest struct{ testing.TB }
)

// Check tries the property on a number of cases, in which Repeat takes 12 steps on average.
// It must not run in parallel with another Check, since rapid's settings are global.
func Check(t *testing.T, cases int, property func(*T)) {
	t.Helper()
	setDefault("checks", strconv.Itoa(cases))
	setDefault("steps", "12")
	setDefault("seed", "1")
	setDefault("nofailfile", "true")
	rapid.Check(t, func(rt *rapid.T) {
		property(&T{rt, Dice{func(n int64) int64 { return uniform(n).Draw(rt, "") }}, fallback{outerTest{t}}})
	})
}

func setDefault(name, value string) {
	_, given := os.LookupEnv("RAPID_" + strings.ToUpper(name))
	flag.Visit(func(f *flag.Flag) { given = given || f.Name == "rapid."+name })
	if !given {
		_ = flag.Lookup("rapid." + name).Value.Set(value) // unlike flag.Set, this does not mark it as given
	}
}

// uniform draws from 0 to n-1 bit by bit, since rapid's integers favor the ends of their range.
func uniform(n int64) *rapid.Generator[int64] {
	return rapid.Custom(func(t *rapid.T) int64 {
		for {
			var x int64
			for range max(bits.Len64(uint64(n-1)), 1) {
				x *= 2
				if rapid.Bool().Draw(t, "") {
					x++
				}
			}
			if x < n {
				return x
			}
		}
	})
}

// Dice make choices with even odds. In a T, each shrinks towards the first that it offers.
type Dice struct {
	// Int64N returns a number from 0 to n-1.
	Int64N func(n int64) int64
}

// Seeded returns dice that never shrink, for bulk data and for use outside a property.
func Seeded(seed int) Dice { return Dice{rand.New(rand.NewPCG(uint64(seed), 1)).Int64N} }

// IntN returns a number from 0 to n-1.
func (d Dice) IntN(n int) int { return int(d.Int64N(int64(n))) }

// Between includes both ends.
func (d Dice) Between(low, high int64) int64 { return low + d.Int64N(high-low+1) }

// OneIn shrinks towards false.
func (d Dice) OneIn(n int) bool { return d.IntN(n) == n-1 }

// Bulk returns dice for data that is too long to shrink. Only their seed is a choice of d.
func (d Dice) Bulk() Dice { return Seeded(d.IntN(1 << 16)) }

// Perm returns the numbers from 0 to n-1 in any order.
func (d Dice) Perm(n int) []int {
	order := make([]int, n)
	for i := range order {
		j := i - d.IntN(i+1)
		order[i] = order[j]
		order[j] = i
	}
	return order
}
