package checksum

import (
	"encoding/binary"
	"math/bits"
)

// Lookup3 is Bob Jenkins's hash of that name, over little-endian words.
func Lookup3(data []byte, seed uint32) uint32 {
	const group = 12
	a := 0xdeadbeef + uint32(len(data)) + seed
	b, c := a, a
	if len(data) == 0 {
		return c
	}
	absorb := func(words []byte) {
		a += binary.LittleEndian.Uint32(words)
		b += binary.LittleEndian.Uint32(words[4:])
		c += binary.LittleEndian.Uint32(words[8:])
	}

	// Each step changes the words in the same way, and then their roles move on by one.
	for ; len(data) > group; data = data[group:] {
		absorb(data)
		for _, distance := range [...]int{4, 6, 8, 16, 19, 4} {
			a, b, c = b, c+b, (a-c)^bits.RotateLeft32(c, distance)
		}
	}
	var last [group]byte
	copy(last[:], data)
	absorb(last[:])
	for _, distance := range [...]int{14, 11, 25, 16, 4, 14, 24} {
		a, b, c = b, (c^b)-bits.RotateLeft32(b, distance), a
	}
	return b
}
