package nd

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

var noise = func() []byte {
	b := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return b
}()

// checkKernel holds a kernel and the portable one to a copy byte by byte. The plane lies
// skew bytes into each side, and what is asked for early lies outside both.
func checkKernel(t *testing.T, p plane, skew int64, kernel func(dst, src []byte, p *plane)) {
	t.Helper()
	rows, items := p.outer.count-1, p.inner.count-1
	p.dst, p.src = skew, skew-min(rows*p.outer.src, 0)-min(items*p.inner.src, 0)
	p.dstAhead, p.srcAhead = 1<<40, -1<<40
	src := noise[:skew+abs(rows*p.outer.src)+abs(items*p.inner.src)+p.width]
	want := make([]byte, skew+rows*p.outer.dst+items*p.inner.dst+p.width+64)
	for i := range p.outer.count {
		for j := range p.inner.count {
			for k := range p.width {
				want[p.dst+i*p.outer.dst+j*p.inner.dst+k] = src[p.src+i*p.outer.src+j*p.inner.src+k]
			}
		}
	}
	for name, kernel := range map[string]func(dst, src []byte, p *plane){"this processor's": kernel, "the portable": copyItemsPortable} {
		got := make([]byte, len(want))
		kernel(got, src, &p)
		if !bytes.Equal(got, want) {
			t.Fatalf("%s kernel is wrong for %+v", name, p)
		}
	}
}

func TestCopyItemsAtEveryWidth(t *testing.T) {
	for width := int64(1); width < 2100; width += 1 + width/150*37 {
		for _, count := range []int64{1, 2, 5} {
			p := plane{outer: step{6 - count, count*(width+9) + 1, count * (width + 5)}, inner: step{count, width + 9, -width - 5}, width: width}
			checkKernel(t, p, width%7, copyItems)
		}
	}
}

func TestGatherAtEveryStrideAndLength(t *testing.T) {
	for key, how := range patterns() {
		width, stride := key[0], key[1]
		for count := lane / width; count <= 4*lane/width; count++ {
			p := plane{outer: step{1 + count%3, count*width + 3, -count*abs(stride) - 1}, inner: step{count, width, stride}, width: width}
			checkKernel(t, p, count%5, func(dst, src []byte, p *plane) { gather(dst, src, p, how) })
		}
	}
}

func TestTransposeAtEveryShape(t *testing.T) {
	for width := int64(1); width <= 8; width *= 2 {
		for rows := lane / width; rows <= 3*lane/width; rows++ {
			for items := max(tileRow/width, 1); items <= 80/width; items++ {
				p := plane{outer: step{rows, items*width + 3, width}, inner: step{items, width, rows*width + 5}, width: width}
				checkKernel(t, p, (rows+items)%33, transpose)
			}
		}
	}
}

// The lengths lie around those of a lane, a row of a block and a tile.
func TestTilesCoverAPlaneOfAnyShape(t *testing.T) {
	lengths := []int64{2, 3, 5, 15, 17, 33, 65, 257, 512, 1025, 16385}
	for width := int64(1); width <= 8; width *= 2 {
		for i, rows := range lengths {
			for j, items := range lengths {
				gap := int64(1 + (i+j)%3/2)
				p := plane{outer: step{rows, gap * items * width, gap * width}, inner: step{items, gap * width, gap * rows * width}, width: width}
				if rows*items*width > 300_000 || !transposes(p.outer, p.inner, width) {
					continue
				}
				checkKernel(t, p, 1, func(dst, src []byte, p *plane) {
					var tiles tiler
					tiles.plan(p)
					tiles.add(dst, src, p)
					tiles.finish(dst, src)
				})
			}
		}
	}
}

func TestAKernelIsNeverGivenAPlaneThatLeavesItsBytes(t *testing.T) {
	p := plane{src: 10, outer: step{2, 100, -10}, inner: step{3, 20, 30}, width: 16}
	p.start(make([]byte, 156), make([]byte, 86))
	for _, tt := range []struct{ dst, src, first int64 }{{155, 86, 10}, {156, 85, 10}, {156, 86, 9}} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%+v passed", tt)
				}
			}()
			p.src = tt.first
			p.start(make([]byte, tt.dst), make([]byte, tt.src))
		}()
	}
}
