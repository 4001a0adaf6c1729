package blosc

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/codecs/algorithm/shuffle"
)

// Encode implements codec.BytesCodec.
func (c *Codec) Encode(dst, src []byte) ([]byte, error) {
	if len(src) > maxLength {
		return nil, fault.FixedLimit(fmt.Sprintf("a blosc chunk of %d bytes", len(src)), maxLength)
	}
	h := header{
		flags:     c.shuffleFlag | byte(c.method)<<methodShift,
		typeSize:  c.typeSize,
		length:    len(src),
		blockSize: c.chooseBlockSize(len(src)),
	}
	if !c.splits(h.blockSize) {
		h.flags |= flagUnsplit
	}
	storedSize := headerSize + len(src)
	dst = slices.Grow(dst, storedSize)[:headerSize]
	if c.level > 0 && len(src) >= max(minStream, c.typeSize) {
		var err error
		if dst, err = c.appendBlocks(dst, src, &h); err != nil {
			return nil, err
		}
	}
	if len(dst) == headerSize || len(dst) > storedSize {
		h.flags |= flagStored
		dst = append(dst[:headerSize], src...)
	}
	h.put(dst)
	return dst, nil
}

// splits is false for zstd, as in c-blosc. Planes can be copies of one another, as they are
// in rounded decimals and in small signed integers, and only one stream can profit from that.
func (c *Codec) splits(blockSize int) bool {
	return c.method != methodZstd && splittable(blockSize, c.typeSize)
}

// chooseBlockSize gives the size that c-blosc does, so that the same settings mean
// about the same ratio and the same grain for partial reads. Only zstd after a byte shuffle gets more.
func (c *Codec) chooseBlockSize(length int) int {
	const (
		kiB     = 1 << 10
		largest = (math.MaxInt32 - 4*maxTypeSize) / 3
	)
	if length < c.typeSize {
		return 1
	}
	size := length
	if c.blockSize > 0 {
		size = min(max(c.blockSize, minStream), largest)
	} else if length >= 32*kiB {
		sizes := [...]int{8, 16, 32, 64, 128, 128, 256, 256, 256, 256}
		if c.thorough || c.method == methodZlib || c.method == methodZstd {
			sizes = [...]int{16, 32, 64, 128, 256, 256, 512, 512, 512, 1024}
		}
		size = sizes[c.level] * kiB
		if c.method == methodZstd && c.shuffleFlag == flagByteShuffle && c.typeSize > 1 {
			// Each zstd block costs the time to make its codes, and can hold 128 KiB of a plane.
			size = max(size, min(128*kiB*c.typeSize, 512*kiB))
		}
	}
	if c.level > 0 && c.splits(size) {
		// So far it is the size of one stream.
		size = min(max(min(size, 256*kiB)*c.typeSize, 64*kiB), 1024*kiB)
	}
	size = min(size, length)
	if size > c.typeSize {
		size -= size % c.typeSize
	}
	return size
}

// appendBlocks appends the offsets and the blocks to a frame that has room for them
// to be stored. It stops early if they take more than that.
func (c *Codec) appendBlocks(frame, src []byte, h *header) (_ []byte, err error) {
	var scratch []byte
	if c.shuffleFlag != 0 {
		scratch = buffer.Get(h.blockSize)
		defer buffer.Put(scratch)
	}
	frame = frame[:headerSize+4*h.blocks()]
	for i := 0; i < h.blocks() && len(frame) <= headerSize+len(src); i++ {
		binary.LittleEndian.PutUint32(frame[headerSize+4*i:], uint32(len(frame)))
		start, n := h.block(i)
		block, plane := src[start:][:n], 0
		switch h.shuffle(n) {
		case flagByteShuffle:
			shuffle.Bytes(scratch[:n], block, h.typeSize)
			block, plane = scratch, n/h.typeSize
		case flagBitShuffle:
			whole := n - n%h.typeSize
			shuffle.Bits(scratch[:whole], block[:whole], h.typeSize)
			copy(scratch[whole:], block[whole:])
			block, plane = scratch, n/h.typeSize/8
		}
		each := n / h.streams(n)
		for at := 0; at < n; at += each {
			if frame, err = c.appendStream(frame, block[at:][:each], plane); err != nil {
				return nil, err
			}
		}
	}
	return frame, nil
}

// appendStream stores what does not shrink. A reader knows that by its length.
func (c *Codec) appendStream(frame, src []byte, plane int) ([]byte, error) {
	start := len(frame) + 4
	frame, err := c.compress(append(frame, 0, 0, 0, 0), src, plane)
	if err != nil {
		return nil, err
	}
	if n := len(frame) - start; n == 0 || n >= len(src) {
		frame = append(frame[:start], src...)
	}
	binary.LittleEndian.PutUint32(frame[start-4:], uint32(len(frame)-start))
	return frame, nil
}
