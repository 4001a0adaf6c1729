package zfpstream

import "math/bits"

// This file reads bit planes, from the most significant down. The coefficients up to the last that
// has had a one are "significant", and a plane starts with a bit for each of them. Then, as long as
// there are others, a flag says whether any of those has a one. If so, their bits follow up to that one.
// The one is left out where the coefficient is the block's last, or the block's bits have run out.

// planes holds the bit planes of up to 64 coefficients. The most significant plane is the last,
// and the first coefficient is in the lowest bit.
type planes [64]uint64

// progress is how far the reading of a block has come.
type progress struct {
	at          uint
	planes      uint
	significant uint
}

// readPlanes reads up to count planes of n coefficients, at most 64, from the bits before end.
func readPlanes(dst *planes, c cursor, end, count, n uint) progress {
	w, at := c.w, c.at
	var done, significant uint
	for ; done < count && at < end && significant < n; done++ {
		plane := w.peek(at)
		if end-at <= significant {
			dst[^done%64] = plane & lowBits(end-at)
			return progress{end, done + 1, significant}
		}
		more := plane >> (significant % 64) & 1
		plane &= 1<<(significant%64) - 1
		at += significant + 1
		for more != 0 {
			most := min(n-1-significant, end-at)
			next := w.peek(at)
			zeros := uint(bits.TrailingZeros64(next | 1<<(most%64)))
			significant += zeros
			plane |= 1 << (significant % 64)
			significant++
			at += min(zeros+1, most)
			if at == end || significant == n {
				break
			}
			more = next >> (zeros % 64) & 2
			at++
		}
		dst[^done%64] = plane
	}

	// Once all are significant there are no flags.
	stop := min(end, at+(count-done)*n)
	for mask := lowBits(n); at < stop; at += 64 {
		left := min(stop-at, 64)
		next := w.peek(at) & lowBits(left)
		for i := uint(0); i < left; i += n {
			dst[^done%64] = next >> (i % 64) & mask
			done++
		}
	}
	return progress{stop, done, significant}
}

// readWidePlanes is readPlanes for the 256 coefficients of four axes, whose planes take four words.
func readWidePlanes(dst *[4]planes, c cursor, end, count uint) progress {
	const n = 256
	w, at := c.w, c.at
	var done, significant uint
	for ; done < count && at < end; done++ {
		known := min(significant, end-at)
		row := ^done % 64
		dst[0][row], dst[1][row], dst[2][row], dst[3][row] = 0, 0, 0, 0
		for i := uint(0); i < known; i += 64 {
			dst[i/64%4][row] = w.peek(at+i) & lowBits(known-i)
		}
		at += known
		for at < end && significant < n {
			next := w.peek(at)
			at++
			if next&1 == 0 {
				break
			}
			most := min(n-1-significant, end-at)
			zeros := uint(bits.TrailingZeros64(next >> 1))
			if zeros == 64 {
				zeros = w.zeros(at, most)
			}
			zeros = min(zeros, most)
			at += min(zeros+1, most)
			significant += zeros
			dst[significant/64%4][row] |= 1 << (significant % 64)
			significant++
		}
	}
	return progress{at, done, significant}
}

// zeros counts the zeros from a position on, but stops once it has at least enough.
func (w *window) zeros(at, enough uint) (n uint) {
	for ; n < enough; n += 64 {
		if next := w.peek(at + n); next != 0 {
			return n + uint(bits.TrailingZeros64(next))
		}
	}
	return n
}
