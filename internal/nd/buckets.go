package nd

import (
	"math"
	"math/bits"
	"slices"

	"github.com/zarr/zarr/internal/base/buffer"
)

// buckets divides points by the cells of a grid, with a counting sort. The cells come
// in C order. The points in each keep their order, so that of two writes to one
// element the later one wins.
type buckets struct {
	dim    Dim
	rulers []ruler // for each axis of the points

	// A point's bucket is the number of its cell within the box of cells around all points.
	// Where that box is mostly empty, ranks gives numbers to just the cells in use.
	ranks []int

	sizes []int // of each bucket
	used  int   // how many are not empty
}

// A ruler finds the cells of the points along one axis.
type ruler struct {
	axis        Axis
	first, last int64  // the cells at the ends
	most        int64  // no coordinate within a cell is greater
	inverse     uint64 // 2^64 over the cells' one length, where a product with it divides exactly
}

func newRuler(axis Axis, least, most int64) ruler {
	r := ruler{axis: axis, first: axis.Find(least), last: axis.Find(most), most: most}
	if length := axis[0].Length; len(axis) == 1 && length > 1 && max(length, most) <= math.MaxUint32 {
		r.inverse = math.MaxUint64/uint64(length) + 1
	}
	if len(axis) == 1 {
		r.most = min(most, axis[0].Length-1)
	}
	return r
}

// cell returns the cell of a point along its axis number j.
func (b *buckets) cell(j, point int) int64 {
	return b.rulers[j].axis.Find(b.dim.Points.coord(j, point))
}

// measure takes a block of points, from a number on, along their axis number j. It extends
// their keys by that axis. If packed is set, it adds their coordinates within their cells to it.
func (b *buckets) measure(keys []int64, j, from int, packed []int64, shift uint8) {
	r := &b.rulers[j]
	c, words := b.dim.Points.column(j, from)
	first, across, inverse, length := r.first, r.last-r.first+1, r.inverse, r.axis[0].Length
	switch {
	case across == 1 && packed == nil:
	case inverse != 0 && packed == nil:
		for i := range keys {
			cell, _ := bits.Mul64(uint64(c.at(words, i)), inverse)
			keys[i] = keys[i]*across + int64(cell) - first
		}
	case inverse != 0:
		for i := range packed[:len(keys)] {
			coord := c.at(words, i)
			cell, _ := bits.Mul64(uint64(coord), inverse)
			keys[i] = keys[i]*across + int64(cell) - first
			packed[i] |= (coord - int64(cell)*length) << (shift & 63)
		}
	default:
		for i := range keys {
			cell, within := r.axis.locate(c.at(words, i))
			keys[i] = keys[i]*across + cell - first
			if packed != nil {
				packed[i] |= within << (shift & 63)
			}
		}
	}
}

// newBuckets counts the points in each cell. There is at least one point.
func newBuckets(d Dim, grid Grid) *buckets {
	p, n := d.Points, int(d.Count)
	b := &buckets{dim: d, rulers: make([]ruler, len(p.Axes))}
	cells, dense := b.enclose(grid, p.bounds)
	if !dense && p.packing != nil {
		cells, dense = b.enclose(grid, p.extent)
	}
	if !dense {
		cells = b.rank()
	}
	b.sizes = make([]int, cells)
	var keys [block]int64
	for from := 0; from < n; from += block {
		keys := keys[:min(block, n-from)]
		clear(keys)
		for j := 0; dense && j < len(b.rulers); j++ {
			b.measure(keys, j, from, nil, 0)
		}
		for _, key := range b.ranked(keys, from) {
			b.sizes[key]++
		}
	}
	for _, size := range b.sizes {
		b.used += min(size, 1)
	}
	return b
}

// enclose sets the rulers to a box around the points. It returns the number of cells in
// that, unless they are too many to give each a bucket.
func (b *buckets) enclose(grid Grid, limits func() (least, most []int64)) (cells int64, dense bool) {
	least, most := limits()
	across := make([]int64, len(b.rulers))
	for j, axis := range b.dim.Points.Axes {
		b.rulers[j] = newRuler(grid[axis], least[j], most[j])
		across[j] = b.rulers[j].last - b.rulers[j].first + 1
	}
	return Product(b.dim.Count+block, across...)
}

