//go:build cgo

package zstdframe

/*
#cgo noescape encode
#cgo nocallback encode

// The Go binding has no way to set parameters, so these come from libzstd's C API.
#include <stddef.h>
#include <stdint.h>
typedef struct ZSTD_CCtx_s ZSTD_CCtx;
typedef struct { const void *src; size_t size, pos; } ZSTD_inBuffer;
typedef struct { void *dst; size_t size, pos; } ZSTD_outBuffer;
ZSTD_CCtx *ZSTD_createCCtx(void);
size_t ZSTD_freeCCtx(ZSTD_CCtx *);
unsigned ZSTD_isError(size_t);
size_t ZSTD_CCtx_setParameter(ZSTD_CCtx *, int, int);
size_t ZSTD_CCtx_setPledgedSrcSize(ZSTD_CCtx *, unsigned long long);
size_t ZSTD_CCtx_reset(ZSTD_CCtx *, int);
size_t ZSTD_compressStream2(ZSTD_CCtx *, ZSTD_outBuffer *, ZSTD_inBuffer *, int);

// With buffers that are promised to stay in place, each call does all its work, and copies nothing.
static size_t encode(ZSTD_CCtx *c, uint8_t *dst, size_t room, const uint8_t *src, size_t n,
		const uint32_t *ends, size_t count, int level, int strategy, int hashLog) {
	enum { resetAll = 3, setLevel = 100, setHashLog = 102, setStrategy = 107, setStableIn = 1006, setStableOut = 1007 };
	enum { endBlock = 1, endFrame = 2 };
	ZSTD_CCtx_reset(c, resetAll);
	ZSTD_CCtx_setParameter(c, setLevel, level);
	ZSTD_CCtx_setParameter(c, setStrategy, strategy);
	ZSTD_CCtx_setParameter(c, setHashLog, hashLog);
	ZSTD_CCtx_setParameter(c, setStableIn, 1);
	ZSTD_CCtx_setParameter(c, setStableOut, 1);
	ZSTD_CCtx_setPledgedSrcSize(c, n);
	ZSTD_inBuffer in = { src, 0, 0 };
	ZSTD_outBuffer out = { dst, room, 0 };
	for (size_t i = 0; i <= count; i++) {
		in.size = i < count ? ends[i] : n;
		size_t left = ZSTD_compressStream2(c, &out, &in, i < count ? endBlock : endFrame);
		if (left != 0) return ZSTD_isError(left) ? left : -(size_t)1;
	}
	return out.pos;
}
*/
import "C"

import (
	"runtime"
	"sync"
	"unsafe"
)

// Encoder names the encoder of this build.
const Encoder = "libzstd"

type encoder struct {
	yielder
	context *C.ZSTD_CCtx
}

var encoders = sync.Pool{New: func() any {
	e := &encoder{context: C.ZSTD_createCCtx()}
	runtime.AddCleanup(e, func(c *C.ZSTD_CCtx) { C.ZSTD_freeCCtx(c) }, e.context)
	return e
}}

// tuning returns libzstd's strategy and the size of its hash table, or zeros for those
// of the level. Level 3 searches a second table for long matches, which numbers seldom
// have. One table that stays in the processor's cache takes two thirds of the time, for
// frames that are a few percent larger. A large chunk has more to remember, and keeps both.
func tuning(level, size int) (strategy, hashLog C.int) {
	const fast = 1
	if level == 3 && size <= 2<<20 {
		return fast, 15
	}
	return 0, 0
}

// appendFrame needs dst to have room for the frame at its largest. A block ends at each of ends.
func appendFrame(dst, src []byte, ends []uint32, level int) ([]byte, error) {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	if e.context == nil {
		return nil, errNoMemory
	}
	room := dst[len(dst):cap(dst)]
	strategy, hashLog := tuning(level, len(src))
	e.yield()
	n, err := outcome(C.encode(e.context, pointer(room), C.size_t(len(room)), pointer(src), C.size_t(len(src)),
		(*C.uint32_t)(unsafe.SliceData(ends)), C.size_t(len(ends)), C.int(level), strategy, hashLog))
	return dst[:len(dst)+n], err
}
