package nd

import (
	"math"
	"math/bits"
	"slices"
)

// Points lists positions on one or more axes, in any order and with repeats.
type Points struct {
	Axes   []int
	Coords []int64 // one per axis, point after point, unless this package has packed them
	Places []int64 // or nil, where they lie the dimension's Stride apart

	packing *packing // or nil
}

func (p *Points) len() int {
	if p.packing == nil {
		return len(p.Coords) / len(p.Axes)
	}
	return len(p.Coords) / p.packing.words
}

// A packing lays the coordinates of a point side by side in the bits of a few words.
// One holds them all unless the axes span some 2^63 positions.
type packing struct {
	words  int
	fields []field // for each axis
}

// A field is the bits of a word that hold one coordinate.
type field struct {
	word  int
	shift uint8
	mask  int64
	most  int64 // no coordinate is greater
}

// add appends a field for the coordinates from 0 to most.
func (p *packing) add(most int64) {
	width := bits.Len64(uint64(most))
	f := field{word: p.words, mask: 1<<width - 1, most: most}
	if p.words > 0 {
		last := p.fields[len(p.fields)-1]
		if used := int(last.shift) + bits.Len64(uint64(last.mask)); used+width < 64 {
			f.word, f.shift = last.word, uint8(used)
		}
	}
	p.words = f.word + 1
	p.fields = append(p.fields, f)
}

// A column says how to take the coordinates on one axis from the words of points. It
// is small enough for the compiler to keep in registers.
type column struct {
	step  int // from one point's word to the next's
	shift uint8
	mask  int64
}

func (c column) at(words []int64, i int) int64 { return words[i*c.step] >> (c.shift & 63) & c.mask }

// column returns the coordinates on the axis Axes[j], from the point with the given number on.
func (p *Points) column(j, from int) (c column, words []int64) {
	if p.packing == nil {
		return column{len(p.Axes), 0, math.MaxInt64}, p.Coords[from*len(p.Axes)+j:]
	}
	f := &p.packing.fields[j]
	return column{p.packing.words, f.shift, f.mask}, p.Coords[from*p.packing.words+f.word:]
}

// coord returns the coordinate of a point on the axis Axes[j].
func (p *Points) coord(j, point int) int64 {
	c, words := p.column(j, point)
	return c.at(words, 0)
}

// extent returns the least and the greatest coordinate on each of Axes.
func (p *Points) extent() (least, most []int64) {
	least, most = slices.Repeat([]int64{math.MaxInt64}, len(p.Axes)), make([]int64, len(p.Axes))
	for from := 0; from < p.len(); from += block {
		for j := range p.Axes {
			c, words := p.column(j, from)
			low, high := least[j], most[j]
			for i := range min(block, p.len()-from) {
				if coord := c.at(words, i); coord < low || coord > high {
					low, high = min(low, coord), max(high, coord)
				}
			}
			least[j], most[j] = low, high
		}
	}
	return least, most
}

// bounds is extent, or else wider limits that are known without a look at the points.
func (p *Points) bounds() (least, most []int64) {
	if p.packing == nil {
		return p.extent()
	}
	least, most = make([]int64, len(p.Axes)), make([]int64, len(p.Axes))
	for j, f := range p.packing.fields {
		most[j] = f.most
	}
	return least, most
}

// block is how many points are taken at a time, an axis after another, so that the
// loops are simple and what they pass on stays in the processor's cache.
const block = 256

// offsets returns where each point lies in an array with the given strides.
func (p *Points) offsets(strides []int64) []int64 {
	return p.someOffsets(make([]int64, p.len()), 0, strides)
}

// someOffsets is offsets for the points from a number on, as far as room goes.
func (p *Points) someOffsets(room []int64, from int, strides []int64) []int64 {
	offsets := room[:min(len(room), p.len()-from)]
	clear(offsets)
	for j := 0; j < len(p.Axes) && len(offsets) > 0; j++ {
		c, words := p.column(j, from)
		stride := strides[p.Axes[j]]
		for i := range offsets {
			offsets[i] += c.at(words, i) * stride
		}
	}
	return offsets
}

// span returns the least and the greatest of the offsets.
func (p *Points) span(strides []int64) (least, most int64) {
	var room [block]int64
	least, most = math.MaxInt64, math.MinInt64
	for from := 0; from < p.len(); from += block {
		for _, offset := range p.someOffsets(room[:], from, strides) {
			least, most = min(least, offset), max(most, offset)
		}
	}
	return least, most
}

// cover reports whether every position on the points' axes of shape is among them.
func (p *Points) cover(shape []int64) bool {
	missing := int64(1)
	for _, axis := range p.Axes {
		if shape[axis] > int64(p.len())/max(missing, 1) {
			return false
		}
		missing *= shape[axis]
	}
	strides, stride := make([]int64, len(shape)), int64(1)
	for _, axis := range p.Axes {
		strides[axis] = stride
		stride *= shape[axis]
	}
	var room [block]int64
	seen := make([]bool, missing)
	for from := 0; from < p.len(); from += block {
		for _, at := range p.someOffsets(room[:], from, strides) {
			if !seen[at] {
				seen[at] = true
				missing--
			}
		}
	}
	return missing == 0
}
