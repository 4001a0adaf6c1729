//go:build cgo

package zstdframe

// #include <stdint.h>
import "C"

import (
	"errors"
	"runtime"
	"time"
	"unsafe"

	libzstd "github.com/DataDog/zstd"
)

var errNoMemory = errors.New("libzstd is out of memory")

// A yielder lets other goroutines run now and then, between calls into C.
//
// If Go's monitor finds a goroutine in C that has run for 10 ms on end, it hands the processor to
// another thread. It then looks every 20 µs, and does the same to each later call, which on two
// busy cores takes a quarter of the time.
type yielder struct{ last time.Time }

func (y *yielder) yield() {
	if time.Since(y.last) > 3*time.Millisecond {
		runtime.Gosched()
		y.last = time.Now()
	}
}

// pointer has a type that spares each call cgo's search for pointers in the memory.
func pointer(b []byte) *C.uint8_t { return (*C.uint8_t)(unsafe.SliceData(b)) }

// outcome takes apart what libzstd returns: a size, or the negative of an error's code.
func outcome(result C.size_t) (int, error) {
	if int(result) < 0 {
		return 0, libzstd.ErrorCode(int(result))
	}
	return int(result), nil
}
