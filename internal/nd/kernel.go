package nd

import "slices"

// copyRuns copies run elements of the given size at each step of the loops.
func copyRuns(dst, src []byte, d, s int64, loops []loop, size, run int64) {
	if len(loops) == 0 {
		copy(dst[d*size:][:run*size], src[s*size:])
		return
	}
	outer, inner := &loops[0], &loops[len(loops)-1]
	if len(loops) > 2 || !outer.strided() || !inner.strided() {
		for i := range outer.count {
			copyRuns(dst, src, d+outer.dst.at(i), s+outer.src.at(i), loops[1:], size, run)
		}
		return
	}
	r := rows{dst: d * size, src: s * size, dstStride: inner.dst.stride * size, srcStride: inner.src.stride * size, count: inner.count, width: run * size}
	r.dstAhead, r.srcAhead = rowsAhead*r.dstStride, rowsAhead*r.srcStride
	if outer == inner {
		copyRows(dst, src, r)
		return
	}
	dstPlane, srcPlane := outer.dst.stride*size, outer.src.stride*size
	if r.count <= 8*rowsAhead {
		planes := (rowsAhead + r.count - 1) / r.count
		r.dstAhead, r.srcAhead = planes*dstPlane, planes*srcPlane
	}
	for range outer.count {
		copyRows(dst, src, r)
		r.dst += dstPlane
		r.src += srcPlane
	}
}

// rowsAhead is about how many rows are copied while one comes from memory.
const rowsAhead = 16

// rows describes a copy of rows, at least one, in bytes.
type rows struct {
	dst, src             int64
	dstStride, srcStride int64
	count, width         int64
	dstAhead, srcAhead   int64 // from a row to one that will be copied soon
}

func copyRowsPortable(dst, src []byte, r rows) {
	d, s := r.dst, r.src
	for range r.count {
		copy(dst[d:d+r.width], src[s:s+r.width])
		d += r.dstStride
		s += r.srcStride
	}
}

// copyElements copies one element at each step of the loops.
func copyElements[T any](dst, src []T, d, s int64, loops []loop) {
	if len(loops) == 0 {
		dst[d] = src[s]
		return
	}
	// Where the two sides run fastest along different dimensions, this is a
	// transpose. Those two loops go innermost, the destination's last, in tiles.
	tiled := false
	if !slices.ContainsFunc(loops, func(l loop) bool { return !l.strided() }) {
		byDst := fastest(loops, func(l loop) int64 { return l.dst.stride })
		bySrc := fastest(loops, func(l loop) int64 { return l.src.stride })
		tiled = bySrc != byDst && loops[bySrc].src.stride != 0
		if tiled {
			moveLast(loops, bySrc)
			if byDst > bySrc {
				byDst--
			}
		}
		moveLast(loops, byDst)
	}
	nest(dst, src, d, s, loops, tiled)
}

func fastest(loops []loop, stride func(loop) int64) int {
	best := 0
	for i, l := range loops {
		if max(stride(l), -stride(l)) <= max(stride(loops[best]), -stride(loops[best])) {
			best = i
		}
	}
	return best
}

func moveLast(loops []loop, i int) {
	l := loops[i]
	copy(loops[i:], loops[i+1:])
	loops[len(loops)-1] = l
}

func nest[T any](dst, src []T, d, s int64, loops []loop, tiled bool) {
	l := &loops[0]
	switch {
	case tiled && len(loops) == 2 && min(l.count, loops[1].count) >= side/2:
		tiles(dst, src, d, s, l, &loops[1])
	case len(loops) > 1:
		for i := range l.count {
			nest(dst, src, d+l.dst.at(i), s+l.src.at(i), loops[1:], tiled)
		}
	case !l.strided():
		for i := range l.count {
			dst[d+l.dst.at(i)] = src[s+l.src.at(i)]
		}
	case l.dst.stride == 1 && l.src.stride == 0:
		repeat(dst[d:d+l.count], src[s:s+1])
	default:
		line(dst, src, d, s, l.dst.stride, l.src.stride, l.count)
	}
}

func line[T any](dst, src []T, d, s, dstStride, srcStride, count int64) {
	if dstStride == 1 && srcStride == 1 {
		copy(dst[d:d+count], src[s:s+count])
		return
	}
	for range count {
		dst[d] = src[s]
		d += dstStride
		s += srcStride
	}
}

// side is the length of a tile, in elements.
const side = 32

// tiles transposes by way of small squares, so that both sides move in whole rows. Across
// the rows, strides that are powers of two would defeat the processor's cache.
func tiles[T any](dst, src []T, d, s int64, outer, inner *loop) {
	var square, transposed [side][side]T
	for i := int64(0); i < outer.count; i += side {
		for j := int64(0); j < inner.count; j += side {
			height, width := min(side, outer.count-i), min(side, inner.count-j)
			for y := range width {
				line(square[y][:], src, 0, s+i*outer.src.stride+(j+y)*inner.src.stride, 1, outer.src.stride, height)
			}
			for x := range height {
				for y := int64(0); y < width; y += 4 {
					four, from := (*[4]T)(transposed[x][y:]), (*[4][side]T)(square[y:])
					four[0], four[1], four[2], four[3] = from[0][x], from[1][x], from[2][x], from[3][x]
				}
			}
			for x := range height {
				line(dst, transposed[x][:], d+(i+x)*outer.dst.stride+j*inner.dst.stride, 0, inner.dst.stride, 1, width)
			}
		}
	}
}
