// Package n5 implements the codec "n5_default", whose chunks are the blocks of an N5
// dataset: a header with the block's shape, then big-endian values with the first axis
// fastest, perhaps compressed. It binds its inner codecs through codec.Env and imports none.
package n5

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/codecs/bounds"
	"github.com/zarr/zarr/internal/codecs/settings"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
)

// Codecs holds the codec by its name.
var Codecs = map[string]codec.Factory{
	"n5_default": settings.Described(New, codec.Descriptor{
		Settings: []codec.Setting{{Name: "codecs", Kind: codec.Codecs}},
		Effect:   codec.Lossless, Foreign: true,
	}),
}

// types are those that N5 has.
var types = []dtype.Type{
	dtype.Int8, dtype.Int16, dtype.Int32, dtype.Int64, dtype.Uint8, dtype.Uint16, dtype.Uint32, dtype.Uint64, dtype.Float32, dtype.Float64,
}

// slack is spare capacity that lets a decompressor copy in whole words up to the end.
const slack = 64

// maxPadded bounds a block that is larger than its chunk, as one that is padded is where the grid ends with the array.
const maxPadded = 16 << 20

type blocks struct {
	largest    int64 // the bytes of a block
	in         codec.Spec
	reversed   []int // the axes, from the last to the first
	order      element.Order
	compressor codec.BytesCodec // may be nil
}

// New binds the codec. It writes whole blocks, and pads or cuts those that it reads.
func New(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	switch {
	case in.Serialized:
		return nil, errors.New("it takes values, so it cannot follow an array-to-bytes codec")
	case !slices.Contains(types, in.Type):
		return nil, fmt.Errorf("N5 has integers of 8 to 64 bits, float32 and float64, but not %s", in.Type)
	case len(in.Shape) > math.MaxUint16 || slices.ContainsFunc(in.Shape, func(n int64) bool { return n > math.MaxUint32 }):
		return nil, fmt.Errorf("the header of a block cannot hold the shape %v", in.Shape)
	}
	b := &blocks{in: in, order: element.BigEndian(in.Type)}
	if b.largest = in.Len() * int64(in.Type.Size()); !env.Writing() {
		b.largest = max(b.largest, min(maxPadded, env.MaxChunk()))
	}
	for axis := range slices.Backward(in.Shape) {
		b.reversed = append(b.reversed, axis)
	}
	if err := b.bindInner(settings.Read(config), env); err != nil {
		return nil, err
	}
	return b, nil
}

// bindInner checks the two codecs that every block has, and binds the third. The list cannot
// be bound as a chain, which is for one shape.
func (b *blocks) bindInner(r *settings.Reader, env codec.Env) error {
	entries := r.Raw("codecs").List()
	if len(entries) < 2 || len(entries) > 3 {
		r.Fail("codecs", "a list of transpose, bytes and at most one compressor")
		return r.Err()
	}
	transpose, err := env.Codec("/codecs/0", entries[0], b.in)
	if err != nil {
		return err
	} else if transpose == nil || transpose.Traits().Order == nil || !slices.Equal(transpose.Traits().Order, b.reversed) {
		return errors.New("its first codec has to be a transpose that reverses the axes")
	}
	name, short := entries[1].Text()
	if !short {
		name, _ = entries[1].Object().Get("name").Text()
	}
	endian, _ := entries[1].Object().Get("configuration").Object().Get("endian").Text()
	if name != "bytes" || endian != "big" && b.in.Type.Size() > 1 {
		return errors.New(`its second codec has to be "bytes", and big-endian`)
	}
	if len(entries) == 2 {
		return nil
	}
	third, err := env.Codec("/codecs/2", entries[2], b.in.Bytes(b.largest, false))
	if err != nil || third == nil {
		return err
	}
	var ok bool
	if b.compressor, ok = third.(codec.BytesCodec); !ok {
		return errors.New("its third codec has to be a bytes-to-bytes codec")
	}
	return nil
}

func (b *blocks) Traits() codec.Traits {
	inner := codec.Traits{Output: b.in.Bytes(b.largest, false)}
	if b.compressor != nil {
		inner = b.compressor.Traits()
	}
	return codec.Traits{
		Output:    b.in.Bytes(bounds.Add(inner.Output.MaxSize, int64(headerSize(len(b.in.Shape)))), false),
		MayRefuse: inner.MayRefuse, Encoder: inner.Encoder,
		Workspace: func(size int64) int64 {
			if inner.Workspace == nil {
				return 2 * size
			}
			return 2*size + inner.Workspace(size)
		},
	}
}

// views returns the elements that a block and its chunk share, as they lie in each.
func (b *blocks) views(shape []int64, block []byte, chunk dtype.Values) (inBlock, inChunk nd.View) {
	shared := nd.Whole(shape).Intersect(nd.Whole(b.in.Shape))
	inBlock = nd.Whole(nd.Permute(shared.Shape, b.reversed)).Within(nd.Whole(nd.Permute(shape, b.reversed))).InBuffer(dtype.Values{Bytes: block})
	return inBlock, shared.Within(nd.Whole(b.in.Shape)).Permuted(b.reversed).InBuffer(chunk)
}

func (b *blocks) Serialize(dst []byte, src dtype.Values) ([]byte, error) {
	data := buffer.Get(len(src.Bytes))
	defer buffer.Put(data)
	inBlock, inChunk := b.views(b.in.Shape, data, src)
	nd.Copy(inBlock, inChunk, b.in.Type.Size())
	b.order.Swap(data, data)
	if b.compressor != nil {
		scratch := buffer.Get(len(data) + len(data)/4 + 1024)
		defer buffer.Put(scratch)
		var err error
		if data, err = b.compressor.Encode(scratch[:0], data); err != nil {
			return nil, err
		}
	}
	return append(appendHeader(dst, b.in.Shape), data...), nil
}

func (b *blocks) Deserialize(dst dtype.Values, src []byte) error {
	shape, data, err := parseHeader(src, len(b.in.Shape), b.largest/int64(b.in.Type.Size()))
	if err != nil {
		return err
	}
	size := nd.Whole(shape).Len() * b.in.Type.Size()
	scratch := buffer.Get(size + slack)
	defer buffer.Put(scratch)
	if b.compressor != nil {
		if data, err = b.compressor.Decode(scratch[:0], data); err != nil {
			return err
		}
	}
	if len(data) != size {
		return fmt.Errorf("found %d bytes where a block of shape %v has %d", len(data), shape, size)
	}
	if nd.Whole(shape).Intersect(nd.Whole(b.in.Shape)).Len() < int(b.in.Len()) {
		nd.Fill(dst, b.in.Fill)
	}
	if size > 0 {
		b.order.Swap(scratch[:size], data) // data may be part of src, which is read-only
		inBlock, inChunk := b.views(shape, scratch[:size], dst)
		nd.Copy(inChunk, inBlock, b.in.Type.Size())
	}
	return nil
}
