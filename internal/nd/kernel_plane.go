package nd

import "unsafe"

// A plane is what one call of a kernel copies: an item of width bytes at each step of two loops.
type plane struct {
	dst, src     int64 // where the first item is
	outer, inner step
	width        int64

	// From an item to one that will be copied soon, which a kernel asks for early. Rows lie
	// too far apart for the processor to foresee, and it would wait for each in turn.
	dstAhead, srcAhead int64
}

// itemsAhead is about how many items are copied while one comes from memory.
const itemsAhead = 16

func (p *plane) lookAhead() {
	along, n := p.inner, int64(itemsAhead)
	if p.outer.count > 1 && p.inner.count <= 8*itemsAhead {
		along, n = p.outer, (itemsAhead+p.inner.count-1)/p.inner.count
	}
	p.dstAhead, p.srcAhead = n*along.dst, n*along.src
}

// start returns the first item of each side. The kernels check no bounds, so this does it for them.
func (p *plane) start(dst, src []byte) (d, s *byte) {
	rows, items := p.outer.count-1, p.inner.count-1
	return inBounds(dst, p.dst, rows*p.outer.dst, items*p.inner.dst, p.width),
		inBounds(src, p.src, rows*p.outer.src, items*p.inner.src, p.width)
}

func inBounds(b []byte, first, down, across, width int64) *byte {
	_ = b[first+min(down, 0)+min(across, 0)]
	_ = b[first+max(down, 0)+max(across, 0)+width-1]
	return &b[first]
}

// copyItemsPortable copies any plane, and so is the twin of every vector kernel here.
func copyItemsPortable(dst, src []byte, p *plane) {
	switch p.width {
	case 1:
		copyItemsAs[[1]byte](dst, src, p)
	case 2:
		copyItemsAs[[2]byte](dst, src, p)
	case 3:
		copyItemsAs[[3]byte](dst, src, p)
	case 4:
		copyItemsAs[[4]byte](dst, src, p)
	case 6:
		copyItemsAs[[6]byte](dst, src, p)
	case 8:
		copyItemsAs[[8]byte](dst, src, p)
	case 12:
		copyItemsAs[[12]byte](dst, src, p)
	default:
		for i := range p.outer.count {
			d, s := p.dst+i*p.outer.dst, p.src+i*p.outer.src
			for range p.inner.count {
				copy(dst[d:d+p.width], src[s:s+p.width])
				d += p.inner.dst
				s += p.inner.src
			}
		}
	}
}

// copyItemsAs spares each item a call, by giving it a type of its width.
func copyItemsAs[T any](dst, src []byte, p *plane) {
	to, from := p.start(dst, src)
	outer, inner := p.outer, p.inner
	for i := range outer.count {
		d, s := i*outer.dst, i*outer.src
		for range inner.count {
			*(*T)(unsafe.Add(unsafe.Pointer(to), d)) = *(*T)(unsafe.Add(unsafe.Pointer(from), s))
			d += inner.dst
			s += inner.src
		}
	}
}
