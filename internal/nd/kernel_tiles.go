package nd

import "github.com/zarr/zarr/internal/base/buffer"

const (
	tileBytes   = 16 << 10 // bounds a tile, so that it stays in the first cache
	tileWidth   = 256      // bounds its rows in the destination, unless they are few
	cachedBytes = 2 << 20  // a source of this size is a chunk that has just been decoded
)

// transposes reports whether the source runs fastest along outer, and there is enough to fill a vector.
func transposes(outer, inner step, width int64) bool {
	return abs(outer.src) < abs(inner.src) && outer.count*width >= lane && outer.count*inner.count >= 64
}

// A tiler transposes planes by way of tiles. As a rule it first copies the source's rows of a
// tile together. That fetches them early from memory, and left at a stride that is a power of
// two, they would evict each other from the cache before they were used up.
type tiler struct {
	tile    plane // the one that waits until the next is known, which is then asked for early
	waiting bool
	scratch []byte
}

// plan divides the plane into equal tiles. The last in a row or column may overlap the one before.
func (t *tiler) plan(p *plane) {
	t.tile = *p
	outer, inner := &t.tile.outer, &t.tile.inner
	inner.count = evenPart(inner.count, max(tileWidth/p.width, tileBytes/p.width/outer.count))
	outer.count = evenPart(outer.count, tileBytes/max(inner.count*p.width, tileRow))
	t.scratch = buffer.Get(2*tileBytes + tileRow)
}

// evenPart returns the length of the fewest equal parts that cover n, and are at most limit long.
func evenPart(n, limit int64) int64 {
	parts := (n + limit - 1) / limit
	return (n + parts - 1) / parts
}

func (t *tiler) add(dst, src []byte, p *plane) {
	height, length := t.tile.outer.count, t.tile.inner.count
	for i := int64(0); i < p.outer.count; i += height {
		for j := int64(0); j < p.inner.count; j += length {
			y, x := min(i, p.outer.count-height), min(j, p.inner.count-length)
			d, s := p.dst+y*p.outer.dst+x*p.inner.dst, p.src+y*p.outer.src+x*p.inner.src
			if t.waiting {
				t.tile.dstAhead, t.tile.srcAhead = d-t.tile.dst, s-t.tile.src
				t.move(dst, src)
			}
			t.tile.dst, t.tile.src, t.waiting = d, s, true
		}
	}
}

func (t *tiler) finish(dst, src []byte) {
	t.tile.dstAhead, t.tile.srcAhead = 0, 0
	t.move(dst, src)
	buffer.Put(t.scratch)
}

// move copies the tile that waits.
func (t *tiler) move(dst, src []byte) {
	p := t.tile
	in, out := t.scratch[:tileBytes], t.scratch[tileBytes:]
	column, row := p.outer.count*p.width, p.inner.count*p.width
	fits := p.inner.dst == p.width && row >= tileRow
	if fits && p.outer.src == p.width && len(src) <= cachedBytes && p.inner.src%512 != 0 {
		transpose(dst, src, &p)
		return
	}
	copyPacked(in, src, plane{
		src: p.src, srcAhead: p.srcAhead, width: p.width,
		outer: step{p.inner.count, column, p.inner.src}, inner: step{p.outer.count, p.width, p.outer.src},
	})
	p.src, p.srcAhead, p.outer.src, p.inner.src = 0, 0, p.width, column
	if fits {
		transpose(dst, in, &p)
		return
	}
	// The rows are too short for the kernel, or have gaps. So it writes to scratch space,
	// where each row overwrites what was too much of the one before.
	rest := plane{
		dst: p.dst, dstAhead: p.dstAhead, width: p.width,
		outer: step{p.outer.count, p.outer.dst, row}, inner: step{p.inner.count, p.inner.dst, p.width},
	}
	p.dst, p.dstAhead, p.outer.dst = 0, 0, row
	p.inner = step{max(row, tileRow) / p.width, p.width, column}
	transpose(out, in, &p)
	copyPacked(dst, out, rest)
}

// copyPacked is copyItems, with adjacent items taken as one.
func copyPacked(dst, src []byte, p plane) {
	for p.inner.dst == p.width && p.inner.src == p.width {
		p.width *= p.inner.count
		p.inner, p.outer = p.outer, once
	}
	copyItems(dst, src, &p)
}
