package engine

import (
	"bytes"
	"context"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/nd"
)

// The selections that this file's methods take hold one element of each chunk,
// and their places index the list of chunks.

// A Place is where a chunk is stored.
type Place struct {
	Stored bool
	codec.Extent

	// Enclosed says that the extent is that of a shard which has to be decoded first.
	Enclosed bool
}

// Locate finds chunks, reading only indexes.
func (a *Array) Locate(ctx context.Context, sel nd.Selection) ([]Place, error) {
	places := make([]Place, sel.Len())
	r := &reader{walk: walk{Array: a, ctx: ctx}, locating: true}
	r.visit = func(place int64, src *source) error {
		if src == nil {
			places[place] = Place{} // an earlier attempt may have found it
			return nil
		}
		length := src.length
		if length < 0 {
			_, done, err := r.open(src.cut(codec.Extent{Length: 1}))
			if err != nil {
				return err
			}
			done()
			length = src.size
		}
		places[place] = Place{true, codec.Extent{Offset: src.offset, Length: length}, src.enclosed}
		return nil
	}
	return places, r.run(One(sel, dtype.Values{}))
}

// ReadEncoded returns chunks as they are stored, and nil for those that are not.
func (a *Array) ReadEncoded(ctx context.Context, sel nd.Selection) ([][]byte, error) {
	chunks := make([][]byte, sel.Len())
	r := &reader{walk: walk{Array: a, ctx: ctx}}
	r.visit = func(place int64, src *source) error {
		chunks[place] = nil
		if src != nil {
			chunks[place] = bytes.Clone(src.mem)
		}
		return nil
	}
	return chunks, r.run(One(sel, dtype.Values{}))
}

// WriteEncoded replaces every object that the selection touches by one that holds
// just the given chunks. A nil chunk is not stored.
func (a *Array) WriteEncoded(ctx context.Context, sel nd.Selection, chunks [][]byte) error {
	return (&writer{walk: walk{Array: a, ctx: ctx}, chunks: chunks}).run(One(sel, dtype.Values{}))
}
