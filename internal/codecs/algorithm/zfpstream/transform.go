package zfpstream

// Both transforms work on lines of four coefficients, along one axis after another. Sums wrap around.

// nextLine returns the start of the line after the one at i. Starts are the indexes that
// are 0 along the axis, so a carry is made to pass over its bits.
func nextLine(i, stride int) int { return (i | 3*stride + 1) &^ (3 * stride) }

// undoLifting inverts the lossy transform of n coefficients. It rounds, so the axes have to
// be taken in this order, from the first to the last.
func undoLifting[T word](b *block[T], n int) {
	for stride := n / 4; stride > 0; stride /= 4 {
		for i := 0; i < n; i = nextLine(i, stride) {
			p0, p1, p2, p3 := &b[uint8(i)], &b[uint8(i+stride)], &b[uint8(i+2*stride)], &b[uint8(i+3*stride)]
			mean, slope, curve, wiggle := *p0, *p1, *p2, *p3
			slope += wiggle >> 1
			wiggle -= slope >> 1
			// The line is a pair of outer values and a pair of inner ones, each a middle and half a difference.
			outer, outerHalf := mean-curve, wiggle-slope
			inner, innerHalf := mean+curve, wiggle+slope
			*p0, *p1, *p2, *p3 = outer-outerHalf, inner+innerHalf, inner-innerHalf, outer+outerHalf
		}
	}
}

// undoDifferences inverts the reversible transform, which leaves of a line its first value and
// its first, second and third difference.
func undoDifferences[T word](b *block[T], n int) {
	for stride := n / 4; stride > 0; stride /= 4 {
		for i := 0; i < n; i = nextLine(i, stride) {
			p1, p2, p3 := &b[uint8(i+stride)], &b[uint8(i+2*stride)], &b[uint8(i+3*stride)]
			value, first, second, third := b[uint8(i)], *p1, *p2, *p3
			*p1, *p2, *p3 = value+first, value+2*first+second, value+3*(first+second)+third
		}
	}
}
