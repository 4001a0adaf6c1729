package vlen

import (
	"encoding/binary"
	"unicode/utf8"
)

// Decoded elements share allocations of this size: few enough to be fast, and
// small enough that one element which is kept does not keep its whole chunk.
const blockSize = 4 << 10

// An element of up to two moves is copied with just those, since a call would branch on its length.
const moveSize = 16

// A block is elements that are about to share an allocation, without their lengths between them.
type block struct {
	data  [blockSize]byte
	ends  [blockSize / 4]uint16
	count int
	size  int
}

// gather takes elements from src, as many as fit and are whole, and returns what follows them.
func (b *block) gather(src []byte, most int) []byte {
	ends, size, at := b.ends[:min(most, len(b.ends))], 0, 0
	for i := range ends {
		if len(src)-at >= 4+2*moveSize {
			next := (*[4 + 2*moveSize]byte)(src[at : at+4+2*moveSize])
			if length := binary.LittleEndian.Uint32(next[:]); length <= 2*moveSize && size <= blockSize-2*moveSize {
				to := (*[2 * moveSize]byte)(b.data[size : size+2*moveSize])
				*(*[moveSize]byte)(to[:]) = [moveSize]byte(next[4:])
				*(*[moveSize]byte)(to[moveSize:]) = [moveSize]byte(next[4+moveSize:])
				size, at = size+int(length), at+4+int(length)
				ends[i] = uint16(size)
				continue
			}
		}
		rest := src[at:]
		if len(rest) < 4 || binary.LittleEndian.Uint32(rest) > uint32(min(len(rest)-4, blockSize-size)) {
			ends = ends[:i]
			break
		}
		length := copy(b.data[size:], rest[4:][:binary.LittleEndian.Uint32(rest)])
		size, at = size+length, at+4+length
		ends[i] = uint16(size)
	}
	b.count, b.size = len(ends), size
	return src[at:]
}

// share sets dst to the elements.
func (b *block) share(dst []string) {
	all, start := string(b.data[:b.size]), uint16(0)
	for i, end := range b.ends[:len(dst)] {
		dst[i], start = all[start:end], end
	}
}

// isText reports whether each element is valid UTF-8: all of them are together, and none starts within a character.
func (b *block) isText() bool {
	data := b.data[:b.size]
	for _, end := range b.ends[:b.count] {
		if int(end) < len(data) && !utf8.RuneStart(data[end]) {
			return false
		}
	}
	return utf8.Valid(data)
}
