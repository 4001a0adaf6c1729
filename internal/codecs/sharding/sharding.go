// Package sharding implements the codec "sharding_indexed". It knows the format
// of the index; the engine reads and writes the cells.
package sharding

import (
	"errors"
	"fmt"
	"math"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/codecs/settings"
	"github.com/zarr/zarr/internal/nd"
)

type shard struct {
	traits codec.Traits
	layout codec.Layout
	index  codec.Chain
}

// New binds the codec.
func New(config []byte, in codec.Spec, env codec.Env) (codec.Codec, error) {
	if in.Serialized {
		return nil, errors.New("there is an array-to-bytes codec before it")
	}
	r := settings.Read(config)
	r.Require("codecs", "index_codecs")
	shape, ok := r.Raw("chunk_shape").Listed().Ints()
	if !ok {
		r.Fail("chunk_shape", "a list of integers")
	}
	cell := codec.Spec{Type: in.Type, Shape: shape, Fill: in.Fill}
	atStart := r.Text("index_location", "end", "start", "end") == "start"
	if err := r.Err(); err != nil {
		return nil, err
	}
	counts, err := nd.CellCounts(in.Shape, cell.Shape)
	if err != nil {
		return nil, err
	}
	count, ok := nd.Product(env.MaxChunk()/16, counts...)
	if !ok {
		return nil, fault.Limit(fmt.Sprintf("the size of an index of %v chunks", counts), env.MaxChunk())
	}
	cells, err := env.Chain("/codecs", r.Raw("codecs"), cell)
	if err != nil {
		return nil, err
	}
	absent := dtype.Values{Bytes: buffer.Bytes([]int64{-1})}
	index, err := env.Chain("/index_codecs", r.Raw("index_codecs"), codec.Spec{Type: dtype.Uint64, Shape: append(counts, 2), Fill: absent})
	if err != nil {
		return nil, err
	}
	if !index.Output().Exact {
		return nil, errors.New("index_codecs have to give a fixed size, so they cannot compress")
	}
	// Other writers may leave gaps between cells.
	size, ok := nd.Product(math.MaxInt64/2, 2, count, cells.Output().MaxSize)
	if !ok {
		size = math.MaxInt64 / 2
	}
	indexSize := index.Output().MaxSize
	traits := codec.Traits{Output: in.Bytes(size+indexSize+1<<16, false)}
	if !r.Raw("chunk_shape").IsList() {
		traits.Config = r.With("chunk_shape", shape)
	}
	return &shard{
		traits: traits,
		layout: codec.Layout{Cells: cells, IndexSize: indexSize, IndexAtStart: atStart},
		index:  index,
	}, nil
}

func (s *shard) Traits() codec.Traits { return s.traits }
func (s *shard) Layout() codec.Layout { return s.layout }

// An Extent lies in memory as the index's pair of uint64 does, and 2^64-1 is -1.

func (s *shard) DecodeIndex(cells []codec.Extent, src []byte) error {
	return s.index.Decode(dtype.Values{Bytes: buffer.Bytes(cells)}, src)
}

func (s *shard) EncodeIndex(dst []byte, cells []codec.Extent) ([]byte, error) {
	return s.index.Encode(dst, dtype.Values{Bytes: buffer.Bytes(cells)})
}

// Name is the codec's name.
const Name = "sharding_indexed"

// Codecs holds the codec by its name.
var Codecs = map[string]codec.Factory{
	Name: settings.Described(New, codec.Descriptor{Effect: codec.Lossless, Settings: []codec.Setting{
		{Name: "chunk_shape", Kind: codec.CellShape},
		{Name: "codecs", Kind: codec.Codecs},
		{Name: "index_codecs", Kind: codec.IndexCodecs},
		{Name: "index_location", Default: "end"},
	}}),
}
