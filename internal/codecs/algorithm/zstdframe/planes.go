package zstdframe

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/klauspost/compress/zstd"
)

// shortBlock is the least that is worth a Huffman code of its own.
const shortBlock = 16 << 10

// EncodePlanes is Encode, without a checksum, for less than 2 GiB of shuffled numbers. Each plane
// has the given size, and holds one byte or one bit of them all.
//
// The lowest planes are often noise, and an encoder is slow to find that out. So they become raw
// blocks here, which leave a decoder's state as it is at the start of a frame. The blocks of
// another frame can therefore follow them. The high levels, which are asked for size, take no such guess.
func EncodePlanes(dst, src []byte, plane, level int) ([]byte, error) {
	const quickLevel, middleLevel = 1, 5
	if plane < 2*samples {
		return Encode(dst, src, level, false)
	}
	var room [64]uint32
	whole := func() ([]byte, error) {
		return appendFrame(withRoom(dst, len(src)), src, blockEnds(room[:0], src, plane, 0), level)
	}
	if level > middleLevel {
		return whole()
	}
	frame, done, noise, mark := appendNoise(dst, src, plane)
	if noise == 0 || repeats(src, done, noise, mark) {
		return whole()
	}
	if done == len(src) {
		return frame, nil
	}
	rest, ends := src[done:], blockEnds(room[:0], src, plane, done)
	frame = withRoom(frame, len(rest))

	// Beside much noise, the little that the middle levels gain on the rest does not show.
	if level > quickLevel && noise >= len(src)/16 {
		out, err := appendBlocks(frame, rest, ends, quickLevel)
		if err != nil || len(out)-len(frame) <= noise {
			return out, err
		}
	}
	return appendBlocks(frame, rest, ends, level)
}

// appendNoise begins a frame for src, with blocks for all the noise and runs at its start. It
// returns how many bytes those hold, how many of them are noise, and a value that marks that.
func appendNoise(dst, src []byte, plane int) (_ []byte, done, noise int, mark byte) {
	const singleSegment, sizeOf4Bytes = 1 << 5, 2 << 6
	dst = append(append(dst, magic...), singleSegment|sizeOf4Bytes)
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(src)))
	for len(src)-done >= samples {
		end := min(nextShortEnd(done, plane), len(src))
		part, last := src[done:end], end == len(src)
		switch {
		case bytes.Equal(part[1:], part[:len(part)-1]):
			dst = append(appendBlockHeader(dst, runBlock, len(part), last), part[0])
		case equalPairs(part) <= pairsInNoise*3/2: // a Huffman code would save 3% at most
			dst = append(appendBlockHeader(dst, rawBlock, len(part), last), part...)
			if noise == 0 {
				mark = markOf(part)
			}
			noise += len(part)
		default:
			return dst, done, noise, mark
		}
		done = end
	}
	return dst, done, noise, mark
}

// nextShortEnd divides planes into short blocks, of which the last takes what is left over.
func nextShortEnd(at, plane int) int {
	left := plane - at%plane
	if left < shortBlock*3/2 {
		return at + left
	}
	return at + shortBlock
}

// blockEnds appends the places where blocks should end, counted from start. A block has one
// Huffman code, so a plane of many values gets its own, and short ones if its values drift.
func blockEnds(ends []uint32, src []byte, plane, start int) []uint32 {
	if plane < shortBlock {
		return ends
	}
	last := start
	cut := func(at int) {
		if at > last && at < len(src) {
			ends, last = append(ends, uint32(at-start)), at
		}
	}
	for to := start - start%plane + plane; to <= len(src); to += plane {
		from := max(to-plane, start)
		part := src[from:to]
		if len(part) < samples || equalPairs(part) > allPairs/8 {
			continue
		}
		cut(from)
		if drifts(part) {
			for at := from; at < to; at = nextShortEnd(at, plane) {
				cut(at)
			}
		}
		cut(to)
	}
	return ends
}

func appendBlockHeader(dst []byte, kind, size int, last bool) []byte {
	header := size<<3 | kind<<1
	if last {
		header |= 1
	}
	return append(dst, byte(header), byte(header>>8), byte(header>>16))
}

// appendBlocks is appendFrame without the frame's header.
func appendBlocks(dst, src []byte, ends []uint32, level int) ([]byte, error) {
	var h zstd.Header
	out, err := appendFrame(dst, src, ends, level)
	if err == nil {
		err = h.Decode(out[len(dst):])
	}
	if err != nil {
		return nil, err
	}
	return slices.Delete(out, len(dst), len(dst)+h.HeaderSize), nil
}
