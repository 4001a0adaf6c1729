//go:build (amd64 || arm64) && !purego

package lz4block

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

func vectorized() bool { return runtime.GOARCH == "arm64" || cpu.X86.HasSSSE3 }

// margin is how far the kernel may read and write past its limits.
const margin = 32

// stretch bounds the bytes of one call of a kernel, since the garbage collector has to wait for its end.
const stretch = 256 << 10

// An overlap lets the kernel copy a match in vectors, however near it is.
type overlap struct {
	pattern [16]byte // for each of the first 16 bytes, its place in the vector at the match's source
	further int64    // added to the distance, it gives a multiple that is at least 16, for the later bytes
	_       int64
}

// overlaps has an entry for each distance. That for 16 also serves all above it.
var overlaps = func() (table [17]overlap) {
	for distance := 1; distance < len(table); distance++ {
		for i := range table[distance].pattern {
			table[distance].pattern[i] = byte(i % distance)
		}
		table[distance].further = int64(15 / distance * distance)
	}
	return table
}()

// commonSequences decodes from dst[out] and src[in], and returns the places of the first sequence that it
// leaves: one that starts after n bytes, is near the end, is not valid, or has a length of several bytes.
func commonSequences(dst, src []byte, out, in, n int) (int, int) {
	outLimit, inLimit := min(n, len(dst)-margin, out+stretch), len(src)-margin
	if out >= outLimit || in >= inLimit {
		return out, in
	}
	return sequences(&dst[0], &src[0], out, in, outLimit, inLimit, &overlaps)
}

//go:noescape
func sequences(dst, src *byte, out, in, outLimit, inLimit int, table *[17]overlap) (nextOut, nextIn int)

func searchVectorized() bool { return runtime.GOARCH == "arm64" || cpu.X86.HasAVX2 }

// searchMost does what search does, until it comes near the end of src.
func (e *encoder) searchMost(dst, src []byte) {
	// The kernel reads a vector of literals from the end of a short match.
	for last := len(src) - ahead - 16; e.at <= last; {
		e.searchStretch(dst, src, e.at+min(last-e.at, stretch))
	}
}

// searchStretch stays a call of its own, since only there can the goroutine be stopped.
//
//go:noinline
func (e *encoder) searchStretch(dst, src []byte, last int) {
	searchKernel(e, &dst[0], &src[0], last, len(src)-lastLiterals)
}

// searchKernel probes no place after last, and ends no match after limit.
//
//go:noescape
func searchKernel(e *encoder, dst, src *byte, last, limit int)
