package netcdf

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/foreign/hdf5"
	"github.com/zarr/zarr/internal/nd"
)

// maxMade bounds a chunk that the store makes.
const maxMade = 256 << 20

// making bounds the bytes of the chunks that are being made, in all files, since no budget of a reader's covers them.
var making = budget.NewLimit(16 << 20)

// made returns a chunk that the store makes. A slab may be stored without its padding.
func (s *storage) made(coords []int64, c hdf5.Chunk, slab bool) foreign.Chunk {
	coords = slices.Clone(coords)
	return foreign.Chunk{Offset: c.Offset, Length: c.Size, Make: func(ctx context.Context) ([]byte, error) {
		size, ok := nd.Product(maxMade, append([]int64{int64(s.form.stored.Size)}, s.chunkShape...)...)
		if !ok {
			return nil, fault.FixedLimit("the size of a chunk that has to be converted", maxMade)
		}
		room := size
		if !slab {
			room += c.Size
		}
		if err := making.Take(ctx, room); err != nil {
			return nil, err
		}
		defer making.Give(room)
		data, err := s.unfiltered(ctx, c, size, slab)
		if err != nil {
			return nil, err
		}
		return s.make(ctx, coords, data)
	}}
}

// unfiltered returns the elements of a chunk as the dataset's type has them.
func (s *storage) unfiltered(ctx context.Context, c hdf5.Chunk, size int64, slab bool) ([]byte, error) {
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
	if s.form.typ != dtype.String {
		values := dtype.Values{Bytes: s.form.convertInPlace(data)}
		s.pad(coords, values, s.fill)
		return values.Bytes, nil
	}
	// Padding may point at strings that are gone.
	s.pad(coords, dtype.Values{Bytes: data}, dtype.Values{Bytes: make([]byte, s.form.stored.Size)})
	values, err := s.file.values(ctx, s.form, data)
	if err != nil {
		return nil, err
	}
	s.pad(coords, values, s.fill)
	data = binary.LittleEndian.AppendUint32(make([]byte, 0, element.Memory(values)), uint32(len(values.Strings)))
	for _, text := range values.Strings {
		if !utf8.ValidString(text) {
			return nil, fault.Refusal(fmt.Sprintf("the string %.40q is not UTF-8, as those of Zarr have to be", text))
		}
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
