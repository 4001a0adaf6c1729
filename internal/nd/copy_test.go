package nd

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
)

func TestCopyRowsAgreesWithThePortableVersion(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for width := int64(1); width < 2100; width += 1 + width/150*37 {
		for _, count := range []int64{1, 2, 5} {
			src := make([]byte, 3+count*(width+5))
			_, _ = random.Read(src)
			got, want := make([]byte, 7+count*(width+9)), make([]byte, 7+count*(width+9))
			// The source is walked backwards, and what is asked for early lies outside both.
			r := rows{dst: 7, src: 3 + (count-1)*(width+5), dstStride: width + 9, srcStride: -width - 5, count: count, width: width, dstAhead: 1 << 40, srcAhead: -1 << 40}
			copyRows(got, src, r)
			if copyRowsPortable(want, src, r); !bytes.Equal(got, want) {
				t.Fatalf("%d rows of %d bytes differ", count, width)
			}
		}
	}
}

// BenchmarkCopy moves each cube of a 64 MiB array of 2-byte elements into its place.
func BenchmarkCopy(b *testing.B) {
	shape := []int64{64, 512, 1024}
	array := dtype.Values{Bytes: buffer.Make[byte](64 << 20)}
	for _, side := range []int64{8, 16, 64} {
		for name, order := range map[string][]int{"rows": {0, 1, 2}, "transposed": {2, 1, 0}} {
			b.Run(fmt.Sprint(name, side), func(b *testing.B) {
				cube := []int64{side, side, side}
				chunk, strides := dtype.Values{Bytes: make([]byte, 2*side*side*side)}, Strides(cube)
				parts := All(shape).Split(Regular(cube))
				b.SetBytes(64 << 20)
				var part Part
				for b.Loop() {
					for i := range parts.Len() {
						parts.At(i, &part)
						sel := part.Permuted(order)
						Copy(sel.InBuffer(array), sel.InArray(chunk, strides, 0), 2)
					}
				}
			})
		}
	}
}

func BenchmarkFill(b *testing.B) {
	chunk, fill := dtype.Values{Bytes: make([]byte, 1<<20)}, dtype.Values{Bytes: []byte{0, 0, 0xc0, 0x7f}}
	b.SetBytes(1 << 20)
	for b.Loop() {
		if Fill(chunk, fill); !IsFill(chunk, fill) {
			b.Fatal("it is not filled")
		}
	}
}
