//go:build cgo

package zstdframe

/*
// The Go binding has no way to set parameters, so these come from libzstd's stable C API.
#include <stddef.h>
typedef struct ZSTD_CCtx_s ZSTD_CCtx;
ZSTD_CCtx *ZSTD_createCCtx(void);
size_t ZSTD_freeCCtx(ZSTD_CCtx *);
size_t ZSTD_CCtx_setParameter(ZSTD_CCtx *, int, int);
size_t ZSTD_CCtx_reset(ZSTD_CCtx *, int);
size_t ZSTD_compress2(ZSTD_CCtx *, void *, size_t, const void *, size_t);

static size_t encode(ZSTD_CCtx *c, void *dst, size_t room, const void *src, size_t n, int level, int strategy, int hashLog) {
	enum { resetAll = 3, setLevel = 100, setHashLog = 102, setStrategy = 107 };
	ZSTD_CCtx_reset(c, resetAll);
	ZSTD_CCtx_setParameter(c, setLevel, level);
	ZSTD_CCtx_setParameter(c, setStrategy, strategy);
	ZSTD_CCtx_setParameter(c, setHashLog, hashLog);
	return ZSTD_compress2(c, dst, room, src, n);
}
*/
import "C"

import (
	"runtime"
	"sync"
	"unsafe"

	libzstd "github.com/DataDog/zstd"
)

// Encoder names the encoder of this build.
const Encoder = "libzstd"

type encoder struct{ context *C.ZSTD_CCtx }

var encoders = sync.Pool{New: func() any {
	e := &encoder{C.ZSTD_createCCtx()}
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

// appendFrame needs dst to have room for the frame at its largest.
func appendFrame(dst, src []byte, level int) ([]byte, error) {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	if e.context == nil {
		return nil, errNoMemory
	}
	room := dst[len(dst):cap(dst)]
	strategy, hashLog := tuning(level, len(src))
	n := int(C.encode(e.context, unsafe.Pointer(&room[0]), C.size_t(len(room)),
		unsafe.Pointer(unsafe.SliceData(src)), C.size_t(len(src)), C.int(level), strategy, hashLog))
	if n < 0 {
		return nil, libzstd.ErrorCode(n)
	}
	return dst[:len(dst)+n], nil
}
