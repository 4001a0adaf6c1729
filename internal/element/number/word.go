package number

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"slices"
)

// Word returns the bits of number i of src, where each has size bytes.
func Word(src []byte, size, i int) uint64 {
	switch size {
	case 1:
		return uint64(src[i])
	case 2:
		return uint64(binary.LittleEndian.Uint16(src[2*i:]))
	case 4:
		return uint64(binary.LittleEndian.Uint32(src[4*i:]))
	}
	return binary.LittleEndian.Uint64(src[8*i:])
}

// SetWord sets the bits that Word returns.
func SetWord(dst []byte, size, i int, word uint64) {
	switch size {
	case 1:
		dst[i] = byte(word)
	case 2:
		binary.LittleEndian.PutUint16(dst[2*i:], uint16(word))
	case 4:
		binary.LittleEndian.PutUint32(dst[4*i:], uint32(word))
	default:
		binary.LittleEndian.PutUint64(dst[8*i:], word)
	}
}

// ReverseWords copies words of 2, 4 or 8 bytes, each with its bytes reversed. dst and src
// are the same memory or do not overlap.
func ReverseWords(dst, src []byte, size int) {
	n := reverseVector(dst, src, size)
	reversePortable(dst[n:], src[n:], size)
}

// reversePortable takes eight bytes at a time, whatever the size of a word.
func reversePortable(dst, src []byte, size int) {
	le := binary.LittleEndian
	switch size {
	case 2:
		const low = 0x00ff00ff00ff00ff
		for ; len(src) >= 8 && len(dst) >= 8; dst, src = dst[8:], src[8:] {
			x := le.Uint64(src)
			le.PutUint64(dst, x&low<<8|x>>8&low)
		}
	case 4:
		for ; len(src) >= 8 && len(dst) >= 8; dst, src = dst[8:], src[8:] {
			le.PutUint64(dst, bits.RotateLeft64(binary.BigEndian.Uint64(src), 32))
		}
	case 8:
		for ; len(src) >= 8 && len(dst) >= 8; dst, src = dst[8:], src[8:] {
			le.PutUint64(dst, binary.BigEndian.Uint64(src))
		}
	}
	copy(dst, src)
	for ; len(dst) >= size; dst = dst[size:] {
		slices.Reverse(dst[:size])
	}
}

// A Pattern stands for the words that have its Bits where its Mask is set. The zero Pattern stands for all.
type Pattern struct{ Mask, Bits uint64 }

// Like returns a pattern for all that equals number i of src, and for little else. One NaN equals another.
func (f *Format) Like(src []byte, i int) Pattern {
	mask := uint64(math.MaxUint64)
	switch x := f.Float(src, i); {
	case f.IsFloat && x == 0:
		mask = f.sign() - 1
	case math.IsNaN(x):
		mask = f.sign() - 1<<f.mantissa // the exponent
	}
	if f.IsFloat {
		mask &= math.MaxUint64 >> f.unused
	}
	return Pattern{mask, Word(src, f.Size, i) & mask}
}

// Runs yields, in order, the start and the end of each run of one word that any of the
// patterns stands for. It passes over the other words eight bytes at a time.
func Runs(src []byte, size int, patterns []Pattern) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		count := len(src) / size
		for i := 0; i < count; {
			i += skipUnlike(src[i*size:], size, patterns)
			if i == count {
				return
			}
			word, from := Word(src, size, i), i
			for i++; i < count && Word(src, size, i) == word; {
				i++
			}
			if slices.ContainsFunc(patterns, func(p Pattern) bool { return word&p.Mask == p.Bits }) && !yield(from, i) {
				return
			}
		}
	}
}

// skipUnlike returns a number of words at the start of src that no pattern stands for.
func skipUnlike(src []byte, size int, patterns []Pattern) int {
	all := uint64(math.MaxUint64) >> (64 - 8*size)
	lows := [...]uint64{1: 0x0101010101010101, 2: 0x0001000100010001, 4: 1<<32 | 1, 8: 1}[size]
	highs := lows << (8*size - 1)
	at := 0
	for ; at+8 <= len(src); at += 8 {
		words, zeros := binary.LittleEndian.Uint64(src[at:]), uint64(0)
		for _, p := range patterns {
			// Subtracting one sets the highest bit of the first word that is zero, and of none before it.
			x := words&(p.Mask&all*lows) ^ p.Bits*lows
			zeros |= (x - lows) &^ x & highs
		}
		if zeros != 0 {
			at += bits.TrailingZeros64(zeros) / 8
			break
		}
	}
	return at >> bits.TrailingZeros(uint(size))
}
