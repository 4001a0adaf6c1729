package nd

// copyElements copies one element at each step of the loops. It is for what a
// mover cannot do: strings, and points in the innermost loop.
func copyElements[T any](dst, src []T, d, s int64, loops []loop) {
	if len(loops) == 0 {
		dst[d] = src[s]
		return
	}
	switch l := &loops[0]; {
	case len(loops) > 1:
		for i := range l.count {
			copyElements(dst, src, d+l.dst.at(i), s+l.src.at(i), loops[1:])
		}
	case l.dst.stride == 1 && l.src.stride == 1:
		copy(dst[d:d+l.count], src[s:s+l.count])
	default:
		for i := range l.count {
			dst[d+l.dst.at(i)] = src[s+l.src.at(i)]
		}
	}
}

// copyParts copies what the inner loops select, which are strided, at each step of the outer ones.
func copyParts(dst, src []byte, d, s int64, outer, inner []loop, size int64) {
	var room [8]step
	m := mover{dst: dst, src: src}
	steps := m.plan(room[:0], inner, size)
	m.parts(d, s, outer, steps, size)
	m.finish()
}

func (m *mover) parts(d, s int64, outer []loop, steps []step, size int64) {
	if len(outer) == 0 {
		m.planes(m.plane.dst+d*size, m.plane.src+s*size, steps)
		return
	}
	l := &outer[0]
	for i := range l.count {
		m.parts(d+l.dst.at(i), s+l.src.at(i), outer[1:], steps, size)
	}
}
