package shuffle

import "encoding/binary"

// BitStep is to the bit shuffle what Step is to the byte shuffle.
const BitStep = 8 * Step

// tileLength returns how many elements make up a tile.
func tileLength(size int) int {
	if n := tileSize / size; n < BitStep {
		return n &^ 7
	}
	return tileSize / size &^ (BitStep - 1)
}

// Bits writes the bit shuffle of src to dst, which is as long. The number of
// elements is a multiple of eight, and their size at most 1024.
func Bits(dst, src []byte, size int) {
	var tile [tileSize]byte
	n := len(src) / size
	for done, step := 0, tileLength(size); done < n; done += step {
		count := min(step, n-done)
		planes := src[done*size:][:count*size]
		if size > 1 {
			split(tile[:], count, planes, size)
			planes = tile[:]
		}
		for j := range size {
			splitBits(dst[j*n+done/8:], n/8, planes[j*count:][:count])
		}
	}
}

// JoinBits undoes a bit shuffle whose planes lie anywhere. It fills dst with the
// elements that start at number first. That and their count are multiples of eight.
func JoinBits(dst []byte, planes [][]byte, first int) {
	size := len(planes)
	if size == 1 {
		joinBits(dst, planes[0][first/8:], len(planes[0])/8)
		return
	}
	var tile [tileSize]byte
	n := len(dst) / size
	for done, step := 0, tileLength(size); done < n; done += step {
		count := min(step, n-done)
		for j, plane := range planes {
			joinBits(tile[j*count:][:count], plane[(first+done)/8:], len(plane)/8)
		}
		join(dst[done*size:][:count*size], tile[:], count, size)
	}
}

// splitBits writes the eight rows of plane to dst, stride bytes apart.
func splitBits(dst []byte, stride int, plane []byte) {
	for i := splitBitsVector(dst, stride, plane); i < len(plane)/8; i++ {
		word := transpose(binary.LittleEndian.Uint64(plane[8*i:]))
		for k := range 8 {
			dst[k*stride+i] = byte(word)
			word >>= 8
		}
	}
}

// joinBits fills plane from eight rows that lie stride bytes apart in src.
func joinBits(plane, src []byte, stride int) {
	for i := joinBitsVector(plane, src, stride); i < len(plane)/8; i++ {
		var word uint64
		for k := range 8 {
			word = word>>8 | uint64(src[k*stride+i])<<56
		}
		binary.LittleEndian.PutUint64(plane[8*i:], transpose(word))
	}
}

// transpose takes a word as 8 by 8 bits, and mirrors it about the diagonal by
// swapping squares of side 1, 2 and 4.
func transpose(word uint64) uint64 {
	swap := func(word, mask uint64, distance uint) uint64 {
		differ := (word ^ word>>distance) & mask
		return word ^ differ ^ differ<<distance
	}
	word = swap(word, 0x00aa00aa00aa00aa, 7)
	word = swap(word, 0x0000cccc0000cccc, 14)
	return swap(word, 0x00000000f0f0f0f0, 28)
}
