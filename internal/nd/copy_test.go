package nd

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/testkit/proptest"
)

func TestCopyRowsMovesEachByteOfEachRowAndNoOther(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for width := int64(1); width < 2100; width += 1 + width/150*37 {
		for _, count := range []int64{1, 2, 5} {
			src := make([]byte, 3+count*(width+5))
			_, _ = random.Read(src)
			got, want := make([]byte, 7+count*(width+9)), make([]byte, 7+count*(width+9))
			// The source is walked backwards, and what is asked for early lies outside both.
			r := rows{dst: 7, src: 3 + (count-1)*(width+5), dstStride: width + 9, srcStride: -width - 5, count: count, width: width, dstAhead: 1 << 40, srcAhead: -1 << 40}
			for row := range count {
				for i := range width {
					want[r.dst+row*r.dstStride+i] = src[r.src+row*r.srcStride+i]
				}
			}
			for name, kernel := range map[string]func(dst, src []byte, r rows){"this processor's": copyRows, "the portable": copyRowsPortable} {
				clear(got)
				kernel(got, src, r)
				if !bytes.Equal(got, want) {
					t.Fatalf("%s kernel is wrong for %d rows of %d bytes", name, count, width)
				}
			}
		}
	}
}

func TestCopyMovesEachSelectedElementToItsPlace(t *testing.T) {
	proptest.Check(t, 300, func(t *proptest.T) {
		size := []int64{1, 2, 3, 4, 8, 16}[t.IntN(6)]
		shape := make([]int64, t.IntN(4))
		for i := range shape {
			shape[i] = t.Between(1, []int64{0, 200, 70, 20}[len(shape)])
		}
		// The buffer has its axes in any order, and runs along each in either direction.
		sel := All(shape)
		counts := make([]int64, len(shape))
		stride := int64(1)
		for _, axis := range slices.Backward(t.Perm(len(shape))) {
			d := &sel.Dims[axis]
			if t.OneIn(2) {
				d.Start, d.Step = t.Int64N(shape[axis]), t.Between(1, 3)
				d.Count = t.Between(1, (shape[axis]-d.Start-1)/d.Step+1)
			}
			d.Stride = stride
			if t.OneIn(5) {
				d.Stride = -stride
				sel.Base += (d.Count - 1) * stride
			}
			counts[axis] = d.Count
			stride *= d.Count
		}
		t.Logf("%+v of %v", sel, shape)

		array := make([]byte, int64(Whole(shape).Len())*size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(array)
		wantBuffer, wantArray := make([]byte, sel.Len()*size), make([]byte, len(array))
		for at := range Whole(counts).Positions() {
			place, offset := sel.Base, int64(0)
			for axis, d := range sel.Dims {
				place += at[axis] * d.Stride
				offset = offset*shape[axis] + d.Start + at[axis]*d.Step
			}
			copy(wantBuffer[place*size:][:size], array[offset*size:])
			copy(wantArray[offset*size:][:size], array[offset*size:])
		}

		gotBuffer, gotArray := dtype.Values{Bytes: make([]byte, len(wantBuffer))}, dtype.Values{Bytes: make([]byte, len(array))}
		Copy(sel.InBuffer(gotBuffer), sel.InArray(dtype.Values{Bytes: array}, Strides(shape), 0), int(size))
		if !bytes.Equal(gotBuffer.Bytes, wantBuffer) {
			t.Fatal("the copy into the buffer is wrong")
		}
		Copy(sel.InArray(gotArray, Strides(shape), 0), sel.InBuffer(gotBuffer), int(size))
		if !bytes.Equal(gotArray.Bytes, wantArray) {
			t.Fatal("the copy into the array is wrong")
		}
	})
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
		Fill(chunk, fill)
		if !IsFill(chunk, fill) {
			b.Fatal("it is not filled")
		}
	}
}
