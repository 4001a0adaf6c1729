//go:build !cgo

package zstdframe

import (
	"bytes"
	"io"
	"math"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// A streaming decoder keeps a copy of the frame's window.
const maxStreamWindow = 8 << 20

var decoders, streams sync.Pool

// appendContent appends the content of one frame to dst, whose capacity it outgrows by a
// block at most. If the frame gives no size, the blocks before an error come back with it.
func appendContent(dst, frame []byte, _ *zstd.Header) (_ []byte, err error) {
	d, ok := decoders.Get().(*zstd.Decoder)
	if !ok {
		// The result itself serves as the window, so a large one costs nothing.
		d, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false),
			zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxMemory(math.MaxInt),
			zstd.WithDecoderMaxWindow(min(1<<maxWindowLog, math.MaxInt)))
		if err != nil {
			return nil, err
		}
	}
	defer decoders.Put(d)
	return d.DecodeAll(frame, dst)
}

// decodePrefix sets the first n bytes of dst, unless that would take much memory.
func decodePrefix(dst, frame []byte, h *zstd.Header, n int) (done bool, err error) {
	if h.WindowSize > maxStreamWindow || h.SingleSegment && len(dst) > maxStreamWindow {
		return false, nil
	}
	d, ok := streams.Get().(*zstd.Decoder)
	if !ok {
		if d, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false)); err != nil {
			return true, err
		}
	}
	defer streams.Put(d)
	if err = d.Reset(bytes.NewReader(frame)); err == nil {
		_, err = io.ReadFull(d, dst[:n])
	}
	_ = d.Reset(nil) // lets go of the frame
	return true, err
}
