package foreign

import (
	"bufio"
	"context"
	"io"
	"iter"

	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// Rows is the chunks of values that lie uncompressed and in C order. A row is what has one position on the first axis.
type Rows struct {
	Offset int64 // of the first row
	Stride int64 // from the start of one row to that of the next, or 0 if nothing lies between them

	Shape       []int64
	ElementSize int64
	// ChunkShape is 1 up to some axis, and whole after it.
	ChunkShape []int64
}

// Slab returns the shape of chunks for Rows, of about the given number of elements. It
// avoids a short last chunk where that changes their size by no more than half.
func Slab(shape []int64, elements int64) []int64 {
	slab := make([]int64, len(shape))
	for axis := len(shape) - 1; axis >= 0; axis-- {
		length := max(shape[axis], 1)
		if length <= elements {
			slab[axis], elements = length, elements/length
			continue
		}
		parts := nd.CeilDiv(length, max(elements, 1))
		slab[axis], elements = nd.CeilDiv(length, parts), 1
		for n := parts; n <= min(2*parts, parts+1<<12); n++ {
			if length%n == 0 {
				slab[axis] = length / n
				break
			}
		}
	}
	return slab
}

// RowBytes returns the size of a row, which for an array without axes is its one element.
func (r Rows) RowBytes() int64 {
	size := r.ElementSize
	for _, length := range r.Shape[min(1, len(r.Shape)):] {
		size *= length
	}
	return size
}

func (r Rows) stride() int64 { return max(r.Stride, r.RowBytes()) }

// end returns the offset after the last value.
func (r Rows) end() int64 {
	switch {
	case nd.Whole(r.Shape).Empty():
		return 0
	case len(r.Shape) == 0:
		return r.Offset + r.ElementSize
	}
	return r.Offset + (r.Shape[0]-1)*r.stride() + r.RowBytes()
}

// Stored returns where a chunk starts, how many of its bytes are values, and how many it has in all.
func (r Rows) Stored(coords []int64) (offset, values, size int64, ok bool) {
	offset, values, size = r.Offset, r.ElementSize, r.ElementSize
	step := r.ElementSize
	for axis := len(coords) - 1; axis >= 0; axis-- {
		length := r.ChunkShape[axis]
		if coords[axis] >= nd.CeilDiv(r.Shape[axis], length) {
			return 0, 0, 0, false
		}
		if axis == 0 {
			step = r.stride()
		}
		start := coords[axis] * length
		offset += start * step
		values *= min(length, r.Shape[axis]-start)
		size *= length
		step *= r.Shape[axis]
	}
	return offset, values, size, true
}

// Find implements Chunks.
func (r Rows) Find(coords []int64) (Chunk, bool) {
	offset, values, size, ok := r.Stored(coords)
	c := Padded(offset, values, size)
	if row := r.RowBytes(); values > row && r.Stride > row {
		c.scattered = &runs{offset, row, r.Stride, values}
	}
	return c, ok
}

// All implements Chunks.
func (r Rows) All() iter.Seq2[[]int64, Chunk] {
	return func(yield func([]int64, Chunk) bool) {
		if nd.Whole(r.Shape).Empty() {
			return
		}
		for coords := range nd.Whole(r.Shape).Cells(nd.Regular(r.ChunkShape)).Positions() {
			if c, _ := r.Find(coords); !yield(coords, c) {
				return
			}
		}
	}
}

// runs is total bytes of a file, in runs of one length that start a stride apart.
type runs struct{ offset, length, stride, total int64 }

// longestGather bounds a request for several runs. It is read as a stream, so this costs no memory.
const longestGather = 32 << 20

// place returns where byte i of the runs lies in the file.
func (r *runs) place(i int64) int64 { return r.offset + i/r.length*r.stride + i%r.length }

// read sets dst to the bytes of the runs from the given one on, and leaves what lies past their end.
func (r *runs) read(ctx context.Context, f *File, dst []byte, from int64) error {
	to := min(from+int64(len(dst)), r.total)
	if from >= to {
		return nil
	}
	if err := f.holds(r.place(to-1) + 1); err != nil {
		return err
	}
	share := r.length // of each request
	if r.stride-r.length <= f.joinGap {
		share *= max(longestGather/r.stride, 1)
	}
	first := from / share
	return f.pool.Each(ctx, int((to-1)/share-first+1), func(i int) error {
		start := (first + int64(i)) * share
		start, end := max(start, from), min(start+share, to)
		return r.readTogether(ctx, f, dst[start-from:end-from], start)
	})
}

// readTogether is read in one request.
func (r *runs) readTogether(ctx context.Context, f *File, dst []byte, from int64) error {
	start, end := r.place(from), r.place(from+int64(len(dst))-1)+1
	got, err := f.get(ctx, store.Range{Offset: start, Length: end - start}, store.Range{})
	if err != nil {
		return err
	}
	defer got.Body.Close()
	body := bufio.NewReaderSize(got.Body, int(min(end-start-int64(len(dst)), 64<<10)))
	for {
		n := min(r.length-from%r.length, int64(len(dst)))
		if _, err := io.ReadFull(body, dst[:n]); err != nil {
			return storekit.Early(err)
		}
		if dst, from = dst[n:], from+n; len(dst) == 0 {
			return nil
		}
		if _, err := body.Discard(int(r.stride - r.length)); err != nil {
			return storekit.Early(err)
		}
	}
}
