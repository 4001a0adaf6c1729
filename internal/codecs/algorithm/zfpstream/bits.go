package zfpstream

import "encoding/binary"

// windowReach is a power of two that is more than the bytes of any block without its padding.
const windowReach = 4096

// A window holds the bytes from a block's start on. Since no block leaves it, reads need no
// check of their own, and the end of the stream is looked for once in each block.
type window [windowReach + 8]byte

// peek returns the 64 bits from a position on.
func (w *window) peek(at uint) uint64 {
	i, shift := at/8%windowReach, at%8
	return binary.LittleEndian.Uint64(w[i:i+8])>>shift | uint64(w[i+8])<<1<<(63-shift)
}

// lowBits returns a mask of n bits, for any n.
func lowBits(n uint) uint64 { return 1<<n - 1 }

// A cursor is a position in a window, in bits.
type cursor struct {
	w  *window
	at uint
}

// take reads a number of fewer than 64 bits.
func (c *cursor) take(n uint) int64 {
	c.at += n
	return int64(c.w.peek(c.at-n) & (1<<(n%64) - 1))
}

// A reader moves a window along a stream.
type reader struct {
	src []byte
	at  int64 // in bits

	// tail holds the end of src, from tailStart on, and then zeros.
	tail      [2 * len(window{})]byte
	tailStart int
	inTail    bool
}

// cursor returns the reader's position, which must not be past the end.
func (r *reader) cursor() cursor {
	i := int(r.at / 8)
	rest := r.src[i:]
	if len(rest) < len(window{}) {
		if !r.inTail {
			copy(r.tail[:], rest)
			r.tailStart, r.inTail = i, true
		}
		rest = r.tail[i-r.tailStart:]
	}
	return cursor{(*window)(rest), uint(r.at % 8)}
}

func (r *reader) pastEnd() bool { return r.at > 8*int64(len(r.src)) }

// rest returns what follows the current word of 64 bits, which libzfp fills up at the end.
func (r *reader) rest() []byte { return r.src[min(inWords(r.at), int64(len(r.src))):] }
