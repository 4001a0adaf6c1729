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
		known := min(significant, end-at)
		plane := w.peek(at) & (1<<(known%64) - 1)
		at += known
		for at < end && significant < n {
			next := w.peek(at)
			at++
			if next&1 == 0 {
				break
			}
			most := min(n-1-significant, end-at)
			zeros := uint(bits.TrailingZeros64(next>>1 | 1<<(most%64)))
			at += min(zeros+1, most)
			significant += zeros
			plane |= 1 << (significant % 64)
			significant++
		}
		dst[^done%64] = plane
	}
	// Once all are significant there are no flags.
	for mask := lowBits(n); done < count && at+n <= end; done++ {
		dst[^done%64] = w.peek(at) & mask
		at += n
	}
	if done < count && at < end {
		dst[^done%64] = w.peek(at) & lowBits(end-at)
		at = end
		done++
	}
	return progress{at, done, significant}
}

// readWidePlanes is readPlanes for the 256 coefficients of four axes, whose planes take four words.
func readWidePlanes(dst *[4]planes, c cursor, end, count uint) progress {
	const n = 256
	w, at := c.w, c.at
	var done, significant uint
	for ; done < count && at < end; done++ {
		known := min(significant, end-at)
		for i := range dst {
			part := min(known, 64)
			dst[i][^done%64] = w.peek(at) & lowBits(part)
			at += part
			known -= part
		}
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
			dst[significant/64%4][^done%64] |= 1 << (significant % 64)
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
