package blosc

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/zarr/zarr/internal/base/fault"
)

const (
	headerSize    = 16
	formatVersion = 2
	methodVersion = 1 // the same for all of them
	maxLength     = math.MaxInt32 - headerSize
	maxTypeSize   = 255

	// A block is split only into streams that are few and long enough.
	maxStreams = 16
	minStream  = 128
)

const (
	flagByteShuffle = 1 << iota
	flagStored      // the bytes follow the header as they are, whatever the other flags say
	flagBitShuffle
	flagReserved
	flagUnsplit
	methodShift = iota
)

// A header describes a frame. Unless the frame is stored, the offset of each block
// follows, and each stream of a block comes after its own length.
type header struct {
	flags     byte
	typeSize  int
	length    int // decoded
	blockSize int
}

// unpadded returns a frame without the zeros that some writers leave after it.
func unpadded(src []byte) []byte {
	if len(src) < headerSize {
		return src
	}
	length := int64(binary.LittleEndian.Uint32(src[12:]))
	if length < headerSize || length > int64(len(src)) || len(bytes.TrimLeft(src[length:], "\x00")) > 0 {
		return src
	}
	return src[:length]
}

// parseHeader checks the header against the frame, so that the offsets of all the
// blocks can be read.
func parseHeader(frame []byte) (header, error) {
	if len(frame) < headerSize {
		return header{}, fmt.Errorf("%d bytes are too few for a blosc header of %d", len(frame), headerSize)
	}
	field := func(at int) int { return int(int32(binary.LittleEndian.Uint32(frame[at:]))) }
	h := header{flags: frame[2], typeSize: int(frame[3]), length: field(4), blockSize: field(8)}
	switch stored := h.flags&flagStored != 0; {
	case frame[0] != formatVersion:
		return h, fmt.Errorf("the blosc format version is %d, not %d", frame[0], formatVersion)
	case field(12) != len(frame):
		return h, fmt.Errorf("the blosc frame has %d bytes, but declares %d", len(frame), uint32(field(12)))
	case stored && h.length != len(frame)-headerSize:
		return h, fmt.Errorf("the blosc frame holds %d bytes, but declares %d", len(frame)-headerSize, uint32(h.length))
	case stored:
		return h, nil
	case h.length < 0, h.blockSize <= 0, h.typeSize == 0, h.flags&flagReserved != 0, frame[1] != methodVersion:
		return h, fmt.Errorf("the blosc header %x is not valid", frame[:headerSize])
	case h.method() > methodZstd:
		return h, &fault.Unsupported{Kind: "blosc compressor", Name: fmt.Sprint(h.method())}
	case h.blocks() > (len(frame)-headerSize)/4:
		return h, fmt.Errorf("a blosc frame of %d bytes cannot hold %d blocks", len(frame), h.blocks())
	}
	return h, nil
}

// put fills in the header of a frame that is complete.
func (h *header) put(frame []byte) {
	frame[0], frame[1], frame[2], frame[3] = formatVersion, methodVersion, h.flags, byte(h.typeSize)
	binary.LittleEndian.PutUint32(frame[4:], uint32(h.length))
	binary.LittleEndian.PutUint32(frame[8:], uint32(h.blockSize))
	binary.LittleEndian.PutUint32(frame[12:], uint32(len(frame)))
}

func (h *header) method() method { return method(h.flags >> methodShift) }

func (h *header) blocks() int {
	if h.length == 0 {
		return 0
	}
	return (h.length-1)/h.blockSize + 1
}

// block returns where block i lies in the decoded bytes. The last may be short.
func (h *header) block(i int) (start, length int) {
	start = i * h.blockSize
	return start, min(h.blockSize, h.length-start)
}

func splittable(blockSize, typeSize int) bool {
	return typeSize <= maxStreams && blockSize/typeSize >= minStream
}

// streams returns how many a block of n bytes has. Frames from before there was a
// flag for it leave the flag clear even where they do not split.
func (h *header) streams(n int) int {
	if h.flags&flagUnsplit == 0 && n == h.blockSize && splittable(n, h.typeSize) {
		return h.typeSize
	}
	return 1
}

// shuffle returns the flag of the shuffle that a block of n bytes gets, or 0.
func (h *header) shuffle(n int) byte {
	elements := n / h.typeSize
	switch {
	case h.flags&flagByteShuffle != 0 && h.typeSize > 1:
		return flagByteShuffle
	case h.flags&flagBitShuffle != 0 && elements%8 == 0:
		return flagBitShuffle
	}
	return 0
}
