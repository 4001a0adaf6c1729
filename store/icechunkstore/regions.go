package icechunkstore

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"sort"
)

// A region is the box of an array's chunks that one manifest holds.
type region struct {
	manifest id
	extents  []byte // for each axis its start and its end, as two uint32
}

// span returns the region's extent on an axis. Like Icechunk, it takes one that is left out for the whole axis.
func (r *region) span(axis int) (from, to int64) {
	if len(r.extents) < 8*(axis+1) {
		return 0, math.MaxInt64
	}
	return int64(binary.LittleEndian.Uint32(r.extents[8*axis:])), int64(binary.LittleEndian.Uint32(r.extents[8*axis+4:]))
}

func (r *region) contains(coords []int64) bool {
	for axis, at := range coords {
		if from, to := r.span(axis); at < from || at >= to {
			return false
		}
	}
	return true
}

// regions finds a chunk's manifest without a look at all of them. They are sorted along the axis on
// which they overlap least, so only those that share the chunk's place there have to be tried.
type regions struct {
	list    []region // as the snapshot has them
	axis    int
	byStart []stretch
}

type stretch struct {
	from  int64
	reach int64 // the furthest end of this region and those before it
	place int   // in the list
}

func newRegions(list []region, rank int) *regions {
	r := &regions{list: list, byStart: make([]stretch, len(list))}
	least := math.Inf(1)
	for axis := range rank {
		if depth := r.depth(axis); depth < least {
			r.axis, least = axis, depth
		}
	}
	for i := range list {
		from, to := list[i].span(r.axis)
		r.byStart[i] = stretch{from, to, i}
	}
	slices.SortFunc(r.byStart, func(a, b stretch) int { return cmp.Compare(a.from, b.from) })
	for i := 1; i < len(list); i++ {
		r.byStart[i].reach = max(r.byStart[i].reach, r.byStart[i-1].reach)
	}
	return r
}

// depth returns how many regions cover a place on an axis, on average.
func (r *regions) depth(axis int) float64 {
	first, last, sum := int64(math.MaxInt64), int64(0), 0.0
	for i := range r.list {
		from, to := r.list[i].span(axis)
		first, last, sum = min(first, from), max(last, to), sum+float64(to-from)
	}
	return sum / float64(max(last-first, 1))
}

// find returns the region that holds a chunk, or nil. None should overlap; if some do, the first counts, as in Icechunk.
func (r *regions) find(coords []int64) *region {
	if len(coords) == 0 && len(r.list) > 0 {
		return &r.list[0]
	}
	first := len(r.list)
	after := sort.Search(len(r.byStart), func(i int) bool { return r.byStart[i].from > coords[r.axis] })
	for i := after - 1; i >= 0 && r.byStart[i].reach > coords[r.axis]; i-- {
		if place := r.byStart[i].place; place < first && r.list[place].contains(coords) {
			first = place
		}
	}
	if first == len(r.list) {
		return nil
	}
	return &r.list[first]
}
