package parquet

import (
	"encoding/binary"
	"errors"
)

// decodeRuns fills dst with numbers of the given width in bits. src is a series of runs:
// each repeats one number, or packs groups of eight from the lowest bit up.
func decodeRuns(dst []uint32, src []byte, width int) error {
	if width > 32 {
		return errors.New("a page has numbers of more than 32 bits")
	}
	for len(dst) > 0 {
		header, n := binary.Uvarint(src)
		if n <= 0 {
			return errShortPage
		}
		src = src[n:]
		packed, count := header&1 == 1, min(header>>1, uint64(len(dst)))
		bits := uint64(width)
		if packed {
			// Only what is needed has to be there, since fastparquet does not pad the last group.
			count = min(8*count, uint64(len(dst)))
			bits *= count
		}
		length := (bits + 7) / 8
		if length > uint64(len(src)) {
			return errShortPage
		}
		if packed {
			unpack(dst[:count], src, width)
		} else {
			repeat(dst[:count], src[:length])
		}
		dst, src = dst[count:], src[length:]
	}
	return nil
}

func unpack(dst []uint32, src []byte, width int) {
	var held uint64
	var bits int
	for i := range dst {
		for ; bits < width; bits += 8 {
			held |= uint64(src[0]) << bits
			src = src[1:]
		}
		dst[i] = uint32(held & (1<<width - 1))
		held >>= width
		bits -= width
	}
}

func repeat(dst []uint32, number []byte) {
	var padded [4]byte
	copy(padded[:], number)
	n := binary.LittleEndian.Uint32(padded[:])
	for i := range dst {
		dst[i] = n
	}
}
