package nd

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/zarr/zarr/internal/testkit/proptest"
)

// Every box of these tests lies within this many elements of the origin.
const space = 10

func drawBox(t *proptest.T, rank int) Box {
	b := Box{make([]int64, rank), make([]int64, rank)}
	for i := range rank {
		b.Origin[i] = t.Between(0, 4)
		if !t.OneIn(12) {
			b.Shape[i] = t.Between(1, space-4)
		}
	}
	t.Log(b)
	return b
}

func (b Box) has(at []int64) bool {
	for i := range at {
		if at[i] < b.Origin[i] || at[i] >= b.Origin[i]+b.Shape[i] {
			return false
		}
	}
	return true
}

// positionsWhere tries every position of the space, in C order.
func positionsWhere(rank int, keep func(at []int64) bool) (kept [][]int64) {
	var visit func(at []int64)
	visit = func(at []int64) {
		if len(at) < rank {
			for i := range int64(space) {
				visit(append(at, i))
			}
		} else if keep(at) {
			kept = append(kept, slices.Clone(at))
		}
	}
	visit([]int64{})
	return kept
}

func elementsOf(b Box) [][]int64 { return positionsWhere(len(b.Shape), b.has) }

func same(t testing.TB, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func TestABoxListsItsElementsInCOrder(t *testing.T) {
	proptest.Check(t, 200, func(t *proptest.T) {
		b := drawBox(t, t.IntN(4))
		want := elementsOf(b)
		var got [][]int64
		for at := range b.Positions() {
			got = append(got, slices.Clone(at))
		}
		same(t, "Positions", got, want)
		for n, at := range want {
			same(t, "Position", b.Position(int64(n)), at)
		}
		same(t, "Len", b.Len(), len(want))
		same(t, "Empty", b.Empty(), len(want) == 0)
		same(t, "Volume", Volume(b.Shape), float64(len(want)))
		same(t, "Count", Count(b.Shape).Int64(), int64(len(want)))
	})
}

func TestCountGoesPastInt64(t *testing.T) {
	shape := []int64{1 << 62, 1 << 62, 3}
	same(t, "Count", Count(shape).Text(16), "3"+"0000000000000000000000000000000")
	same(t, "Volume", Volume(shape), math.Ldexp(3, 124))
}

func TestIntersectHasTheElementsOfBoth(t *testing.T) {
	proptest.Check(t, 200, func(t *proptest.T) {
		rank := t.IntN(4)
		a, b := drawBox(t, rank), drawBox(t, rank)
		want := positionsWhere(rank, func(at []int64) bool { return a.has(at) && b.has(at) })
		same(t, "elements", elementsOf(a.Intersect(b)), want)
		same(t, "Len", a.Intersect(b).Len(), len(want))
	})
}

func TestJoinIsTheLeastBoxAroundBoth(t *testing.T) {
	proptest.Check(t, 200, func(t *proptest.T) {
		rank := t.IntN(4)
		a, b := drawBox(t, rank), drawBox(t, rank)
		if a.Empty() || b.Empty() {
			t.Skip("an empty box has no elements to go around")
		}
		joined := a.Join(b)
		for axis := range rank {
			var coords []int64
			for _, at := range slices.Concat(elementsOf(a), elementsOf(b)) {
				coords = append(coords, at[axis])
			}
			same(t, "first", joined.Origin[axis], slices.Min(coords))
			same(t, "last", joined.Origin[axis]+joined.Shape[axis]-1, slices.Max(coords))
		}
	})
}

func TestSplitGivesThePartOfABoxInEachCellThatItTouches(t *testing.T) {
	proptest.Check(t, 100, func(t *proptest.T) {
		rank := t.IntN(4)
		b := drawBox(t, rank)
		grid := make(Grid, rank)
		cellOf := make([][]int64, rank) // by axis and position
		for axis := range grid {
			regular := t.OneIn(2)
			length := t.Between(1, 5)
			for cell := int64(0); len(cellOf[axis]) < space; cell++ {
				if !regular {
					length = t.Between(1, 5)
				}
				grid[axis], _ = grid[axis].Append(length, 1)
				cellOf[axis] = append(cellOf[axis], slices.Repeat([]int64{cell}, int(length))...)
			}
			if regular {
				grid[axis] = Regular([]int64{length})[0]
			}
		}
		t.Log("cells", cellOf)

		byCell := map[[3]int64][][]int64{}
		for _, at := range elementsOf(b) {
			var cell [3]int64
			for axis := range at {
				cell[axis] = cellOf[axis][at[axis]]
			}
			byCell[cell] = append(byCell[cell], at)
		}
		var got, want [][][]int64
		touched := positionsWhere(rank, func(coords []int64) bool {
			var cell [3]int64
			copy(cell[:], coords)
			if byCell[cell] != nil {
				want = append(want, byCell[cell])
			}
			return byCell[cell] != nil
		})
		same(t, "Cells", elementsOf(b.Cells(grid)), touched)
		for part := range b.Split(grid) {
			got = append(got, elementsOf(part))
		}
		same(t, "Split", got, want)
	})
}

func TestWithinGivesEachElementItsPlaceInTheOuterBox(t *testing.T) {
	proptest.Check(t, 200, func(t *proptest.T) {
		rank := t.IntN(4)
		outer := drawBox(t, rank)
		b := drawBox(t, rank).Intersect(outer)
		sel := b.Within(outer)
		same(t, "Len", sel.Len(), int64(b.Len()))
		for want, at := range elementsOf(outer) {
			if !b.has(at) {
				continue
			}
			place := sel.Base
			for axis, d := range sel.Dims {
				same(t, "start, step and count", []int64{d.Start, d.Step, d.Count}, []int64{b.Origin[axis], 1, b.Shape[axis]})
				place += (at[axis] - d.Start) * d.Stride
			}
			same(t, "place", place, int64(want))
		}
	})
}
