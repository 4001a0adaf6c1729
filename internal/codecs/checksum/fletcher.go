package checksum

import "encoding/binary"

// fletcher32 is the checksum as HDF5 has it: the words are big-endian, an odd byte
// is padded with zero, and a sum that is a multiple of 65535 is 65535, not 0,
// unless nothing was added.
func fletcher32(b []byte) uint32 {
	const run = 1 << 20 // bytes that cannot overflow the sums
	reduce := func(sum uint64) uint64 {
		if sum == 0 {
			return 0
		}
		return (sum-1)%65535 + 1
	}
	var low, high uint64
	for len(b) > 0 {
		words := b[:min(len(b), run)]
		b = b[len(words):]
		for ; len(words) >= 2; words = words[2:] {
			low += uint64(binary.BigEndian.Uint16(words))
			high += low
		}
		if len(words) == 1 {
			low += uint64(words[0]) << 8
			high += low
		}
		low, high = reduce(low), reduce(high)
	}
	return uint32(high<<16 | low)
}
