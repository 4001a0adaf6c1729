package zfpstream

import (
	"math"
	"slices"

	"github.com/zarr/zarr/internal/nd"
)

func (f Format) blocks() int64 {
	n := int64(1)
	for _, length := range f.Shape {
		n *= (length + 3) / 4
	}
	return n
}

// bits returns the length of a stream whose blocks each have so many bits, or else more than any has.
func (f Format) bits(each int64) int64 {
	const tooMany = math.MaxInt64 / 2
	if n, ok := nd.Product(tooMany, f.blocks(), each); ok {
		return f.headerBits + n
	}
	return tooMany
}

// inWords returns the bytes that libzfp stores so many bits in. It writes whole words of 64.
func inWords(bits int64) int64 { return (bits + 63) / 64 * 8 }

// MinSize returns the fewest bytes that libzfp writes in the format. At a fixed rate it writes just those.
func (f Format) MinSize() int64 { return inWords(f.bits(f.Mode.MinBits)) }

// MaxSize returns a bound on the bytes that libzfp writes in the format.
func (f Format) MaxSize() int64 {
	longest := maxPrefixBits + blockLen(len(f.Shape))*(8*f.Scalar.Size()+1)
	return inWords(f.bits(max(f.Mode.MinBits, int64(longest))))
}

// IsFilledBy reports whether src is as long as the blocks of a fixed rate, with at most the zeros that fill a word.
func (f Format) IsFilledBy(src []byte) bool {
	bits := f.bits(f.Mode.MinBits)
	if size := int64(len(src)); 8*size < bits || size > inWords(bits) {
		return false
	}
	rest := src[bits/8:]
	return len(rest) == 0 || rest[0]>>(bits%8) == 0 && allZero(rest[1:])
}

func allZero(data []byte) bool {
	return !slices.ContainsFunc(data, func(b byte) bool { return b != 0 })
}
