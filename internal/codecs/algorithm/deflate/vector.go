//go:build (amd64 || arm64) && !purego

package deflate

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// vectorized is a variable so that tests can run the portable code too.
var vectorized = runtime.GOARCH == "arm64" || cpu.X86.HasAVX2 && cpu.X86.HasBMI2

// One turn of symbolsKernel refills twice, and makes a quick move and then a match, in moves of twice that size.
const (
	inputMargin  = 16
	outputMargin = 3*quickSize + maxLength
)

// A repeat spreads the bytes of a short distance over a vector.
type repeat struct {
	from [quickSize]uint8
	step uint8 // the most bytes in a vector that are whole periods
	_    [quickSize - 1]uint8
}

var repeats = func() (list [quickSize]repeat) {
	for distance := uint8(1); distance < quickSize; distance++ {
		list[distance].step = quickSize - quickSize%distance
		for i := range uint8(quickSize) {
			list[distance].from[i] = i % distance
		}
	}
	return list
}()

// symbolsVector decodes until it is near the end of the input or of the room, or stands before
// the end of the block or an invalid code. It reports whether all distances were valid.
// The reader has just been refilled.
func (f *inflater) symbolsVector() bool {
	const stretch = 128 << 10 // a block can have any length, and the runtime cannot interrupt a kernel
	lastIn, lastOut := len(f.in.src)-inputMargin, len(f.out)-outputMargin
	for vectorized && f.in.next <= lastIn && f.end <= lastOut {
		pause := f.end + min(lastOut-f.end, stretch)
		if ok := symbolsKernel(f, &f.in.src[lastIn], &f.out[pause], &repeats); !ok || f.end <= pause {
			return ok
		}
	}
	return true
}

//go:noescape
func symbolsKernel(f *inflater, lastIn, lastOut *byte, repeats *[quickSize]repeat) (ok bool)

// sumsVector returns the sum of the bytes, and that in which each counts as often as it
// is far from the end, the last one once. It takes from one adlerStep to an adlerBlock.
//
//go:noescape
func sumsVector(data []byte) (sum, weighted uint32)
