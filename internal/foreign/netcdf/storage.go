package netcdf

import (
	"context"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/foreign/hdf5"
	"github.com/zarr/zarr/internal/nd"
)

// maxMade bounds a chunk that the store makes, which no budget of the reader's covers.
const maxMade = 256 << 20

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
	return indexed{s, chunks}, err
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

// made returns a chunk that the store makes. A slab may be stored without its padding.
func (s *storage) made(coords []int64, c hdf5.Chunk, slab bool) foreign.Chunk {
	coords = slices.Clone(coords)
	return foreign.Chunk{Offset: c.Offset, Length: c.Size, Make: func(ctx context.Context) ([]byte, error) {
		data, err := s.unfiltered(ctx, c, slab)
		if err != nil {
			return nil, err
		}
		return s.make(ctx, coords, data)
	}}
}

// unfiltered returns the elements of a chunk as the dataset's type has them.
func (s *storage) unfiltered(ctx context.Context, c hdf5.Chunk, slab bool) ([]byte, error) {
	size, ok := nd.Product(maxMade, append([]int64{int64(s.form.stored.Size)}, s.chunkShape...)...)
	if !ok {
		return nil, fault.FixedLimit("the size of a chunk that has to be converted", maxMade)
	}
	if slab {
		data := make([]byte, size)
		if s.compact != nil {
			copy(data[:c.Size], s.compact[c.Offset:])
			return data, nil
		}
		return data, s.file.bytes.ReadChunk(ctx, data[:c.Size], c.Offset)
	}
	if c.Size > 2*size+1<<20 {
		return nil, s.damaged(fmt.Errorf("a chunk of %d bytes is stored in %d", size, c.Size))
	}
	stored := make([]byte, c.Size)
	if err := s.file.bytes.ReadChunk(ctx, stored, c.Offset); err != nil {
		return nil, err
	}
	applied, err := pipeline(s.filters, c.Mask, size, false)
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	if err := applied.Decode(dtype.Values{Bytes: data}, stored); err != nil {
		return nil, s.damaged(err)
	}
	return data, nil
}

func (s *storage) damaged(err error) error { return &fault.Corrupt{Key: s.file.bytes.Key(), Err: err} }

// make returns the chunk that the document describes, from its unfiltered elements.
func (s *storage) make(ctx context.Context, coords []int64, data []byte) ([]byte, error) {
	if s.form.asIs {
		fill := make([]byte, len(s.fill.Bytes))
		s.form.convert(fill, s.fill.Bytes) // which swaps either way
		s.pad(coords, dtype.Values{Bytes: data}, dtype.Values{Bytes: fill})
		all, err := pipeline(s.filters, 0, int64(len(data)), true)
		if err != nil {
			return nil, err
		}
		return all.Encode(nil, dtype.Values{Bytes: data})
	}
	// Padding may point at strings that are gone.
	s.pad(coords, dtype.Values{Bytes: data}, dtype.Values{Bytes: make([]byte, s.form.stored.Size)})
	values, err := s.file.values(ctx, s.form, data)
	if err != nil {
		return nil, err
	}
	s.pad(coords, values, s.fill)
	if s.form.typ != dtype.String {
		return values.Bytes, nil
	}
	data = binary.LittleEndian.AppendUint32(make([]byte, 0, element.Memory(values)), uint32(len(values.Strings)))
	for _, text := range values.Strings {
		data = append(binary.LittleEndian.AppendUint32(data, uint32(len(text))), text...)
	}
	return data, nil
}

// pad sets the elements of a chunk that lie outside the dataset to one value.
func (s *storage) pad(coords []int64, values, one dtype.Values) {
	total := int64(len(values.Bytes) + len(values.Strings))
	block := total // what has one position on the axes so far
	for axis, length := range s.chunkShape {
		inside := min(s.extent[axis]-coords[axis]*length, length) * (block / length)
		for start := int64(0); inside < block && start < total; start += block {
			if values.Strings != nil {
				nd.Fill(dtype.Values{Strings: values.Strings[start+inside : start+block]}, one)
			} else {
				nd.Fill(dtype.Values{Bytes: values.Bytes[start+inside : start+block]}, one)
			}
		}
		block /= length
	}
}
