package zstdframe

import (
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// Encode appends to dst one frame that holds src and gives its size. Level 0 is
// the default level.
func Encode(dst, src []byte, level int, checksum bool) ([]byte, error) {
	if level == 0 {
		level = 3
	}
	start := len(dst)
	dst, err := appendFrame(withRoom(dst, len(src)), src, nil, level)
	if err != nil || !checksum {
		return dst, err
	}
	// The libzstd binding has no switch for the checksum, but nothing else in a
	// frame depends on it.
	dst[start+magicSize] |= checksumFlag
	return binary.LittleEndian.AppendUint32(dst, uint32(xxhash.Sum64(src))), nil
}

// withRoom returns dst with room for the largest frame that n bytes can become.
func withRoom(dst []byte, n int) []byte { return slices.Grow(dst, n+n>>8+128) }
