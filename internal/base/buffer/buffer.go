// Package buffer hands out scratch space, and memory for large results.
package buffer

import (
	"math/bits"
	"runtime"
	"slices"
	"sync"
	"unsafe"
)

// Sizes are rounded up to one of eight steps between powers of two, which wastes
// at most an eighth of a buffer.
const (
	minBits  = 8
	stepBits = 3
)

const largeSize = 4 << 20

var pools [64 << stepBits]sync.Pool

func class(n int) (index, size int) {
	n = max(n, 1<<minBits) - 1
	shift := bits.Len(uint(n)) - 1 - stepBits
	steps := n>>shift + 1
	return shift<<stepBits + steps, steps << shift
}

// Get returns n bytes of scratch space, with arbitrary content.
func Get(n int) []byte {
	index, size := class(n)
	for {
		if p, ok := pools[index].Get().(*byte); !ok {
			return Make[byte](size)[:n]
		} else if p != nil {
			return unsafe.Slice(p, size)[:n]
		}
	}
}

// Put gives back a buffer that came from Get, with its whole capacity. Nothing
// may refer to it afterwards. Put(nil) does nothing.
func Put(b []byte) {
	if index, size := class(cap(b)); size == cap(b) {
		// A pool keeps one item for each processor that no other can take, so each would
		// come to hold a large buffer of its own. A nil takes that place.
		if size >= largeSize {
			pools[index].Put((*byte)(nil))
		}
		pools[index].Put(unsafe.SliceData(b))
	}
}

// Make is make([]T, n), on huge pages where that is large: faulting a fresh
// result in by small pages costs more than decoding it.
func Make[T any](n int) []T {
	s := make([]T, n)
	if b := Bytes(s); len(b) >= largeSize {
		adviseHuge(b)
	}
	return s
}

// MakeResident is Make for memory that several workers are about to fill. Two that
// touch a fresh huge page together would both clear it, so each part is touched first by one.
func MakeResident[T any](n int) []T {
	const page = 2 << 20
	s := Make[T](n)
	b := Bytes(s)
	if len(b) < 4*largeSize {
		return s
	}
	var touchers sync.WaitGroup
	for part := range slices.Chunk(b, len(b)/runtime.GOMAXPROCS(0)+1) {
		touchers.Go(func() {
			for i := 0; i < len(part); i += page {
				part[i] = 0
			}
		})
	}
	touchers.Wait()
	return s
}

// Bytes returns the memory of s.
func Bytes[T any](s []T) []byte {
	var zero T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(zero)))
}

// As returns b as elements of a type that holds no pointers.
func As[T any](b []byte) []T {
	var zero T
	if len(b) < int(unsafe.Sizeof(zero)) {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(zero)))
}
