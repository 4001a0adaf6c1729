// Package zstdframe reads and writes Zstandard frames (RFC 8878) in memory, for the
// zstd codec and for blosc. It finds the frames and bounds their size itself, and leaves
// their blocks to libzstd where cgo is on, and otherwise to klauspost/compress.
package zstdframe

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/zarr/zarr/internal/codecs/bounds"
)

// Slack is the spare capacity that lets the decoder use its wide copies to the end.
// libzstd uses any more that it finds, so a caller clips what is not its own.
const Slack = 64

const (
	magic        = "\x28\xb5\x2f\xfd"
	magicSize    = len(magic)
	checksumFlag = 1 << 2 // in the descriptor, which follows the magic number
	checksumSize = 4
	maxBlock     = 128 << 10
	minWindowLog = 10
	maxWindowLog = 41
)

// The kinds of blocks that are not compressed.
const (
	rawBlock = iota
	runBlock
)

var errCutShort = errors.New("the zstd frame is cut short")

// Decode appends the content of all the frames in src to dst, which is empty. It
// may write to all of dst's capacity.
func Decode(dst, src []byte, size bounds.Size) ([]byte, error) {
	for first := true; first || len(src) > 0; first = false {
		var h zstd.Header
		if err := h.Decode(src); err != nil {
			return nil, fmt.Errorf("no zstd frame in %d bytes: %w", len(src), err)
		}
		n, err := frameLength(&h, src)
		if err == nil && !h.Skippable {
			dst, err = decodeFrame(dst, src[:n], &h, size)
		}
		if err != nil {
			return nil, err
		}
		src = src[n:]
	}
	return dst, size.Check(uint64(len(dst)))
}

// frameLength walks over the blocks of the frame that src starts with.
func frameLength(h *zstd.Header, src []byte) (int, error) {
	end := int64(h.HeaderSize) + int64(h.SkippableSize)
	for last := h.Skippable; !last; {
		if end+3 > int64(len(src)) {
			return 0, errCutShort
		}
		header := int64(src[end]) | int64(src[end+1])<<8 | int64(src[end+2])<<16
		if header>>3 > maxBlock {
			return 0, fmt.Errorf("a zstd block declares %d bytes, but can have at most %d", header>>3, maxBlock)
		}
		last = header&1 != 0
		if header>>1&3 == runBlock {
			end += 3 + 1
		} else {
			end += 3 + header>>3
		}
	}
	if h.HasCheckSum {
		end += checksumSize
	}
	if end > int64(len(src)) {
		return 0, errCutShort
	}
	return int(end), nil
}

func decodeFrame(dst, frame []byte, h *zstd.Header, size bounds.Size) ([]byte, error) {
	if !h.HasFCS {
		return decodeUnsized(dst, frame, h, size)
	}
	if h.FrameContentSize > uint64(size.Max()-len(dst)) {
		return nil, size.Check(max(h.FrameContentSize, h.FrameContentSize+uint64(len(dst))))
	}
	n := int(h.FrameContentSize)
	if n > cap(dst)-len(dst) && !size.Trusts(n) {
		frame, h := withoutSize(frame, h)
		out, err := decodeUnsized(dst, frame, &h, size)
		if err == nil && len(out)-len(dst) != n {
			err = fmt.Errorf("the zstd frame holds %d bytes, but declares %d", len(out)-len(dst), n)
		}
		return out, err
	}
	out, err := appendContent(size.Grow(dst, n), frame, h)
	if err != nil {
		return nil, fmt.Errorf("zstd: %w", err)
	}
	return out, nil
}

// decodeUnsized decodes a frame that has no content size, starting over in more
// space whenever it has filled what it had. The streaming decoder would instead
// allocate whatever window the frame asks for.
func decodeUnsized(dst, frame []byte, h *zstd.Header, size bounds.Size) ([]byte, error) {
	const margin = maxBlock + Slack
	for {
		out, err := appendContent(dst, frame, h)
		switch {
		case len(out) > size.Max():
			return nil, size.Exceeded()
		case err == nil:
			return out, nil
		case len(out)+margin <= cap(dst):
			return nil, fmt.Errorf("zstd: %w", err)
		}
		next := size.Max()
		if !size.Trusts(next) {
			next = int(min(int64(next), 4*int64(max(cap(dst), len(frame), maxBlock))))
		}
		dst = slices.Grow(dst, max(next, len(out))+margin-len(dst))
	}
}

// withoutSize returns a copy of a frame whose header gives no content size, and that header.
func withoutSize(frame []byte, h *zstd.Header) ([]byte, zstd.Header) {
	log := min(bits.Len64(h.FrameContentSize), maxWindowLog)
	header := []byte{frame[magicSize] & checksumFlag, windowDescriptor(log)}
	return slices.Concat(frame[:magicSize], header, frame[h.HeaderSize:]),
		zstd.Header{WindowSize: 1 << log, HeaderSize: magicSize + len(header), HasCheckSum: h.HasCheckSum}
}

// windowDescriptor returns the byte after the descriptor for a window of 1<<log bytes.
func windowDescriptor(log int) byte { return byte(log-minWindowLog) << 3 }
