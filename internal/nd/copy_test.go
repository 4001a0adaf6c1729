package nd

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/testkit/proptest"
)

func TestCopyMovesEachSelectedElementToItsPlace(t *testing.T) {
	proptest.Check(t, 600, func(t *proptest.T) {
		size := []int64{1, 2, 3, 4, 8, 16}[t.IntN(6)]
		shape := make([]int64, t.IntN(5))
		for i := range shape {
			shape[i] = t.Between(1, []int64{0, 300, 150, 30, 10}[len(shape)])
		}
		// The buffer has its axes in any order, and runs along each in either direction.
		sel := All(shape)
		counts := make([]int64, len(shape))
		stride := int64(1)
		for _, axis := range slices.Backward(t.Perm(len(shape))) {
			d := &sel.Dims[axis]
			if t.OneIn(2) {
				d.Start, d.Step = t.Int64N(shape[axis]), t.Between(1, 5)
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

// BenchmarkCopy moves each chunk of an array of about 64 MiB into its place, and out of it.
func BenchmarkCopy(b *testing.B) {
	same, reversed := []int{0, 1, 2}, []int{2, 1, 0}
	array := dtype.Values{Bytes: buffer.Make[byte](64 << 20)}
	Fill(array, dtype.Values{Bytes: []byte{1}})
	for _, tt := range []struct {
		name         string
		size         int
		shape, chunk []int64
		order        []int
		step         int64
	}{
		{"rows8", 2, []int64{64, 512, 1024}, []int64{8, 8, 8}, same, 1},
		{"rows16", 2, []int64{64, 512, 1024}, []int64{16, 16, 16}, same, 1},
		{"rows64", 2, []int64{64, 512, 1024}, []int64{64, 64, 64}, same, 1},
		{"series4", 2, []int64{512, 128, 512}, []int64{512, 4, 4}, same, 1},
		{"series8", 2, []int64{512, 128, 512}, []int64{512, 8, 8}, same, 1},
		{"step2", 1, []int64{64, 1024, 1024}, []int64{64, 128, 128}, same, 2},
		{"step3", 4, []int64{64, 512, 512}, []int64{64, 64, 64}, same, 3},
		{"step4", 2, []int64{64, 512, 1024}, []int64{64, 64, 64}, same, 4},
		{"transposed1", 1, []int64{64, 1024, 1024}, []int64{64, 64, 128}, reversed, 1},
		{"transposed2", 2, []int64{64, 512, 1024}, []int64{64, 64, 64}, reversed, 1},
		{"transposed4", 4, []int64{240, 181, 360}, []int64{24, 91, 90}, reversed, 1},
		{"transposed8", 8, []int64{1, 2000, 4000}, []int64{1, 500, 500}, reversed, 1},
		{"transposedSmall", 2, []int64{64, 512, 1024}, []int64{8, 8, 8}, reversed, 1},
		{"transposedLarge", 4, []int64{256, 256, 256}, []int64{256, 256, 256}, reversed, 1},
		{"channels", 1, []int64{4096, 4096, 3}, []int64{512, 512, 3}, []int{2, 0, 1}, 1},
	} {
		all := All(tt.shape)
		for i := range all.Dims {
			all.Dims[i].Step, all.Dims[i].Count = tt.step, tt.shape[i]/tt.step
		}
		parts, strides := all.Packed().Split(Regular(tt.chunk)), Strides(Permute(tt.chunk, tt.order))
		chunk := dtype.Values{Bytes: buffer.Make[byte](Whole(tt.chunk).Len() * tt.size)}
		Fill(chunk, dtype.Values{Bytes: []byte{2}})
		for _, way := range []string{"read", "write"} {
			b.Run(tt.name+"/"+way, func(b *testing.B) {
				b.SetBytes(all.Len() * int64(tt.size))
				var part Part
				for b.Loop() {
					for i := range parts.Len() {
						parts.At(i, &part)
						sel := part.Permuted(tt.order)
						dst, src := sel.InBuffer(array), sel.InArray(chunk, strides, 0)
						if way == "write" {
							dst, src = src, dst
						}
						Copy(dst, src, tt.size)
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
