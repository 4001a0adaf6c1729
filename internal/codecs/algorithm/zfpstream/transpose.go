package zfpstream

import "math/bits"

// place turns the top count planes of p into coefficients, and stores coefficient i at order[i].
// It destroys p.
//
// That is the transposition of a matrix of bits, most of which is empty in most blocks. So only the
// smallest rectangle with powers of two as its sides is transposed, as squares that lie side by side.
func place[T word](dst *block[T], order string, p *planes, count uint) {
	height, width := powerOfTwo(count), powerOfTwo(uint(len(order)))
	rows := p[64-height:]
	clear(rows[:height-count])
	for half := height / 2; half >= width; half /= 2 {
		low, high := rows[:half], rows[half:][:half]
		for i, row := range high {
			low[i] |= row << (half % 64)
		}
		rows = low
	}
	transposeSquares(rows)

	// Digits of base -2 at odd places count negatively.
	const odd = -0x5555555555555556
	last, up := uint(len(rows))-1, (64-height)%64
	for i := range uint(len(order)) {
		digits := int64(rows[i&last] >> (i &^ last % 64) << up)
		dst[order[i]] = T((digits ^ odd - odd) >> (64 - bitsOf[T]()))
	}
}

// powerOfTwo returns the least that is at least n, which is not 0.
func powerOfTwo(n uint) uint { return 1 << (uint(bits.Len(n-1)) % 64) }

// transposeSquares transposes each square that as many columns as there are rows make with them.
// Each pass does two steps of the usual halving, which saves half of the loads and stores.
func transposeSquares(rows []uint64) {
	n := uint(len(rows))
	step, level := uint(1), 0
	for ; 4*step <= n; step, level = 4*step, level+2 {
		near, far := evenRuns[level], evenRuns[level+1]
		for i := uint(0); i+3*step < n; i = (i | 3*step + 1) &^ (3 * step) {
			a, b := swap(rows[i], rows[i+step], step, near)
			c, d := swap(rows[i+2*step], rows[i+3*step], step, near)
			rows[i], rows[i+2*step] = swap(a, c, 2*step, far)
			rows[i+step], rows[i+3*step] = swap(b, d, 2*step, far)
		}
	}
	if step < n {
		low, high, mask := rows[:step], rows[step:][:step], evenRuns[level]
		for i := range low {
			low[i], high[i] = swap(low[i], high[i], step, mask)
		}
	}
}

// evenRuns masks every other run of 1, 2, 4 and so on bits, from the lowest.
var evenRuns = [6]uint64{
	0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f, 0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff,
}

// swap exchanges the odd runs of a's bits with the even runs of b's.
func swap(a, b uint64, run uint, even uint64) (uint64, uint64) {
	differ := (a>>(run%64) ^ b) & even
	return a ^ differ<<(run%64), b ^ differ
}
