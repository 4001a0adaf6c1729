package zstdframe

import (
	"bytes"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// A streaming decoder keeps a copy of the frame's window.
const maxStreamWindow = 8 << 20

var streams sync.Pool

// DecodePrefix sets the first n bytes of dst, which has the length of the content,
// and leaves the blocks after them alone. It reports false, and does nothing, unless
// src is one frame of that length without a checksum, which only all of it could meet.
func DecodePrefix(dst, src []byte, n int) (done bool, err error) {
	var h zstd.Header
	if h.Decode(src) != nil || h.Skippable || h.HasCheckSum || h.FrameContentSize != uint64(len(dst)) {
		return false, nil
	}
	if h.SingleSegment {
		h.WindowSize = h.FrameContentSize
	}
	if length, _ := frameLength(&h, src); length != len(src) || h.WindowSize > maxStreamWindow {
		return false, nil
	}
	d, ok := streams.Get().(*zstd.Decoder)
	if !ok {
		if d, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false)); err != nil {
			return true, err
		}
	}
	defer streams.Put(d)
	if err = d.Reset(bytes.NewReader(src)); err == nil {
		_, err = io.ReadFull(d, dst[:n])
	}
	_ = d.Reset(nil) // lets go of src
	if err != nil {
		return true, fmt.Errorf("zstd: %w", err)
	}
	return true, nil
}
