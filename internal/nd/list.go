package nd

import "github.com/zarr/zarr/internal/base/buffer"

// A List holds the coordinates of points, packed.
type List struct {
	words   []int64
	packing *packing
}

// NewList returns a list of count points on axes of the given lengths, all at the origin.
func NewList(count int, lengths []int64) List {
	p := new(packing)
	for _, length := range lengths {
		p.add(max(length-1, 0))
	}
	return List{buffer.Make[int64](count * p.words), p}
}

// Set gives the points from a number on their coordinates on the list's axis j. Each is
// set only once, and lies within that axis.
func (l List) Set(j, from int, coords ...int64) {
	step, f := l.packing.words, &l.packing.fields[j]
	words, shift := l.words[from*step+f.word:], f.shift&63
	for i, coord := range coords {
		words[i*step] |= coord << shift
	}
}

// At returns the coordinate of a point on the list's axis j.
func (l List) At(j int, point int64) int64 {
	f := &l.packing.fields[j]
	return l.words[int(point)*l.packing.words+f.word] >> f.shift & f.mask
}

// Part returns count points, from a number on.
func (l List) Part(from, count int64) List {
	l.words = l.words[int(from)*l.packing.words:][:int(count)*l.packing.words]
	return l
}

// Take returns a list of the points with the given numbers.
func (l List) Take(points []int64) List {
	words := make([]int64, 0, len(points)*l.packing.words)
	for _, point := range points {
		words = append(words, l.Part(point, 1).words...)
	}
	return List{words, l.packing}
}

// On returns the list as points on the axes from first on.
func (l List) On(first int) *Points {
	p := &Points{Axes: make([]int, len(l.packing.fields)), Coords: l.words, packing: l.packing}
	for j := range p.Axes {
		p.Axes[j] = first + j
	}
	return p
}
