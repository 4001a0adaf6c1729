package zstdframe

import (
	"fmt"

	"github.com/klauspost/compress/zstd"

	"github.com/zarr/zarr/internal/codecs/bounds"
)

// DecodeStart sets at least the first n bytes of dst, which has the length of the content.
// It may write to all of dst's capacity.
func DecodeStart(dst, src []byte, n int, size bounds.Size) error {
	// Stopping early saves only whole blocks, and costs a copy without cgo.
	const worthwhile = 48 << 10
	if len(dst)-n >= worthwhile {
		if done, err := decodeEarly(dst, src, n); done {
			return err
		}
	}
	decoded, err := Decode(dst[:0], src, size)
	if err == nil && &decoded[0] != &dst[0] {
		copy(dst, decoded)
	}
	return err
}

// decodeEarly skips the blocks after the first n bytes. It reports false, and does nothing, unless
// src is one frame of dst's length without a checksum, which only all of it could meet.
func decodeEarly(dst, src []byte, n int) (done bool, err error) {
	var h zstd.Header
	if parsed := h.Decode(src) == nil; !parsed || h.Skippable || h.HasCheckSum || h.FrameContentSize != uint64(len(dst)) {
		return false, nil
	}
	if length, _ := frameLength(&h, src); length != len(src) {
		return false, nil
	}
	if done, err = decodePrefix(dst, src, &h, n); err != nil {
		return true, fmt.Errorf("zstd: %w", err)
	}
	return done, nil
}
