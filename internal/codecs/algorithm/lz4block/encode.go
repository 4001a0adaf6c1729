package lz4block

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// The format's rules for the end of a block.
const (
	lastLiterals = 5  // so many bytes at the end are literals
	lastStart    = 12 // no match starts nearer to the end
)

const (
	tableBits    = 13
	behind       = 8  // a probe compares so many bytes before its place,
	ahead        = 24 // and the search jumps over a match that goes on for so many after it
	patienceBits = 4  // the step grows by one for each 1<<patienceBits misses in a row
	spill        = 64 // room for the last token, and for what is written past a sequence
)

// An encoder looks for matches by probes. After a short match, the next probe is a fixed stride
// further on, wherever the match ends, so it need not wait for the comparison. Shuffled numbers have so many
// short matches that the wait would be most of the time. To compare backwards finds what the stride passed over.
type encoder struct {
	shortest   int    // the length of the shortest match that is worth a sequence
	multiplier uint64 // for the hash of that many bytes: the zeros at its end shift out the others
	step       int    // to the next probe after a miss
	stride     int    // and after a short match

	at     int // the place of the next probe
	done   int // how much of the input is encoded
	out    int // how much output that took
	misses int

	// table has the latest place for each hash, less behind, so that even an unused entry has that many
	// bytes before it. The low 16 bits are enough, since they give a distance that the format allows.
	table [1 << tableBits]uint16
}

// Encode appends the block for src to dst. An acceleration above 1 gives up size for speed, about as
// it does in liblz4. The bytes are the same on every platform.
func Encode(dst, src []byte, acceleration int) []byte {
	return encode(dst, src, acceleration, searchVectorized())
}

func encode(dst, src []byte, acceleration int, vector bool) []byte {
	// To ask for more bytes than the format needs gives fewer and longer matches.
	e := encoder{shortest: 6, step: (min(max(acceleration, 1), 1<<16) + 1) / 2, at: behind + 1}
	if len(src) < 1<<16 {
		// A small input has too few long matches to choose from.
		e.shortest, e.step = 5, max(e.step-1, 1)
	}
	e.stride = min(e.shortest+e.step, behind)
	e.multiplier = 0x9e3779b97f4b << (64 - 8*e.shortest)

	dst = slices.Grow(dst, len(src)+len(src)/255+spill)
	room := dst[len(dst):cap(dst)]
	if vector {
		e.searchMost(room, src)
	}
	e.search(room, src)
	return dst[:len(dst)+putLiterals(room, e.out, src[e.done:], 0)]
}

// search writes the remaining sequences but for the last. It leaves only done and out up to date.
func (e *encoder) search(dst, src []byte) {
	limit := len(src) - lastLiterals
	for at, misses := e.at, e.misses; at <= len(src)-lastStart; {
		near, place := (*[behind + 8]byte)(src[at-behind:at+8]), uint16(at-behind)
		distance := int(place - *e.entry(near[behind:]))
		*e.entry(near[behind:]) = place

		far := (*[behind + 8]byte)(src[at-distance-behind : at-distance+8])
		difference := word(near[behind:]) ^ word(far[behind:])
		if uint32(difference) != 0 || distance == 0 {
			misses++
			at += e.step + misses>>patienceBits
			continue
		}
		// The stride passes over many places, and these two stand in for them.
		*e.entry(near[behind-1:]) = place - 1
		*e.entry(src[at+3:]) = place + 3

		start := max(at-bits.LeadingZeros64(word(near[:])^word(far[:]))>>3, e.done)
		end := min(at+bits.TrailingZeros64(difference)>>3, limit)
		if difference == 0 {
			end += commonLength(src[end:limit], src[end-distance:])
		}
		if end-start >= e.shortest && start <= len(src)-lastStart {
			e.putSequence(dst, src, start, end, distance)
		}
		if misses = 0; end-at >= ahead {
			at = end
		} else {
			at += e.stride
		}
	}
}

func word(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }

func (e *encoder) entry(b []byte) *uint16 { return &e.table[word(b)*e.multiplier>>(64-tableBits)] }

// commonLength returns how many of the first bytes of a are also those of b, which is no shorter.
func commonLength(a, b []byte) int {
	n := 0
	for ; n+8 <= len(a); n += 8 {
		if difference := word(a[n:n+8]) ^ word(b[n:n+8]); difference != 0 {
			return n + bits.TrailingZeros64(difference)>>3
		}
	}
	for n < len(a) && a[n] == b[n] {
		n++
	}
	return n
}

// putSequence writes the literals up to start, and the match from there to end.
func (e *encoder) putSequence(dst, src []byte, start, end, distance int) {
	if start-e.done >= extended {
		// The step may have grown, and passed over much of the match.
		for start > max(e.done, distance) && src[start-1] == src[start-1-distance] {
			start--
		}
	}
	literals, match := start-e.done, end-start-minMatch
	if literals < extended && match < extended && e.done+16 <= len(src) {
		// A move of a fixed size is much faster, and what it writes too much is overwritten.
		room := (*[18]byte)(dst[e.out:])
		room[0] = byte(literals<<4 | match)
		*(*[16]byte)(room[1:]) = [16]byte(src[e.done:])
		binary.LittleEndian.PutUint16(room[1+literals:], uint16(distance))
		e.out, e.done = e.out+3+literals, end
		return
	}
	out := putLiterals(dst, e.out, src[e.done:start], min(match, extended))
	binary.LittleEndian.PutUint16(dst[out:], uint16(distance))
	e.out, e.done = putLength(dst, out+2, match), end
}

// putLiterals writes a token and its literals at dst[out], and returns the place after them.
func putLiterals(dst []byte, out int, literals []byte, match int) int {
	dst[out] = byte(min(len(literals), extended)<<4 | match)
	out = putLength(dst, out+1, len(literals))
	return out + copy(dst[out:], literals)
}

// putLength writes what a token cannot hold of the length n, and returns the place after that.
func putLength(dst []byte, out, n int) int {
	for n -= extended; n >= 0; n -= 255 {
		dst[out] = byte(min(n, 255))
		out++
	}
	return out
}
