package zarr

import (
	"context"
	"errors"
	"iter"
	"reflect"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/scan"
)

// A Block is a box of what [Blocks] goes through.
type Block[T any] struct {
	// Origin is its first element, counted within the selection.
	Origin, Shape []int64
	Values        []T // in C order; the caller may keep and change them
}

// Where selects the block's place in an array that has the shape of the selection.
func (b Block[T]) Where() []Index {
	where := make([]Index, len(b.Shape))
	for axis, length := range b.Shape {
		where[axis] = Span(b.Origin[axis], b.Origin[axis]+length)
	}
	return where
}

var errStopped = errors.New("the caller wants no more blocks")

// Blocks yields every selected element once, in blocks of whole chunks, and reads each while the
// one before is being used. T is as for [Read]. An error ends the sequence, and [ErrStale] at its
// end says that the blocks may be of two arrays.
//
// A block takes up to 32 MiB, or is one shard of up to 256 MiB, so to write it to an array from
// [Array.Like] stores each shard once. A larger shard comes in parts of that size. Under
// [WithMemory] a block takes half of that bound instead. One chunk is always let through, and
// none is decoded twice unless a list of positions comes back to it.
func Blocks[T any](ctx context.Context, a *Array, where ...Index) iter.Seq2[Block[T], error] {
	return func(yield func(Block[T], error) bool) {
		err := eachBlock(ctx, a, where, func(b Block[T]) error {
			if !yield(b, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(Block[T]{}, err)
		}
	}
}

func eachBlock[T any](ctx context.Context, a *Array, where []Index, use func(Block[T]) error) error {
	array, err := a.core().Readable()
	if err != nil {
		return err
	}
	picks, err := resolve(array.Layout, where)
	if err != nil {
		return err
	}
	binding, err := element.ForRead[T](array.Type)
	if err != nil {
		return err
	}
	size := element.Expected(array.Type)
	wider := max(size, int64(reflect.TypeFor[T]().Size()))
	block := a.core().Env().Options.Memory / 2
	if shard := nd.Volume(nd.Least(array.Grid.Largest(), array.Shape)) * float64(wider); block <= 0 && shard <= 256<<20 {
		block = max(32<<20, int64(shard))
	} else if block <= 0 {
		block = 256 << 20
	}
	return scan.NewJob(2*max(block/wider, 1)*size, nil).Reader(scan.Select(array, picks)).Blocks(ctx, func(t scan.Tile) error {
		b := Block[T]{t.Origin, t.Shape, buffer.Make[T](t.Len())}
		if err := binding.ToGo(b.Values, t.Values); err != nil {
			return err
		}
		return use(b)
	})
}

// Like describes a new array for results that are computed from a: it has elements of type t,
// and a's shape, chunks, shards, compressors, dimension names and version. If t is a's type it has
// a's fill value, which marks missing values if a's does. It has none of a's filters or attributes.
// Change what should differ, and pass it to [CreateArray].
func (a *Array) Like(t dtype.Type) ArraySpec {
	l := a.core().Layout()
	spec := ArraySpec{
		Shape: a.Shape(), DataType: t, ChunkShape: l.ChunkShape(), Compressors: blueprint.CompressorsLike(l),
		DimensionNames: a.DimensionNames(), Format: l.Node.Format,
	}
	if t == l.Type && !l.NullFill {
		spec.Fill = dtype.Values{Bytes: slices.Clone(l.Fill.Bytes), Strings: slices.Clone(l.Fill.Strings)}
		c, _ := convention.Coding(l, convention.Surroundings{}) // its marks do not depend on the packing
		spec.FillIsMissing = c.IsMarked(l.Fill, 0)
	}
	switch {
	case l.Rectilinear():
		spec.Lengths = make([][]int64, len(l.Grid))
		for i, axis := range l.Grid {
			for cell := range max(axis.Cells(l.Shape[i]), 1) {
				_, length := axis.Cell(cell)
				spec.Lengths[i] = append(spec.Lengths[i], length)
			}
		}
		if !l.Sharded() {
			spec.ChunkShape = nil
		}
	case l.Sharded():
		spec.ShardShape = l.ShardShape()
	}
	return spec
}
