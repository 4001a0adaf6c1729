// Package lz4block encodes the block format of LZ4, and decodes all of a block or only its start. It has
// assembly for both on amd64 and arm64; the build tag purego leaves that out.
//
// A block is a series of sequences. Each has a token with two lengths of four bits, literal
// bytes, and a match: a copy of earlier output from a distance given in two bytes. A length of
// 15 goes on in further bytes. The last sequence has no match.
package lz4block

import (
	"encoding/binary"
	"errors"
)

const (
	minMatch = 4
	extended = 15
)

var (
	errCutShort = errors.New("the lz4 block is cut short")
	errTooLong  = errors.New("the lz4 block holds more than is expected")
	errDistance = errors.New("the lz4 block has a match outside its own bytes")
)

// Decode sets at least the first n bytes of dst, which has the length of the content, and may leave
// anything in the others. Only if n is that length does it check where the block ends.
func Decode(dst, src []byte, n int) error { return decode(dst, src, n, vectorized()) }

func decode(dst, src []byte, n int, vector bool) error {
	// out and in are where the next sequence starts in dst and src.
	out, in := 0, 0
	for in < len(src) {
		if vector {
			out, in = commonSequences(dst, src, out, in, n)
		}
		if out >= n && n < len(dst) {
			break
		}
		token := int(src[in])
		literals, at := length(src, in+1, token>>4, len(dst)-out)
		switch {
		case literals > len(dst)-out:
			return errTooLong
		case literals > len(src)-at:
			return errCutShort
		}
		copy(dst[min(out, n):n], src[at:at+literals])
		out, at = out+literals, at+literals
		if at == len(src) && token&extended == 0 {
			break
		}
		if len(src)-at < 2 {
			return errCutShort
		}
		distance := int(binary.LittleEndian.Uint16(src[at:]))
		match, next := length(src, at+2, token&extended, len(dst)-out)
		switch {
		case next > len(src):
			return errCutShort
		case match > len(dst)-out-minMatch:
			return errTooLong
		case distance == 0 || distance > out:
			return errDistance
		}
		from, end := out-distance, out+match+minMatch
		// Where the match overlaps itself, each copy doubles what the next can take.
		for stop := min(end, n); out < stop; {
			out += copy(dst[out:stop], dst[from:out])
		}
		out, in = end, next
	}
	if out < n {
		return errCutShort
	}
	return nil
}

// length completes the length n of a token from the bytes at src[at], and returns the place after
// them. That is past the end if they are cut short. It stops once the length has passed most.
func length(src []byte, at, n, most int) (_, next int) {
	for more := n == extended; more && n <= most; at++ {
		if at == len(src) {
			return n, at + 1
		}
		n += int(src[at])
		more = src[at] == 255
	}
	return n, at
}
