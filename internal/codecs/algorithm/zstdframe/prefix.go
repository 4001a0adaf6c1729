package zstdframe

import (
	"fmt"

	"github.com/klauspost/compress/zstd"
)

// DecodePrefix sets at least the first n bytes of dst, which has the length of the content,
// and skips the blocks after them. It may write to all of dst's capacity. It reports false, and
// does nothing, unless src is one frame of that length without a checksum, which only all of it could meet.
func DecodePrefix(dst, src []byte, n int) (done bool, err error) {
	var h zstd.Header
	if h.Decode(src) != nil || h.Skippable || h.HasCheckSum || h.FrameContentSize != uint64(len(dst)) {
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
