package netcdf

import (
	"context"
	"iter"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/foreign/hdf5"
)

// A storage gives the chunks of a dataset. Most are ranges of the file. Where those
// are not what the array's document says, make turns the one into the other.
type storage struct {
	file    *file
	address hdf5.Address
	form    form
	filters []codec.Config
	compact []byte // the values, if they lie in the dataset's header

	rank              int     // without the axes of an array type
	extent            []int64 // of the dataset, which is less than the shape in a short variable
	shape, chunkShape []int64
	fill              dtype.Values
}

type noChunks struct{}

func (noChunks) Find([]int64) (foreign.Chunk, bool) { return foreign.Chunk{}, false }

func (noChunks) All() iter.Seq2[[]int64, foreign.Chunk] {
	return func(func([]int64, foreign.Chunk) bool) {}
}

func (s *storage) contiguous(offset int64, chunkShape []int64) foreign.Chunks {
	if s.form.stored == nil {
		return noChunks{} // its type is refused
	}
	rows := foreign.Rows{Offset: offset, Shape: s.extent, ElementSize: int64(s.form.stored.Size), ChunkShape: chunkShape}
	if s.form.asIs && s.compact == nil {
		return rows
	}
	return madeRows{s, rows}
}

type madeRows struct {
	*storage
	rows foreign.Rows
}

func (r madeRows) Find(coords []int64) (foreign.Chunk, bool) {
	offset, length, _, ok := r.rows.Stored(coords)
	return r.made(coords, hdf5.Chunk{Offset: offset, Size: length}, true), ok
}

func (r madeRows) All() iter.Seq2[[]int64, foreign.Chunk] {
	return func(yield func([]int64, foreign.Chunk) bool) {
		for coords := range r.rows.All() {
			if c, _ := r.Find(coords); !yield(coords, c) {
				return
			}
		}
	}
}

// readIndex opens the dataset anew, so that an open file holds none of the bytes of its header.
func (s *storage) readIndex(ctx context.Context) (foreign.Chunks, error) {
	defer s.file.read()()
	o, err := s.file.Object(ctx, s.address)
	if err != nil {
		return nil, err
	}
	d, err := o.Dataset(ctx)
	if err != nil {
		return nil, err
	}
	chunks, err := d.Chunks(ctx)
	if err != nil {
		return nil, err
	}
	s.file.bytes.Expect(chunks.Len(), func(yield func(offset, length int64) bool) {
		for _, c := range chunks.All() {
			if !yield(c.Offset, c.Size) {
				return
			}
		}
	})
	return indexed{s, chunks}, nil
}

type indexed struct {
	*storage
	index *hdf5.Chunks
}

func (x indexed) Find(coords []int64) (foreign.Chunk, bool) {
	c, ok := x.index.Find(coords[:x.rank])
	if !ok || slices.ContainsFunc(coords[x.rank:], func(i int64) bool { return i != 0 }) {
		return foreign.Chunk{}, false
	}
	return x.chunk(coords, c), true
}

func (x indexed) All() iter.Seq2[[]int64, foreign.Chunk] {
	return func(yield func([]int64, foreign.Chunk) bool) {
		coords := make([]int64, len(x.shape))
		for own, c := range x.index.All() {
			if copy(coords, own); !yield(coords, x.chunk(coords, c)) {
				return
			}
		}
	}
}

func (s *storage) chunk(coords []int64, c hdf5.Chunk) foreign.Chunk {
	asIs := s.form.asIs && uint64(c.Mask)&(1<<len(s.filters)-1) == 0
	for axis, i := range coords {
		// What lies in a chunk past the end of a short variable need not be its fill value.
		asIs = asIs && (s.extent[axis] == s.shape[axis] || (i+1)*s.chunkShape[axis] <= s.extent[axis])
	}
	if asIs {
		return foreign.Chunk{Offset: c.Offset, Length: c.Size}
	}
	return s.made(coords, c, false)
}
