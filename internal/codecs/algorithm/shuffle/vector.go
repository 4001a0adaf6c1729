//go:build (amd64 || arm64) && !purego

package shuffle

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

func vectorized() bool { return runtime.GOARCH == "arm64" || cpu.X86.HasAVX2 }

// The functions here check the bounds for the kernels, do whole steps with them,
// and return how many bytes of each plane or row that was.

func wholeSteps(n int) int {
	if !vectorized() {
		return 0
	}
	return n &^ (Step - 1)
}

func splitVector(dst []byte, stride int, src []byte, size int) int {
	n := wholeSteps(len(src) / size)
	if n == 0 {
		return 0
	}
	_ = dst[(size-1)*stride+n-1]
	switch size {
	case 2:
		split2(&dst[0], &src[0], stride, n)
	case 4:
		split4(&dst[0], &src[0], stride, n)
	default:
		split8(&dst[0], &src[0], stride, n)
	}
	return n
}

func joinVector(dst []byte, planes [][]byte, first int) int {
	n := wholeSteps(len(dst) / len(planes))
	if n == 0 {
		return 0
	}
	var starts [8]*byte
	for j, plane := range planes {
		_ = plane[first+n-1]
		starts[j] = &plane[first]
	}
	switch len(planes) {
	case 2:
		join2(&dst[0], &starts, n)
	case 4:
		join4(&dst[0], &starts, n)
	default:
		join8(&dst[0], &starts, n)
	}
	return n
}

func splitBitsVector(dst []byte, stride int, plane []byte) int {
	n := wholeSteps(len(plane) / 8)
	if n > 0 {
		_ = dst[7*stride+n-1]
		splitRows(&dst[0], &plane[0], stride, n)
	}
	return n
}

func joinBitsVector(plane, src []byte, stride int) int {
	n := wholeSteps(len(plane) / 8)
	if n > 0 {
		var starts [8]*byte
		_ = src[7*stride+n-1]
		for k := range starts {
			starts[k] = &src[k*stride]
		}
		joinRows(&plane[0], &starts, n)
	}
	return n
}

// The kernels move n bytes of each plane or row, a positive multiple of Step.

//go:noescape
func split2(dst, src *byte, stride, n int)

//go:noescape
func split4(dst, src *byte, stride, n int)

//go:noescape
func split8(dst, src *byte, stride, n int)

//go:noescape
func splitRows(dst, src *byte, stride, n int)

//go:noescape
func join2(dst *byte, src *[8]*byte, n int)

//go:noescape
func join4(dst *byte, src *[8]*byte, n int)

//go:noescape
func join8(dst *byte, src *[8]*byte, n int)

//go:noescape
func joinRows(dst *byte, src *[8]*byte, n int)
