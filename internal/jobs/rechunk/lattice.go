package rechunk

import (
	"math"
	"slices"
	"sort"

	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
)

// A lattice is the cells of a source, as they fall in the copy.
type lattice struct {
	shape  []int64 // of the copy
	cell   []int64
	offset []int64 // how much of the first cell lies before the copy

	// uneven has the cells along those axes where they differ in length, as at the seams of a joined view.
	uneven map[int]unevenAxis
}

type unevenAxis struct {
	ends    []int64 // of the cells
	typical float64 // the length of the cell that an element lies in, on average
}

// maxUneven bounds the cells that are looked at one by one. Among more, the seams hardly count.
const maxUneven = 1 << 18

// follow notes where the chunks of a source fall, on the axes where they are not all of the lattice's length.
func (l *lattice) follow(picks index.Picks, chunks nd.Grid) {
	l.uneven = map[int]unevenAxis{}
	for i, p := range slices.DeleteFunc(slices.Clone(picks), func(p index.Pick) bool { return p.Dropped }) {
		axis := chunks[p.Axis]
		if p.Width > 0 || p.Step != 1 || l.cell[i] != slices.Max(axis.Lengths()) {
			continue
		}
		first, last := axis.Find(p.Start), axis.Find(p.Start+p.Count-1)
		if len(axis) == 1 || len(axis) == 2 && axis[1].Count == 1 && axis[1].Length < axis[0].Length || last-first > maxUneven {
			continue
		}
		var u unevenAxis
		for cell, from := first, int64(0); cell <= last; cell++ {
			start, length := axis.Cell(cell)
			end := min(start+length-p.Start, p.Count)
			u.ends = append(u.ends, end)
			u.typical += float64(end-from) * float64(end-from) / float64(p.Count)
			from = end
		}
		l.uneven[i] = u
	}
}

func newLattice(picks index.Picks, unit []int64) lattice {
	l := lattice{shape: picks.Shape()}
	for _, p := range picks {
		if p.Dropped {
			continue
		}
		cell, offset := unit[p.Axis], int64(0)
		switch {
		case p.Width > 0:
		case p.Step == 1:
			offset = p.Start % cell
		default:
			cell = nd.CeilDiv(cell, max(p.Step, -p.Step))
		}
		l.cell, l.offset = append(l.cell, cell), append(l.offset, offset)
	}
	return l
}

// rereads returns how often a cell is read, on average, if boxes of the given shape are read apart.
func (l lattice) rereads(shape []int64) float64 {
	times := 1.0
	for i, length := range shape {
		cuts := nd.CeilDiv(l.shape[i], length) - 1
		if u, ok := l.uneven[i]; ok {
			times *= 1 + float64(cuts)*(u.typical-1)/float64(l.shape[i])
			continue
		}
		if common := nd.GCD(length, l.cell[i]); l.offset[i]%common == 0 {
			cuts -= cuts / (l.cell[i] / common) // those that fall between two cells
		}
		times *= 1 + float64(cuts)/float64(nd.CeilDiv(l.shape[i]+l.offset[i], l.cell[i]))
	}
	return times
}

// grow returns a multiple of unit that fits, and has at most the given rereads if it can.
// Each step takes the axis that saves the most for its memory.
func (l lattice) grow(unit []int64, enough float64, fits func([]int64) bool) []int64 {
	shape := slices.Clone(unit)
	for l.rereads(shape) > enough {
		var best []int64
		var bestGain float64
		for axis, u := range slices.Backward(unit) {
			all := roundUp(l.shape[axis], u)
			lengths := []int64{all, min(roundUp(l.cell[axis], u), all), 2 * min(shape[axis], all/u/2*u)}
			if factor := l.cell[axis] / nd.GCD(u, l.cell[axis]); factor < all/u {
				lengths = append(lengths, factor*u)
			}
			for _, length := range lengths {
				next := stretch(shape, axis, u, length, fits)
				if next[axis] == shape[axis] {
					continue
				}
				cost := math.Log(float64(next[axis]) / float64(shape[axis]))
				// The margin lets the later axis win a tie, which gives long runs in memory.
				if gain := math.Log(l.rereads(shape)/l.rereads(next)) / cost; gain > bestGain*1.05 {
					best, bestGain = next, gain
				}
			}
		}
		if best == nil {
			break
		}
		shape = best
	}
	return shape
}

// stretch returns shape with one axis longer by steps, up to most, as far as that fits.
func stretch(shape []int64, axis int, step, most int64, fits func([]int64) bool) []int64 {
	out, from := slices.Clone(shape), shape[axis]
	steps := sort.Search(int(min(max(most-from, 0)/step, math.MaxInt32)), func(n int) bool {
		out[axis] = from + int64(n+1)*step
		return !fits(out)
	})
	out[axis] = from + int64(steps)*step
	return out
}

// widen returns a multiple of shape that is nearer to target, from the last axis on.
func widen(shape, target []int64, fits func([]int64) bool) []int64 {
	for axis, step := range slices.Backward(shape) {
		shape = stretch(shape, axis, step, roundUp(target[axis], step), fits)
	}
	return shape
}

// grid returns boxes of the given shape that start where cells do.
func (l lattice) grid(shape []int64) nd.Grid {
	grid := nd.Regular(shape)
	for i, length := range shape {
		if u, ok := l.uneven[i]; ok {
			grid[i] = u.gather(length)
		} else if first := length - l.offset[i]; first > 0 && first < length && first < l.shape[i] {
			axis, _ := nd.Axis{}.Append(first, 1) // no sum passes two lengths of an axis
			grid[i], _ = axis.Append(length, nd.CeilDiv(l.shape[i]-first, length))
		}
	}
	return grid
}

// gather returns stretches of whole cells, each as long as it can be within a length that no cell exceeds.
func (u unevenAxis) gather(length int64) (axis nd.Axis) {
	for i, end := range u.ends {
		if start := axis.End(); i+1 == len(u.ends) || u.ends[i+1]-start > length {
			axis, _ = axis.Append(end-start, 1) // they add up to the length of an array
		}
	}
	return axis
}

// between returns the shapes of the boxes that lead from one shape to another, so that no
// box falls into more than about the given number of pieces on its way to the next.
func between(from, to []int64, pieces float64) (shapes [][]int64) {
	apart, together := 1.0, 1.0
	for i := range from {
		ratio := float64(from[i]) / float64(to[i])
		apart, together = apart*max(ratio, 1), together*max(1/ratio, 1)
	}
	steps := math.Ceil(math.Log(max(apart, together)) / math.Log(pieces))
	for step := 1.0; step < steps; step++ {
		shape := make([]int64, len(from))
		for i := range shape {
			shape[i] = max(int64(float64(from[i])*math.Pow(float64(to[i])/float64(from[i]), step/steps)+1e-9), 1)
		}
		shapes = append(shapes, shape)
	}
	return shapes
}

func roundUp(a, b int64) int64 { return nd.CeilDiv(a, b) * b }
