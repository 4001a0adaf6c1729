package inspect

import (
	"encoding/binary"
	"iter"
	"maps"
	"math/big"
	"slices"

	"github.com/zarr/zarr/internal/nd/index"
)

// A box is a rectangular part of an array.
type box struct{ origin, shape []int64 }

func whole(shape []int64) box { return box{make([]int64, len(shape)), shape} }

func (b box) picks() index.Picks { return index.Box(b.origin, b.shape) }

func (b box) holds(axis int, coords []int64) bool {
	for i, at := range coords {
		if at -= b.origin[axis+i]; at < 0 || at >= b.shape[axis+i] {
			return false
		}
	}
	return true
}

// clip returns the picked elements that lie in b, in some order, and whether there are any.
// It uses the memory of dst.
func (b box) clip(dst, picks index.Picks) (index.Picks, bool) {
	dst = dst[:0]
	for _, p := range picks {
		if p.Dropped = false; p.Width > 0 {
			all := p.Coords
			p.Coords, p.Count = nil, 0
			for point := range slices.Chunk(all, p.Width) {
				if b.holds(p.Axis, point) {
					p.Coords, p.Count = append(p.Coords, point...), p.Count+1
				}
			}
		} else {
			if p.Step < 0 {
				p.Start, p.Step = p.Start+(p.Count-1)*p.Step, -p.Step
			}
			before := func(end int64) int64 {
				if end <= p.Start {
					return 0
				}
				return min((end-p.Start-1)/p.Step+1, p.Count)
			}
			from, to := before(b.origin[p.Axis]), before(b.origin[p.Axis]+b.shape[p.Axis])
			p.Start, p.Count = p.Start+from*p.Step, to-from
		}
		if p.Count == 0 {
			return dst, false
		}
		dst = append(dst, p)
	}
	return dst, true
}

// unravel sets coords to the position of element i of a shape, in C order.
func unravel(coords []int64, i int64, shape []int64) {
	for axis, length := range slices.Backward(shape) {
		coords[axis], i = i%length, i/length
	}
}

// A cover is a set of the tiles into which a box is divided.
type cover struct {
	bounds box
	tile   []int64
	tiles  map[string]struct{} // by their coordinates, big-endian so that they sort in C order
}

func newCover(bounds box, tile []int64) *cover { return &cover{bounds, tile, map[string]struct{}{}} }

// span returns the tiles that a box touches, as a box of their coordinates.
func (c *cover) span(b box) box {
	span := box{make([]int64, len(c.tile)), make([]int64, len(c.tile))}
	for axis, length := range c.tile {
		from := b.origin[axis] - c.bounds.origin[axis]
		last := min(from+b.shape[axis], c.bounds.shape[axis]) - 1
		span.origin[axis], span.shape[axis] = from/length, last/length-from/length+1
	}
	return span
}

// size returns the number of tiles, in the set or not.
func (c *cover) size() *big.Int { return volume(c.span(c.bounds).shape) }

// keys yields the tiles that a box touches, in C order.
func (c *cover) keys(b box) iter.Seq[string] {
	span := c.span(b)
	return func(yield func(string) bool) {
		var from func(axis int, key []byte) bool
		from = func(axis int, key []byte) bool {
			if axis == len(span.shape) {
				return yield(string(key))
			}
			for i := range span.shape[axis] {
				if !from(axis+1, binary.BigEndian.AppendUint64(key, uint64(span.origin[axis]+i))) {
					return false
				}
			}
			return true
		}
		from(0, make([]byte, 0, 8*len(span.shape)))
	}
}

// add puts in the tiles that a box touches.
func (c *cover) add(b box) {
	for key := range c.keys(b) {
		c.tiles[key] = struct{}{}
	}
}

// addFirst puts in the first n tiles that are not there yet.
func (c *cover) addFirst(n int) {
	n += len(c.tiles)
	for key := range c.keys(c.bounds) {
		if len(c.tiles) >= n {
			return
		}
		c.tiles[key] = struct{}{}
	}
}

// boxes yields the tiles of the set in C order, each cut to the bounds.
func (c *cover) boxes() iter.Seq[box] {
	return func(yield func(box) bool) {
		for _, key := range slices.Sorted(maps.Keys(c.tiles)) {
			b := box{make([]int64, len(c.tile)), make([]int64, len(c.tile))}
			for axis, length := range c.tile {
				from := int64(binary.BigEndian.Uint64([]byte(key[8*axis:][:8]))) * length
				b.origin[axis], b.shape[axis] = c.bounds.origin[axis]+from, min(length, c.bounds.shape[axis]-from)
			}
			if !yield(b) {
				return
			}
		}
	}
}
