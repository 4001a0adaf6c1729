//go:build (amd64 || arm64) && !purego

package halve

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// The functions here check the bounds for the kernels, do whole steps with them, and
// return how many blocks of the run that was.

var vectorized = runtime.GOARCH == "arm64" || cpu.X86.HasAVX2

// stepBytes is what a kernel stores at once.
const stepBytes = 16

// wholeSteps returns a kernel's arguments, where n is 0 unless the last axis is halved. A
// block of fewer than four rows gives each several times, which changes no bit of its mean.
func wholeSteps(dst, src []byte, r *run, size int) (out *byte, rows [4]*byte, n int) {
	n = r.count * size &^ (stepBytes - 1)
	if !vectorized || r.step != 2 || n == 0 {
		return nil, rows, 0
	}
	for i := range rows {
		start := r.from[2*i&(r.size-1)] * size
		_, rows[i] = src[start+2*n-1], &src[start]
	}
	_ = dst[r.to*size+n-1]
	return &dst[r.to*size], rows, n
}

func integerVector[T integer](dst, src []byte, r run) int {
	size, unsigned := int(unsafe.Sizeof(T(0))), uint64(0)
	if ^T(0) > 0 {
		unsigned = 1
	}
	out, rows, n := wholeSteps(dst, src, &r, size)
	switch {
	case n == 0 || size > 2:
		return 0
	case size == 1:
		mean8(out, &rows, n, unsigned*0x8080808080808080)
	default:
		mean16(out, &rows, n, unsigned*0x8000800080008000)
	}
	return n / size
}

// floatVector takes every float32 to count, and reports whether that made any mean NaN.
func floatVector(dst, src []byte, r run) (n int, nan bool) {
	out, rows, n := wholeSteps(dst, src, &r, 4)
	return n / 4, n > 0 && meanFloat32(out, &rows, n)
}

// The kernels store n bytes, a positive multiple of stepBytes, from twice as many of each row.
// Those for integers work on signed ones, and flip the given bits before and afterwards.

//go:noescape
func mean8(dst *byte, rows *[4]*byte, n int, flip uint64)

//go:noescape
func mean16(dst *byte, rows *[4]*byte, n int, flip uint64)

//go:noescape
func meanFloat32(dst *byte, rows *[4]*byte, n int) (nan bool)
