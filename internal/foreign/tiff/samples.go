package tiff

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/codecs/algorithm/shuffle"
	"github.com/zarr/zarr/internal/element/number"
)

// restore turns decompressed rows of a piece into little-endian values. Unless the samples are packed, stored is dst.
func (p *page) restore(dst, stored []byte) {
	rowBytes, stride := int(p.rowBytes()), int(p.together())
	switch {
	case p.isPacked():
		unpacked := int(p.pieceWidth * p.pixelBytes())
		for i := range len(dst) / unpacked {
			if row := dst[i*unpacked:][:unpacked]; p.size() == 1 {
				unpack(row, stored[i*rowBytes:], int(p.bits))
			} else {
				unpack(buffer.As[uint16](row), stored[i*rowBytes:], int(p.bits))
			}
		}
		return
	case p.predictor == floatPredictor:
		undoFloatPredictor(dst, rowBytes, stride, int(p.size()))
		return
	case p.file.order == binary.BigEndian:
		p.swap(dst)
	}
	if p.predictor != horizontalPredictor {
		return
	}
	for row := range slices.Chunk(dst, rowBytes) {
		switch p.size() {
		case 1:
			accumulate(row, stride)
		case 2:
			accumulate(buffer.As[uint16](row), stride)
		case 4:
			accumulate(buffer.As[uint32](row), stride)
		default:
			accumulate(buffer.As[uint64](row), stride)
		}
	}
}

// accumulate undoes differences between values that lie a stride apart.
func accumulate[T uint8 | uint16 | uint32 | uint64](row []T, stride int) {
	for first := range stride {
		var sum T
		for i := first; i < len(row); i += stride {
			sum += row[i]
			row[i] = sum
		}
	}
}

// undoFloatPredictor restores rows that hold the differences of their bytes: first
// of the most significant ones, whatever the file's byte order.
func undoFloatPredictor(data []byte, rowBytes, stride, size int) {
	scratch := buffer.Get(rowBytes)
	defer buffer.Put(scratch)
	planes := slices.Collect(slices.Chunk(scratch, rowBytes/size))
	slices.Reverse(planes)
	for row := range slices.Chunk(data, rowBytes) {
		copy(scratch, row)
		accumulate(scratch, stride)
		shuffle.Join(row, planes, 0)
	}
}

// unpack sets dst to numbers of so many bits, of which the most significant come first.
func unpack[T uint8 | uint16](dst []T, src []byte, width int) {
	var pending uint32
	held := 0
	for i := range dst {
		for ; held < width; held += 8 {
			pending, src = pending<<8|uint32(src[0]), src[1:]
		}
		held -= width
		dst[i] = T(pending >> held & (1<<width - 1))
	}
}

// swap changes the byte order of samples.
func (s sample) swap(data []byte) {
	size := s.size()
	if s.format == complexFormat {
		size /= 2
	}
	if size > 1 {
		number.ReverseWords(data, data, int(size))
	}
}

func reverseBits(data []byte) {
	for i, b := range data {
		data[i] = bits.Reverse8(b)
	}
}
