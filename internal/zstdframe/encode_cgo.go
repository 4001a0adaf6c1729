//go:build cgo

package zstdframe

import (
	"sync"

	libzstd "github.com/DataDog/zstd"
)

// Encoder names the encoder of this build.
const Encoder = "libzstd"

var contexts = sync.Pool{New: func() any { return libzstd.NewCtx() }}

// appendFrame needs dst to have room for the frame at its largest.
func appendFrame(dst, src []byte, level int) ([]byte, error) {
	ctx := contexts.Get().(libzstd.Ctx)
	defer contexts.Put(ctx)
	frame, err := ctx.CompressLevel(dst[len(dst):], src, level)
	return dst[:len(dst)+len(frame)], err
}
