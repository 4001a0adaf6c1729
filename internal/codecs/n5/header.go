package n5

import (
	"encoding/binary"
	"fmt"

	"github.com/zarr/zarr/internal/nd"
)

// A block starts with its mode and its number of axes, as big-endian uint16, and the
// length of each axis, as big-endian uint32.

const defaultMode = 0

func headerSize(rank int) int { return 4 + 4*rank }

func appendHeader(dst []byte, shape []int64) []byte {
	dst = binary.BigEndian.AppendUint16(dst, defaultMode)
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(shape)))
	for _, length := range shape {
		dst = binary.BigEndian.AppendUint32(dst, uint32(length))
	}
	return dst
}

// parseHeader returns the shape of a block, which has at most so many elements, and the bytes that follow.
func parseHeader(block []byte, axes int, most int64) (shape []int64, rest []byte, err error) {
	size := headerSize(axes)
	if len(block) < size {
		return nil, nil, fmt.Errorf("there are %d bytes, and the header alone takes %d", len(block), size)
	}
	if mode := binary.BigEndian.Uint16(block); mode != defaultMode {
		return nil, nil, fmt.Errorf("the block has the mode %d, and not the default mode 0", mode)
	}
	if rank := int(binary.BigEndian.Uint16(block[2:])); rank != axes {
		return nil, nil, fmt.Errorf("the block has %d axes, and the array %d", rank, axes)
	}
	shape = make([]int64, axes)
	for axis := range shape {
		shape[axis] = int64(binary.BigEndian.Uint32(block[headerSize(axis):]))
	}
	if !nd.Fits(shape, most) {
		return nil, nil, fmt.Errorf("the block has the shape %v, with more than %d elements", shape, most)
	}
	return shape, block[size:], nil
}