// ranked replaces the keys of a block of points by their ranks, if those are in use.
func (b *buckets) ranked(keys []int64, from int) []int64 {
	if b.ranks != nil {
		for i := range keys {
			keys[i] = int64(b.ranks[from+i])
		}
	}
	return keys
}

// rank sets ranks, by a radix sort of the points, and returns the number of cells in use.
func (b *buckets) rank() (used int64) {
	n := int(b.dim.Count)
	order, next, cells := make([]int, n), make([]int, n), make([]int64, n)
	for i := range order {
		order[i] = i
	}
	digit := min(max(bits.Len(uint(n)), 4), 11)
	starts, mask := make([]int, 1<<digit), int64(1)<<digit-1
	for j, r := range slices.Backward(b.rulers) {
		for i := range cells {
			cells[i] = b.cell(j, i) - r.first
		}
		for shift := 0; (r.last-r.first)>>shift > 0; shift += digit {
			clear(starts)
			for _, cell := range cells {
				starts[cell>>shift&mask]++
			}
			sizesToStarts(starts)
			for _, point := range order {
				at := &starts[cells[point]>>shift&mask]
				next[*at] = point
				*at++
			}
			order, next = next, order
		}
	}
	b.ranks = next
	last := slices.Repeat([]int64{-1}, len(b.rulers))
	for _, point := range order {
		var moved int64
		for j := range b.rulers {
			if cell := b.cell(j, point); cell != last[j] {
				last[j], moved = cell, 1
			}
		}
		used += moved
		b.ranks[point] = int(used - 1)
	}
	return used
}

// sizesToStarts replaces each size by the sum of those before it.
func sizesToStarts(sizes []int) {
	start := 0
	for i, size := range sizes {
		sizes[i] = start
		start += size
	}
}

// pieces moves the points into their buckets, and returns those that are not empty.
// It uses up b.
func (b *buckets) pieces() []piece {
	p, n := b.dim.Points, int(b.dim.Count)
	pack := &packing{fields: make([]field, 0, len(b.rulers))}
	for _, r := range b.rulers {
		pack.add(r.most)
	}
	coords, places := buffer.Make[int64](n*pack.words), buffer.Make[int64](n)
	next := b.sizes // for each bucket, where its next point goes
	sizesToStarts(next)
	var keys [block]int64
	size := min(block, n)
	words := make([]int64, size*pack.words) // the first word of each point of a block, then the second
	sample := make([]int, len(next))        // for each bucket, one of its points
	for from := 0; from < n; from += block {
		keys := keys[:min(block, n-from)]
		clear(keys)
		clear(words)
		for j, f := range pack.fields {
			b.measure(keys, j, from, words[f.word*size:], f.shift)
		}
		for i, key := range b.ranked(keys, from) {
			at := next[key]
			next[key], sample[key] = at+1, from+i
			places[at], coords[at*pack.words] = b.dim.Place(int64(from+i)), words[i]
			for w := 1; w < pack.words; w++ {
				coords[at*pack.words+w] = words[w*size+i]
			}
		}
	}

	pieces, points, cells := make([]piece, 0, b.used), make([]Points, b.used), make([]int64, 0, b.used*len(p.Axes))
	start := 0
	for key, end := range next {
		if end == start {
			continue
		}
		for j := range b.rulers {
			cells = append(cells, b.cell(j, sample[key]))
		}
		local := &points[len(pieces)]
		*local = Points{p.Axes, coords[start*pack.words : end*pack.words], places[start:end:end], pack}
		pieces = append(pieces, piece{
			dim:   Dim{Axis: b.dim.Axis, Count: int64(end - start), Points: local},
			cells: cells[len(cells)-len(p.Axes):],
		})
		start = end
	}
	return pieces
}
