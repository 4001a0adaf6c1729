// Package blosclz implements BloscLZ, the compressor that is blosc's own.
//
// A stream is a series of instructions. The top three bits of an instruction's first
// byte say what it is, except in the first, which is always literal:
//
//   - 0: the low five bits, plus one, count the literal bytes that follow.
//   - 1 to 6: a match of that length plus two.
//   - 7: a match of 9 plus the bytes that follow, up to the first that is not 255.
//
// The low five bits of a match and its next byte are its distance less one. If all
// thirteen are set, two more bytes, high first, add to that. A stream ends with literals.
package blosclz

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
)

const (
	maxLiterals = 32
	longMatch   = 7
	farDistance = 1 << 13
	maxDistance = farDistance + 1<<16 - 1
)

var errDamaged = errors.New("the blosclz stream is damaged")

// Decode writes the content of src to dst, and returns its length.
func Decode(dst, src []byte) (int, error) {
	in, out := 0, 0
	for in < len(src) {
		kind, low := int(src[in]>>5), int(src[in]&31)
		in++
		if kind == 0 || in == 1 {
			n := low + 1
			if n > len(src)-in || n > len(dst)-out {
				return 0, errDamaged
			}
			copy(dst[out:], src[in:in+n])
			in, out = in+n, out+n
			continue
		}

		n := kind + 2
		for more := kind == longMatch; more && in < len(src) && n <= len(dst); in++ {
			n += int(src[in])
			more = src[in] == 255
		}
		if in == len(src) {
			return 0, errDamaged
		}
		distance := low<<8 + int(src[in]) + 1
		in++
		if distance == farDistance {
			if len(src)-in < 2 {
				return 0, errDamaged
			}
			distance += int(binary.BigEndian.Uint16(src[in:]))
			in += 2
		}
		if distance > out || n > len(dst)-out {
			return 0, errDamaged
		}
		from, end := out-distance, out+n
		if n <= 16 && distance >= n && len(dst)-out >= 16 {
			// Most matches are short, and a fixed length needs no call.
			*(*[16]byte)(dst[out:]) = [16]byte(dst[from:])
			out = end
		}
		for out < end {
			// A match that overlaps itself doubles with each copy.
			out += copy(dst[out:end], dst[from:out])
		}
	}
	return out, nil
}

// Encode appends the compression of src to dst. Levels go from 1 to 9; the lower
// ones pass faster over bytes where they find nothing.
func Encode(dst, src []byte, level int) []byte {
	const hashBits = 13
	var seen [1 << hashBits]int32

	start := len(dst)
	dst = slices.Grow(dst, len(src)+len(src)/maxLiterals+1)
	literals := 0 // where those start that are still to be written
	searched := src[:max(len(src)-1, 0)]
	for at := 1; at+4 <= len(searched); {
		word := binary.LittleEndian.Uint32(searched[at:])
		slot := &seen[word*0x9e3779b1>>(32-hashBits)]
		from := int(*slot)
		*slot = int32(at)

		n := 0
		if at-from <= maxDistance && binary.LittleEndian.Uint32(searched[from:]) == word {
			n = commonPrefix(searched[at:], searched[from:])
		}
		// A match has to pay for itself and for the literals' next instruction.
		if n == 0 || n < 6 && at-from >= farDistance {
			at += 1 + (at-literals)>>(3+level/2)
			continue
		}
		for from > 0 && at > literals && src[from-1] == src[at-1] {
			from, at, n = from-1, at-1, n+1
		}
		dst = appendMatch(appendLiterals(dst, src[literals:at]), n, at-from)
		at += n
		literals = at
	}
	dst = appendLiterals(dst, src[literals:])
	if len(dst) > start {
		dst[start] |= 1 << 5 // the mark that c-blosc gives its streams
	}
	return dst
}

// commonPrefix counts the bytes that a starts with as b does. b is the longer.
func commonPrefix(a, b []byte) int {
	n := 0
	for ; n+8 <= len(a); n += 8 {
		if differ := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); differ != 0 {
			return n + bits.TrailingZeros64(differ)/8
		}
	}
	for n < len(a) && a[n] == b[n] {
		n++
	}
	return n
}

func appendLiterals(dst, literals []byte) []byte {
	for len(literals) > 0 {
		n := min(len(literals), maxLiterals)
		dst = append(append(dst, byte(n-1)), literals[:n]...)
		literals = literals[n:]
	}
	return dst
}

func appendMatch(dst []byte, n, distance int) []byte {
	near := min(distance, farDistance) - 1
	dst = append(dst, byte(min(n-2, longMatch)<<5|near>>8))
	for rest := n - 2 - longMatch; rest >= 0; rest -= 255 {
		dst = append(dst, byte(min(rest, 255)))
	}
	dst = append(dst, byte(near))
	if distance >= farDistance {
		dst = binary.BigEndian.AppendUint16(dst, uint16(distance-farDistance))
	}
	return dst
}
