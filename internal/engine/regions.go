package engine

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/nd"
)

// A Region is selected elements, and the buffer that has their places.
type Region struct {
	nd.Selection
	Values dtype.Values

	// cached marks a chunk that the cache has, or that another read is loading. It is not read, but
	// counts when requests are planned, since a hole between its neighbors would turn their one request into two.
	cached bool
}

// Regions are what a walk reads or writes. Where they overlap, a write stores the last.
type Regions []Region

// One returns a single region.
func One(sel nd.Selection, values dtype.Values) Regions {
	return Regions{{Selection: sel, Values: values}}
}

// Reach returns a selection that ends, on each axis, where the furthest region does.
func (rs Regions) Reach(rank int) nd.Selection {
	if len(rs) == 1 {
		return rs[0].Selection
	}
	ends := make([]int64, rank)
	for i := range rs {
		for axis := range ends {
			ends[axis] = max(ends[axis], rs[i].End(axis))
		}
	}
	return nd.All(ends)
}

// count returns how many elements are selected, with repeats.
func (rs Regions) count() (n int64) {
	for i := range rs {
		n += min(rs[i].Len(), math.MaxInt64-n)
	}
	return n
}

// cover reports whether one region picks every element of a shape.
func (rs Regions) cover(shape []int64) bool {
	for i := range rs {
		if rs[i].Covers(shape) {
			return true
		}
	}
	return false
}

func (rs Regions) allCached() bool {
	for i := range rs {
		if !rs[i].cached {
			return false
		}
	}
	return true
}

func (rs Regions) permuted(order []int) Regions {
	rs = slices.Clone(rs)
	for i := range rs {
		rs[i].Selection = rs[i].Permuted(order)
	}
	return rs
}

// packed returns the same elements, each region's one after another in scratch space of its own.
func (rs Regions) packed(size int) Regions {
	rs = slices.Clone(rs)
	for i := range rs {
		if !rs[i].cached {
			rs[i] = Region{Selection: rs[i].Packed(), Values: scratch(size, rs[i].Len())}
		}
	}
	return rs
}

// release gives back the scratch space of what packed returned.
func (rs Regions) release() {
	for i := range rs {
		release(rs[i].Values)
	}
}

// takeFrom reads the regions from an array in memory, which values holds from element first on.
func (rs Regions) takeFrom(values dtype.Values, strides []int64, first int64, size int) {
	for i := range rs {
		if r := &rs[i]; !r.cached {
			nd.Copy(r.InBuffer(r.Values), r.InArray(values, strides, first), size)
		}
	}
}

// span returns the first selected element of an array with the given strides, and the one after the last.
func (rs Regions) span(strides []int64) (from, to int64) {
	from = math.MaxInt64
	for i := range rs {
		start, end := rs[i].Span(strides)
		from, to = min(from, start), max(to, end)
	}
	return from, to
}

// chunks returns how many separately decoded chunks the regions touch.
func (rs Regions) chunks(c *chain.Chain) int64 {
	if !c.Divided() {
		return 1
	}
	return int64(rs.split(nd.Regular(c.ChunkShape())).len())
}

// touchAll reports whether the regions touch every chunk within a shape.
func (rs Regions) touchAll(c *chain.Chain, shape []int64) bool {
	return rs.chunks(c) == One(nd.All(shape), dtype.Values{}).chunks(c)
}

// amountTo reports whether the regions take as many elements as a shape has, from all of
// its chunks, so that to fetch all of it costs no more than was asked for.
func (rs Regions) amountTo(c *chain.Chain, shape []int64) bool {
	return rs.cover(shape) || rs.count() >= nd.All(shape).Len() && rs.touchAll(c, shape)
}

// Objects returns how many cells of a grid the regions touch.
func (rs Regions) Objects(grid nd.Grid) int { return rs.split(grid).len() }

// A division is regions divided by a grid, into the cells that hold a selected element.
type division struct {
	whole Regions
	parts []*nd.Parts // of each region

	// cells lists the parts that fall into each cell. It is nil for a single region, whose
	// parts are the cells, so that nothing is kept for each of those.
	cells [][]partNumber
}

type partNumber struct{ region, part int }

// A cell is one of a division. It can be reused from one call of at to the next.
type cell struct {
	coords  []int64
	regions Regions // in the cell's coordinates, and in their order
	parts   []nd.Part
}

func (rs Regions) split(grid nd.Grid) division {
	d := division{whole: rs, parts: make([]*nd.Parts, len(rs))}
	for i := range rs {
		d.parts[i] = rs[i].Split(grid)
	}
	if len(rs) == 1 {
		return d
	}
	numbers := map[string]int{} // of the cells, by their coordinates
	var name []byte
	for region, parts := range d.parts {
		for i, part := range parts.All() {
			name = appendCoords(name[:0], part.Coords)
			n, known := numbers[string(name)]
			if !known {
				n = len(d.cells)
				numbers[string(name)] = n
				d.cells = append(d.cells, nil)
			}
			d.cells[n] = append(d.cells[n], partNumber{region, i})
		}
	}
	return d
}

func appendCoords(name []byte, coords []int64) []byte {
	for _, coord := range coords {
		name = binary.AppendVarint(name, coord)
	}
	return name
}

func (d division) len() int {
	if len(d.whole) == 1 {
		return d.parts[0].Len()
	}
	return len(d.cells)
}

// at sets c to cell number i.
func (d division) at(i int, c *cell) {
	numbers := []partNumber{{0, i}}
	if len(d.whole) > 1 {
		numbers = d.cells[i]
	}
	if len(c.parts) < len(numbers) {
		c.parts, c.regions = make([]nd.Part, len(numbers)), make(Regions, len(numbers))
	}
	c.regions = c.regions[:len(numbers)]
	for j, n := range numbers {
		d.parts[n.region].At(n.part, &c.parts[j])
		c.regions[j] = d.whole[n.region]
		c.regions[j].Selection = c.parts[j].Selection
	}
	c.coords = c.parts[0].Coords
}
