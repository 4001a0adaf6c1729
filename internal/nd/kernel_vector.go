//go:build (amd64 || arm64) && !purego

package nd

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

var vectorized = runtime.GOARCH == "arm64" || cpu.X86.HasAVX2

// copyItems copies any plane. Long items are left to the runtime, which has the best moves for those.
func copyItems(dst, src []byte, p *plane) {
	if p.width < lane || p.width > 2048 {
		copyItemsPortable(dst, src, p)
		return
	}
	d, s := p.start(dst, src)
	copyItemsVector(d, s, p)
}

// gather copies a plane whose destination has rows of adjacent items, a lane long at least.
func gather(dst, src []byte, p *plane, how *pattern) {
	if !vectorized {
		copyItemsPortable(dst, src, p)
		return
	}
	d, s := p.start(dst, src)
	gatherVector(d, s, p, how)
}

// transpose copies a plane whose items are adjacent along the inner loop in the destination,
// for tileRow bytes at least, and along the outer loop in the source, for a lane at least.
// Where the destination's rows have just tileRow bytes and overlap, the later one prevails.
func transpose(dst, src []byte, p *plane) {
	switch d, s := p.start(dst, src); {
	case !vectorized:
		copyItemsPortable(dst, src, p)
	case p.width == 1:
		transpose1(d, s, p)
	case p.width == 2:
		transpose2(d, s, p)
	case p.width == 4:
		transpose4(d, s, p)
	default:
		transpose8(d, s, p)
	}
}

//go:noescape
func copyItemsVector(dst, src *byte, p *plane)

//go:noescape
func gatherVector(dst, src *byte, p *plane, how *pattern)

//go:noescape
func transpose1(dst, src *byte, p *plane)

//go:noescape
func transpose2(dst, src *byte, p *plane)

//go:noescape
func transpose4(dst, src *byte, p *plane)

//go:noescape
func transpose8(dst, src *byte, p *plane)
