package zarr

import (
	"context"
	"iter"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/store"
)

// An Array is a node whose values can be read. Whether they can be written shows on
// the first write, or in [Node.Inspect].
type Array struct{ Node }

// OpenArray opens the array at path; "" is the root. It fails if the metadata has
// something that a reader needs and does not understand.
func OpenArray(ctx context.Context, s store.Store, path string, opts ...Option) (*Array, error) {
	return asArray(OpenNode(ctx, s, path, opts...))
}

func asArray(n *Node, err error) (*Array, error) {
	if err != nil {
		return nil, err
	}
	return n.AsArray()
}

// With returns a handle on the same array with further options for its reads and
// writes, such as [WithCache]. The two share their metadata, which stays as it was understood.
func (a *Array) With(opts ...Option) *Array {
	return &Array{*core.As[Node](a.core().With(core.Apply(a.core().Env().Options, opts...)))}
}

// Shape returns the length of each axis.
func (a *Array) Shape() []int64 { return slices.Clone(a.core().Layout().Shape) }

// DataType returns the type of the elements.
func (a *Array) DataType() dtype.Type { return a.core().Layout().Type }

// DimensionNames returns the name of each axis, or nil. An axis without one has "".
func (a *Array) DimensionNames() []string { return slices.Clone(a.core().Layout().DimensionNames) }

// ChunkShape returns the shape of the unit of reading. On a rectilinear grid without
// shards it is that of the first chunk.
func (a *Array) ChunkShape() []int64 { return a.core().Layout().ChunkShape() }

// ShardShape returns the shape of the unit of writing, which is one stored object. It is
// the chunk shape if there are no shards. On a rectilinear grid it is that of the first.
func (a *Array) ShardShape() []int64 { return a.core().Layout().ShardShape() }

// A Chunk is a box of an array that is decoded on its own, and where its bytes are.
type Chunk struct {
	// Origin is its first element, and Shape the part of it that lies within the array.
	Origin, Shape []int64

	// Key is that of its object, from the store's root. Storage transformers may
	// keep the object elsewhere.
	Key string

	// Stored is false for a chunk that has no bytes, and so reads as the fill value.
	Stored         bool
	Offset, Length int64

	// Enclosed says that the chunk lies in a shard which is compressed or checksummed as
	// a whole. Offset and Length are then those of that shard.
	Enclosed bool
}

// Locate finds the chunk that holds an element. It reads only indexes.
func (a *Array) Locate(ctx context.Context, element ...int64) (Chunk, error) {
	arr, err := a.core().Readable()
	if err != nil {
		return Chunk{}, err
	}
	c, err := arr.Locate(ctx, element)
	return Chunk(c), err
}

// Chunks yields the chunks that are stored, in any order. It lists the store and reads
// the index of each shard, so its cost does not depend on the size of the grid. For a
// shard that it cannot read it yields an error, and goes on.
func (a *Array) Chunks(ctx context.Context) iter.Seq2[Chunk, error] {
	return func(yield func(Chunk, error) bool) {
		arr, err := a.core().Readable()
		if err != nil {
			yield(Chunk{}, err)
			return
		}
		for c, err := range arr.Chunks(ctx) {
			if !yield(Chunk(c), err) {
				return
			}
		}
	}
}

// Resize changes the length of each axis. Elements that both shapes have keep their
// values, and all others are cleared, so whatever an array gains reads as the fill
// value. Its cost follows the number of stored objects. With a read-only codec, it is
// refused where part of a stored object would have to be cleared.
func (a *Array) Resize(ctx context.Context, shape ...int64) error {
	return a.core().Resize(ctx, shape)
}
