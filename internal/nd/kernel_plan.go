package nd

import "slices"

// A step is a strided loop, with its strides in bytes.
type step struct{ count, dst, src int64 }

// once stands in for a loop that a copy lacks.
var once = step{count: 1}

// A method is a way to copy a plane.
type method uint8

const (
	byRun       method = iota // the plane is a single item
	byItems                   // each item on its own
	byRepeating               // the source has one item for each row
	byGathering               // the destination's items are adjacent, and the source's are close
	byTiles                   // the source runs fastest along the outer loop
)

// A mover makes a strided copy, one plane at a time.
type mover struct {
	dst, src []byte
	plane    plane // the first
	method   method
	pattern  *pattern // for byGathering
	tiler    tiler    // for byTiles
}

// plan chooses the plane and the method. It appends the loops around the plane to steps.
func (m *mover) plan(steps []step, loops []loop, size int64) []step {
	p := &m.plane
	steps, p.width = m.simplify(steps, loops, size)
	if len(steps) == 0 {
		m.method = byRun
		return nil
	}
	steps, p.inner = pop(steps)
	across := fastestInSource(steps)
	adjacent, inLanes := p.inner.dst == p.width, p.width <= 8 && p.width&(p.width-1) == 0
	switch {
	case adjacent && p.inner.src == 0:
		m.method = byRepeating
	case adjacent && inLanes && gathers(p.inner, p.width):
		m.method, m.pattern = byGathering, patternOf(p.width, p.inner.src)
	case inLanes && across >= 0 && transposes(steps[across], p.inner, p.width):
		m.method, p.outer = byTiles, steps[across]
		m.tiler.plan(p)
		return slices.Delete(steps, across, across+1)
	default:
		m.method = byItems
	}
	steps, p.outer = pop(steps)
	p.lookAhead()
	return steps
}

// simplify orders the loops so that they go forwards through the destination, and
// merges those that continue each other. width is the bytes that are adjacent on both sides.
func (m *mover) simplify(steps []step, loops []loop, size int64) (_ []step, width int64) {
	for i := range loops {
		l := &loops[i]
		s := step{l.count, l.dst.stride * size, l.src.stride * size}
		if s.dst < 0 {
			m.plane.dst += (s.count - 1) * s.dst
			m.plane.src += (s.count - 1) * s.src
			s.dst, s.src = -s.dst, -s.src
		}
		steps = append(steps, s)
		for j := i; j > 0 && steps[j-1].dst < s.dst; j-- {
			steps[j-1], steps[j] = s, steps[j-1]
		}
	}
	merged := steps[:0]
	for _, s := range steps {
		if n := len(merged) - 1; n >= 0 && merged[n].dst == s.count*s.dst && merged[n].src == s.count*s.src {
			s.count *= merged[n].count
			merged = merged[:n]
		}
		merged = append(merged, s)
	}
	if rest, last := pop(merged); last.dst == size && last.src == size {
		return rest, last.count * size
	}
	return merged, size
}

func pop(steps []step) (rest []step, last step) {
	if len(steps) == 0 {
		return steps, once
	}
	return steps[:len(steps)-1], steps[len(steps)-1]
}

// fastestInSource returns the index of the step that moves the source the least, or -1 if none moves it.
func fastestInSource(steps []step) int {
	best := -1
	for i, s := range steps {
		if s.src != 0 && (best < 0 || abs(s.src) < abs(steps[best].src)) {
			best = i
		}
	}
	return best
}

func abs(n int64) int64 { return max(n, -n) }

// planes copies a plane at each of the steps, from the given bytes on.
func (m *mover) planes(d, s int64, steps []step) {
	if len(steps) > 0 {
		for i := range steps[0].count {
			m.planes(d+i*steps[0].dst, s+i*steps[0].src, steps[1:])
		}
		return
	}
	if m.method == byRun {
		copy(m.dst[d:d+m.plane.width], m.src[s:s+m.plane.width])
		return
	}
	p := m.plane
	p.dst, p.src = d, s
	switch m.method {
	case byRepeating:
		for i := range p.outer.count {
			repeat(m.dst[d+i*p.outer.dst:][:p.inner.count*p.width], m.src[s+i*p.outer.src:][:p.width])
		}
	case byGathering:
		gather(m.dst, m.src, &p, m.pattern)
	case byTiles:
		m.tiler.add(m.dst, m.src, &p)
	default:
		copyItems(m.dst, m.src, &p)
	}
}

func (m *mover) finish() {
	if m.method == byTiles {
		m.tiler.finish(m.dst, m.src)
	}
}
