package nd

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit/proptest"
)

// listOf selects points on all axes, with their numbers as places. It packs them if it is given a shape.
func listOf(points [][]int64, shape []int64) Selection {
	p := &Points{Coords: slices.Concat(points...)}
	for axis := range points[0] {
		p.Axes = append(p.Axes, axis)
	}
	if shape != nil {
		list := NewList(len(points), shape)
		for i, point := range points {
			for j, coord := range point {
				list.Set(j, i, coord)
			}
		}
		p = list.On(0)
	}
	return Selection{Dims: []Dim{{Count: int64(len(points)), Stride: 1, Points: p}}}
}

// drawGrid returns a grid that reaches over shape, with cells of any size.
func drawGrid(t *proptest.T, shape []int64) Grid {
	grid := make(Grid, len(shape))
	for i, length := range shape {
		cell := func() int64 { return t.Between(1, max(1, length>>t.IntN(4)>>(t.IntN(2)*t.IntN(62)))) }
		if t.OneIn(3) {
			for runs := t.IntN(9); grid[i].End() < length; runs-- {
				n := cell()
				count := CeilDiv(length-grid[i].End(), n)
				if runs > 0 {
					count = t.Between(1, CeilDiv(count, 4))
				}
				grid[i], _ = grid[i].Append(n, count)
			}
		} else {
			grid[i] = Regular([]int64{cell()})[0]
		}
	}
	return grid
}

// checkSplit divides a list by a grid, and each part again, to the given depth.
func checkSplit(t *proptest.T, sel Selection, points [][]int64, shape []int64, depth int) {
	grid, within := drawGrid(t, shape), make([][]int64, len(points))
	parts, seen := sel.Split(grid), int64(0)
	var before []int64
	for i, part := range parts.All() {
		if slices.Compare(before, part.Coords) >= 0 {
			t.Fatalf("cell %v follows %v", part.Coords, before)
		}
		before = slices.Clone(part.Coords)
		box, p := grid.Cell(part.Coords), part.Dims[0].Points
		if len(p.Places) == 0 || part.Len() != int64(len(p.Places)) || !slices.IsSorted(p.Places) {
			t.Fatalf("cell %v has %d points, at %v", part.Coords, part.Len(), p.Places)
		}
		for k, place := range p.Places {
			for j, want := range points[place] {
				got := p.coord(j, k)
				if within[place] = append(within[place], got); got >= box.Shape[j] || box.Origin[j]+got != want || len(within[place]) != j+1 {
					t.Fatalf("the point %v is at %v in the cell %v", points[place], within[place], box)
				}
			}
		}
		seen += part.Len()
		if depth > 1 && i < 3 {
			checkSplit(t, part.Selection, within, box.Shape, depth-1)
		}
	}
	if seen != sel.Len() {
		t.Fatalf("the parts have %d of %d points", seen, sel.Len())
	}
}

func TestSplitGivesEachPointToItsCellInOrder(t *testing.T) {
	proptest.Check(t, 300, func(t *proptest.T) {
		shape := make([]int64, t.Between(1, 4))
		for i := range shape {
			shape[i] = t.Between(1, []int64{5, 300, math.MaxUint32 + 9, 1 << 61}[t.IntN(4)])
		}
		random := rand.New(rand.NewPCG(uint64(t.IntN(1000)), 0))
		points := make([][]int64, t.Between(1, 3*block))
		for i := range points {
			for _, length := range shape {
				points[i] = append(points[i], []int64{random.Int64N(length), length - 1}[random.IntN(8)/7])
			}
			if random.IntN(5) == 0 {
				points[i] = points[random.IntN(i+1)]
			}
		}
		checkSplit(t, listOf(points, [][]int64{nil, shape}[t.IntN(2)]), points, shape, 3)
	})
}

func TestPointsAreGatheredAndTheLastOfEqualOnesIsScattered(t *testing.T) {
	proptest.Check(t, 100, func(t *proptest.T) {
		size := []int64{1, 2, 3, 4, 8, 16}[t.IntN(6)]
		shape := []int64{t.Between(1, 20), t.Between(1, 20), 3}
		random := rand.New(rand.NewPCG(uint64(t.IntN(1000)), 0))
		points := make([][]int64, t.Between(1, 3*block))
		for i := range points {
			points[i] = []int64{random.Int64N(shape[0]), random.Int64N(shape[1])}
		}
		sel := listOf(points, shape[:2])
		sel.Base = 1
		sel.Dims = append(sel.Dims, Dim{Axis: 2, Start: 2, Step: 1, Count: 1, Stride: 1})
		values, strides := make([]byte, (sel.Len()+1)*size), Strides(shape)
		_, _ = rand.NewChaCha8([32]byte{}).Read(values[size:])
		wantArray, wantValues := make([]byte, shape[0]*strides[0]*size), make([]byte, len(values))
		for i, point := range points {
			copy(wantArray[(Offset(point, strides)+2)*size:][:size], values[int64(i+1)*size:])
		}
		for i, point := range points {
			copy(wantValues[int64(i+1)*size:][:size], wantArray[(Offset(point, strides)+2)*size:])
		}

		array, back := dtype.Values{Bytes: make([]byte, len(wantArray))}, dtype.Values{Bytes: make([]byte, len(values))}
		grid := drawGrid(t, shape)
		for _, part := range sel.Split(grid).All() {
			inArray := part.InArray(array, strides, -Offset(grid.Cell(part.Coords).Origin, strides))
			Copy(inArray, part.InBuffer(dtype.Values{Bytes: values}), int(size))
			Copy(part.InBuffer(back), inArray, int(size))
		}
		whole := dtype.Values{Bytes: make([]byte, len(values))}
		Copy(sel.InBuffer(whole), sel.InArray(array, strides, 0), int(size))
		if !bytes.Equal(whole.Bytes, back.Bytes) {
			t.Fatal("the undivided list gathers other values than its parts")
		}
		if !bytes.Equal(array.Bytes, wantArray) || !bytes.Equal(back.Bytes, wantValues) {
			t.Fatalf("the array is right: %t; the buffer: %t", bytes.Equal(array.Bytes, wantArray), bytes.Equal(back.Bytes, wantValues))
		}
	})
}

// BenchmarkSplitPoints divides a million points by shards, and each shard by chunks.
func BenchmarkSplitPoints(b *testing.B) {
	var uneven Axis
	for i := range int64(40) {
		uneven, _ = uneven.Append(10+i, 1)
	}
	for _, test := range []struct {
		name           string
		shape          []int64
		shards, chunks Grid
	}{
		{"cube", []int64{250, 500, 1000}, Regular([]int64{250, 250, 250}), Regular([]int64{50, 50, 50})},
		{"list", []int64{1e8}, Regular([]int64{1e7}), Regular([]int64{1e5})},
		{"uneven", []int64{1000, 1000}, Grid{uneven, uneven}, Regular([]int64{10, 10})},
		{"sparse", []int64{1e12, 1e12}, Regular([]int64{1000, 1000}), nil},
	} {
		b.Run(test.name, func(b *testing.B) {
			points := make([][]int64, 1e6)
			for i := range points {
				for _, length := range test.shape {
					points[i] = append(points[i], rand.Int64N(length))
				}
			}
			sel := listOf(points, test.shape)
			b.ReportAllocs()
			var chunk Part
			for b.Loop() {
				for _, shard := range sel.Split(test.shards).All() {
					if test.chunks != nil {
						shard.Split(test.chunks).At(0, &chunk)
					}
				}
			}
		})
	}
}
