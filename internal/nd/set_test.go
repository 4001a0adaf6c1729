package nd

import (
	"slices"
	"testing"

	"github.com/zarr/zarr/internal/testkit/proptest"
)

func TestASetYieldsWhatWasAddedInOrder(t *testing.T) {
	proptest.Check(t, 100, func(t *proptest.T) {
		shape := make([]int64, t.IntN(4))
		for axis := range shape {
			shape[axis] = []int64{1, 3, 70, 1 << 40}[t.IntN(4)]
		}
		s := NewSet(shape, 1<<20)
		var want [][]int64
		for range t.IntN(20) {
			at := []int64{}
			for _, length := range shape {
				at = append(at, t.Int64N(length))
			}
			known := slices.ContainsFunc(want, func(other []int64) bool { return slices.Equal(at, other) })
			if s.Has(at) != known || !s.Add(at) || !s.Has(at) {
				t.Fatalf("at %v", at)
			} else if !known {
				want = append(want, at)
			}
		}
		slices.SortFunc(want, slices.Compare)
		skip := t.IntN(len(want) + 1)
		if got := slices.Collect(s.From(int64(skip))); !slices.EqualFunc(got, want[skip:], slices.Equal) || s.Len() != int64(len(want)) {
			t.Fatalf("got %v of %d, want %v", got, s.Len(), want[skip:])
		}
	})
}

func TestASetKeepsToItsMemory(t *testing.T) {
	s := NewSet([]int64{1 << 40}, 100*wordBytes)
	for i := int64(0); s.Add([]int64{i << 10}); {
		i++
	}
	if s.Len() != 100 || !s.Add([]int64{1}) {
		t.Errorf("it holds %d, or takes no neighbor", s.Len())
	}
}
