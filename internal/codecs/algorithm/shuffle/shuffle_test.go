package shuffle

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// The kernels and the portable loops are both held to these definitions: the loops
// do the tails and the other sizes, and everything under the tag purego.

func defineBytes(src []byte, size int) []byte {
	dst, n := slices.Clone(src), len(src)/size
	for i, b := range src[:n*size] {
		dst[i%size*n+i/size] = b
	}
	return dst
}

func defineBits(src []byte, size int) []byte {
	dst, n := make([]byte, len(src)), len(src)/size
	for i, b := range src {
		for k := range 8 {
			bit := (i%size*8+k)*n + i/size
			dst[bit/8] |= b >> k & 1 << (bit % 8)
		}
	}
	return dst
}

func noise(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(n)}).Read(b)
	return b
}

func planesOf(shuffled []byte, size int) [][]byte {
	planes, n := make([][]byte, size), len(shuffled)/size
	for j := range planes {
		planes[j] = slices.Clone(shuffled[j*n : (j+1)*n])
	}
	return planes
}

// expect checks that fill writes want, at an odd address, and nothing around it.
func expect(t *testing.T, what string, want []byte, fill func(dst []byte)) {
	t.Helper()
	margin := bytes.Repeat([]byte{0xa5}, 65)
	got := slices.Concat(margin, bytes.Repeat([]byte{0x5a}, len(want)), margin)
	fill(got[len(margin):][:len(want)])
	if !bytes.Equal(got, slices.Concat(margin, want, margin)) {
		t.Fatalf("%s is wrong for %d bytes", what, len(want))
	}
}

var sizes = []int{1, 2, 3, 4, 5, 7, 8, 12, 15, 16, 17, 32, 33, 255}

// counts returns every small multiple of unit, and those around the ends of tiles.
func counts(size, unit int) []int {
	var list []int
	for n := range 2*Step + 3 {
		list = append(list, n*unit)
	}
	tile := tileSize / size / unit
	return append(list, (tile-1)*unit, tile*unit, (tile+1)*unit, (2*tile+Step+5)*unit)
}

func TestBytes(t *testing.T) {
	for _, size := range append(sizes, 1000) {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			for _, n := range counts(size, 1) {
				for _, tail := range []int{0, size / 2, size - 1} {
					src := noise(n*size + tail)
					shuffled := defineBytes(src, size)
					expect(t, "Bytes", shuffled, func(dst []byte) { Bytes(dst, src, size) })
					expect(t, "UndoBytes", src, func(dst []byte) { UndoBytes(dst, shuffled, size) })
					from, to := n/5, n-n/7
					expect(t, "Join", src[from*size:to*size], func(dst []byte) { Join(dst, planesOf(shuffled, size), from) })
				}
			}
		})
	}
}

func TestBits(t *testing.T) {
	for _, size := range sizes {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			for _, n := range counts(size, 8) {
				src := noise(n * size)
				shuffled := defineBits(src, size)
				planes := planesOf(shuffled, size)
				expect(t, "Bits", shuffled, func(dst []byte) { Bits(dst, src, size) })
				expect(t, "JoinBits", src, func(dst []byte) { JoinBits(dst, planes, 0) })
				from, to := n/5&^7, (n-n/7)&^7
				expect(t, "JoinBits of a part", src[from*size:to*size], func(dst []byte) { JoinBits(dst, planes, from) })
			}
		})
	}
}

func Benchmark(b *testing.B) {
	src := noise(96 << 10)
	dst := make([]byte, len(src))
	for _, size := range []int{1, 2, 3, 4, 8, 16} {
		planes := planesOf(src, size)
		run := func(name string, f func()) {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(src)))
				for b.Loop() {
					f()
				}
			})
		}
		run("Bytes", func() { Bytes(dst, src, size) })
		run("Join", func() { Join(dst, planes, 0) })
		run("Bits", func() { Bits(dst, src, size) })
		run("JoinBits", func() { JoinBits(dst, planes, 0) })
	}
}
