package zfpstream

// Both transforms work on lines of four coefficients, along one axis after another. Sums wrap around.

// undoLifting inverts the lossy transform of n coefficients. It rounds, so the axes have to
// be taken in this order, from the first to the last. Constant strides halve the time.
func undoLifting[T word](b *block[T], n int) {
	if n == 256 {
		for i := range 64 {
			b[i], b[i+64], b[i+128], b[i+192] = unlift(b[i], b[i+64], b[i+128], b[i+192])
		}
	}
	for rest := b[:n]; len(rest) >= 64; rest = rest[64:] {
		c := (*[64]T)(rest)
		for i := range 16 {
			c[i], c[i+16], c[i+32], c[i+48] = unlift(c[i], c[i+16], c[i+32], c[i+48])
		}
	}
	for rest := b[:n]; len(rest) >= 16; rest = rest[16:] {
		c := (*[16]T)(rest)
		for i := range 4 {
			c[i], c[i+4], c[i+8], c[i+12] = unlift(c[i], c[i+4], c[i+8], c[i+12])
		}
	}
	for i := 0; i < n; i += 4 {
		c := (*[4]T)(b[i&0xfc:])
		c[0], c[1], c[2], c[3] = unlift(c[0], c[1], c[2], c[3])
	}
}

// unlift returns a line from its four frequencies. Its outer and its inner pair of values are
// each a middle and half a difference.
func unlift[T word](mean, slope, curve, wiggle T) (T, T, T, T) {
	slope += wiggle >> 1
	wiggle -= slope >> 1
	outer, outerHalf := mean-curve, wiggle-slope
	inner, innerHalf := mean+curve, wiggle+slope
	return outer - outerHalf, inner + innerHalf, inner - innerHalf, outer + outerHalf
}

// undoDifferences inverts the reversible transform, which leaves of a line its first value and
// its first, second and third difference. It is exact, so the order of the axes is free.
func undoDifferences[T word](b *block[T], n int) {
	for stride := 1; stride < n; stride *= 4 {
		for i := 0; i < n; i = nextStart(i, stride) {
			p1, p2, p3 := &b[uint8(i+stride)], &b[uint8(i+2*stride)], &b[uint8(i+3*stride)]
			value, first, second, third := b[uint8(i)], *p1, *p2, *p3
			*p1, *p2, *p3 = value+first, value+2*first+second, value+3*(first+second)+third
		}
	}
}

// nextStart returns the index after i at which four elements with that stride start, which is a
// power of two. Those indexes lack the two bits that count along the line, so a carry passes over them.
func nextStart[N int | uint](i, stride N) N { return (i | 3*stride + 1) &^ (3 * stride) }
