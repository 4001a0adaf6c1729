//go:build cgo

package zstdframe

/*
#cgo noescape decodeBlocks
#cgo nocallback decodeBlocks
#cgo nocallback decodeWhole

#include <stddef.h>
#include <stdint.h>
typedef struct ZSTD_DCtx_s ZSTD_DCtx;
ZSTD_DCtx *ZSTD_createDCtx(void);
size_t ZSTD_freeDCtx(ZSTD_DCtx *);
unsigned ZSTD_isError(size_t);
size_t ZSTD_decompressDCtx(ZSTD_DCtx *, void *, size_t, const void *, size_t);
size_t ZSTD_decompressBegin(ZSTD_DCtx *);
size_t ZSTD_nextSrcSizeToDecompress(ZSTD_DCtx *);
size_t ZSTD_decompressContinue(ZSTD_DCtx *, void *, size_t, const void *, size_t);

static size_t decodeWhole(ZSTD_DCtx *d, uint8_t *dst, size_t room, const uint8_t *src, size_t n) {
	return ZSTD_decompressDCtx(d, dst, room, src, n);
}

// decodeBlocks goes through a frame until it ends or *done bytes are enough, with dst as the
// window. It returns 0 or an error code.
static size_t decodeBlocks(ZSTD_DCtx *d, uint8_t *dst, size_t room, const uint8_t *src, size_t n, size_t enough, size_t *done) {
	enum { srcSizeWrong = 72 };
	size_t result = ZSTD_decompressBegin(d), next;
	while (!ZSTD_isError(result)) {
		*done += result;
		if (*done >= enough || (next = ZSTD_nextSrcSizeToDecompress(d)) == 0) return 0;
		if (next > n) return -(size_t)srcSizeWrong;
		result = ZSTD_decompressContinue(d, dst + *done, room - *done, src, next);
		src += next;
		n -= next;
	}
	return result;
}
*/
import "C"

import (
	"io"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// A decoder has a fixed size, of under 200 KiB. It starts afresh with each frame, and so
// never follows the pointers that it is left with.
type decoder struct {
	yielder
	context *C.ZSTD_DCtx
}

var decoders = sync.Pool{New: func() any {
	d := &decoder{context: C.ZSTD_createDCtx()}
	runtime.AddCleanup(d, func(c *C.ZSTD_DCtx) { C.ZSTD_freeDCtx(c) }, d.context)
	return d
}}

// appendContent appends the content of one frame to dst, within its capacity. If the
// frame gives no size, the blocks before an error come back with it.
func appendContent(dst, frame []byte, h *zstd.Header) ([]byte, error) {
	n, err := decode(dst[len(dst):cap(dst)], frame, h, math.MaxInt)
	return dst[:len(dst)+n], err
}

// decodePrefix sets at least the first n bytes of dst.
func decodePrefix(dst, frame []byte, h *zstd.Header, n int) (done bool, err error) {
	got, err := decode(dst[:cap(dst)], frame, h, n)
	if err == nil && got < n {
		err = io.ErrUnexpectedEOF
	}
	return true, err
}

// decode decodes a frame into dst until it has enough, and returns how many bytes that is.
// The frame's header has been parsed, so libzstd never sees one of its legacy formats.
func decode(dst, frame []byte, h *zstd.Header, enough int) (int, error) {
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	if d.context == nil {
		return 0, errNoMemory
	}
	// libzstd refuses larger windows, although it has no use for their size here.
	const widestLog = 30
	if h.WindowSize > 1<<widestLog {
		frame = slices.Clone(frame)
		frame[magicSize+1] = windowDescriptor(widestLog)
	}
	d.yield()
	if h.HasFCS && enough == math.MaxInt {
		return outcome(C.decodeWhole(d.context, pointer(dst), C.size_t(len(dst)), pointer(frame), C.size_t(len(frame))))
	}
	var done C.size_t
	_, err := outcome(C.decodeBlocks(d.context, pointer(dst), C.size_t(len(dst)), pointer(frame), C.size_t(len(frame)), C.size_t(enough), &done))
	return int(done), err
}
