package zfpstream

import (
	"math/bits"
	"unsafe"
)

// place turns the top count planes of p, which follow some empty ones, into coefficients. It
// stores coefficient i at order[i], and destroys p.
//
// That is the transposition of a matrix of bits, most of which is empty in most blocks. So only the
// smallest rectangle with powers of two as its sides is transposed, as squares that lie side by side.
func place[T word](dst *block[T], order string, p *planes, count, empty uint) {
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

	last, up := uint(len(rows))-1, (64-height)%64
	for i := range uint(len(order)) {
		dst[order[i]] = fromNegabinary[T](rows[i&last] >> (i &^ last % 64) << up >> (empty % 64))
	}
}

// placeFour is place for the first four coefficients, which are all that a block of one axis has.
// It gathers up to 16 digits of each in a quarter of a word.
func placeFour[T word](dst *block[T], order string, p *planes, count, empty uint) {
	const quarter = 1<<16 - 1
	var a, b, c, d uint64
	for done := uint(0); done < count; {
		var quarters uint64
		for last := min(done+16, count); done < last; done++ {
			quarters = quarters<<1 | toQuarters[p[^done%64]%16]
		}
		up := (64 - empty - done) % 64
		a |= quarters & quarter << up
		b |= quarters >> 16 & quarter << up
		c |= quarters >> 32 & quarter << up
		d |= quarters >> 48 << up
	}
	_ = order[3]
	dst[order[0]], dst[order[1]] = fromNegabinary[T](a), fromNegabinary[T](b)
	dst[order[2]], dst[order[3]] = fromNegabinary[T](c), fromNegabinary[T](d)
}

// toQuarters moves each of four bits to the start of its quarter of a word.
var toQuarters = func() (table [16]uint64) {
	for i := range uint64(len(table)) {
		table[i] = i&1 | i&2<<15 | i&4<<30 | i&8<<45
	}
	return table
}()

// fromNegabinary returns the number whose digits in base -2 start at the top of a word.
// Those at odd places count negatively.
func fromNegabinary[T word](digits uint64) T {
	const odd = 0xaaaaaaaaaaaaaaaa
	return T((digits ^ odd - odd) >> (64 - 8*unsafe.Sizeof(T(0))))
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
		for i := uint(0); i+3*step < n; i = nextStart(i, step) {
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
