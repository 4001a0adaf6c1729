package zstdframe

import (
	"bytes"
	"encoding/binary"
)

// What is here guesses from samples how bytes will compress. A wrong guess costs only space or time.

const (
	samples      = 1 << 10
	allPairs     = samples * (samples - 1) / 2
	pairsInNoise = allPairs / 256
)

// equalPairs returns how many pairs are equal among the samples of b, which has at least that
// many bytes. Twice as many mean that a Huffman code needs up to a bit less for each byte.
func equalPairs(b []byte) (pairs int) {
	var counts [256]uint32
	step := (len(b)/samples - 1) | 1 // odd, so as not to follow a column
	for i := range samples {
		count := &counts[b[i*step]]
		pairs += int(*count)
		*count++
	}
	return pairs
}

// drifts reports whether short blocks of b have far fewer values than a whole block.
func drifts(b []byte) bool {
	const windows = 4
	b = b[:min(len(b), maxBlock)]
	if len(b) < 2*shortBlock {
		return false
	}
	near := 0
	for i := range windows {
		near += equalPairs(b[(len(b)-shortBlock)/(windows-1)*i:][:shortBlock])
	}
	return near/windows > equalPairs(b)*5/4
}

// markOf returns a value that occurs in some noise about as often as any. A short row that is
// repeated lacks many values. The search starts at one that is rare in other planes.
func markOf(noise []byte) byte {
	const first = 0xa7
	for i := range 256 {
		if mark := byte(first + i); bytes.Count(noise, []byte{mark}) >= len(noise)/512 {
			return mark
		}
	}
	return first
}

// repeats reports whether more than about 2% of the noise in src[:n] occurs again in src. It
// compares what follows the mark, and so looks at the same places in each copy, however far apart.
func repeats(src []byte, n, noise int, mark byte) bool {
	const tableBits = 12
	var seen [1 << tableBits]uint32
	allowed := noise / 256 / 50
	for at := 0; allowed >= 0; at += 4 {
		next := bytes.IndexByte(src[at:], mark)
		if at += next + 1; next < 0 || at+4 > len(src) {
			return false
		}
		word := binary.LittleEndian.Uint32(src[at:])
		slot := &seen[word*0x9e3779b1>>(32-tableBits)]
		if *slot == word && word != 0 {
			allowed--
		} else if at < n {
			*slot = word
		}
	}
	return true
}
