package acquire

import (
	"context"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
)

// A level is one array of the image, and what is held for it. Each slab, pair and row is made
// at the first frame that has a part in it, so a flush needs none that is not there.
type level struct {
	*core.Array             // staged, with the shape that it has once all frames have come
	created     *core.Array // as it was stored, for the stale check
	chunk       []int64
	codecs      *chain.Chain // of a chunk

	z        int    // the axis, or -1
	thinning int64  // how many planes of the finest level one of this stands for
	halved   []bool // the axes that the next level halves; nil in the last

	slabs blocks[*stack] // the planes of chunks, until they are encoded
	pairs blocks[*stack] // the planes that make one of the next level, if that halves z
	rows  blocks[*row]   // guarded by the crew's lock
}

func newLevel(a *core.Array, z int, thinning int64) *level {
	l := &level{Array: a, chunk: a.ChunkShape(), codecs: a.FirstChain(true).Leaf(), z: z, thinning: thinning}
	pair := slices.Repeat([]int64{1}, len(a.Shape))
	if z >= 0 {
		pair[z] = 2
	}
	l.slabs, l.pairs, l.rows = newBlocks[*stack](a.Shape, l.chunk), newBlocks[*stack](a.Shape, pair), newBlocks[*row](a.Shape, a.ShardShape())
	return l
}

func (l *level) isPaired() bool { return l.halved != nil && l.z >= 0 && l.halved[l.z] }

// place returns the position in this level of one in the finest.
func (l *level) place(finest []int64) []int64 {
	at := slices.Clone(finest)
	if l.z >= 0 {
		at[l.z] /= l.thinning
	}
	return at
}

// blocks divides an array into boxes of whole planes, and holds something for those that are in use.
type blocks[T any] struct {
	bounds, shape []int64
	open          map[[3]int64]T
}

// newBlocks returns blocks that are as deep as cell along the axes before y and x.
func newBlocks[T any](bounds, cell []int64) blocks[T] {
	y := len(bounds) - 2
	return blocks[T]{bounds, slices.Concat(cell[:y], bounds[y:]), map[[3]int64]T{}}
}

// key identifies the block that holds a position.
func (b blocks[T]) key(at []int64) (key [3]int64) {
	for axis := range len(at) - 2 {
		key[axis] = at[axis] / b.shape[axis]
	}
	return key
}

func (b blocks[T]) at(at []int64) T { return b.open[b.key(at)] }

// box returns the block that holds a position.
func (b blocks[T]) box(at []int64) nd.Box {
	origin := make([]int64, len(at))
	for axis := range at {
		origin[axis] = at[axis] - at[axis]%b.shape[axis]
	}
	return nd.Box{Origin: origin, Shape: b.shape}.Intersect(nd.Whole(b.bounds))
}

// offsetIn returns the number of a position among those of a box, in C order.
func offsetIn(b nd.Box, at []int64) (n int) {
	for axis, length := range b.Shape {
		n = n*int(length) + int(at[axis]-b.Origin[axis])
	}
	return n
}

// A stack is the values of a box of whole planes.
type stack struct {
	nd.Box
	values  []byte
	written []bool // for each plane; the others hold anything
	missing int    // the planes that are not final
}

func newStack(box nd.Box, size int) *stack {
	planes := nd.Whole(box.Shape[:len(box.Shape)-2]).Len()
	return &stack{box, buffer.Get(box.Len() * size), make([]bool, planes), planes}
}

func (s *stack) planeNumber(n int) []byte {
	size := len(s.values) / len(s.written)
	return s.values[n*size:][:size]
}

// plane returns the plane at a position, for the caller to write.
func (s *stack) plane(at []int64) []byte {
	n := offsetIn(s.Box, at) / (s.Len() / len(s.written))
	s.written[n] = true
	return s.planeNumber(n)
}

// blank sets the planes that have not come to zero, which is the fill value.
func (s *stack) blank() {
	for n, written := range s.written {
		if !written {
			clear(s.planeNumber(n))
		}
	}
}

// A row is the encoded chunks of the shards that hold the same planes. Without shards it is a slab's.
type row struct {
	cells  nd.Box   // in the grid of chunks
	chunks [][]byte // nil for those that are all fill

	first   int64 // the number of the first frame that has a part in it
	missing int   // the chunks that are not final
	held    int64 // the memory that those which are final take
}

func (l *level) newRow(at []int64, frame int64) *row {
	cells := l.rows.box(at).Cells(l.ChunkGrid())
	return &row{cells: cells, chunks: make([][]byte, cells.Len()), first: frame, missing: cells.Len()}
}

// chunksOf returns the part of a row that is a slab's, and the cells of those chunks.
func (l *level) chunksOf(slab *stack, r *row) (chunks [][]byte, cells nd.Box) {
	cells = slab.Cells(l.ChunkGrid())
	return r.chunks[offsetIn(r.cells, cells.Origin):][:cells.Len()], cells
}

// encode returns one chunk of a slab, in a buffer that fits it, or nil if it is all fill.
func (l *level) encode(slab *stack, cell []int64) ([]byte, error) {
	values := dtype.Values{Bytes: buffer.Get(int(l.codecs.Bytes()))}
	defer buffer.Put(values.Bytes)
	box := nd.Regular(l.chunk).Cell(cell)
	part := box.Intersect(slab.Box)
	if part.Len() < box.Len() {
		clear(values.Bytes)
	}
	nd.Copy(part.Within(box).InBuffer(values), part.Within(slab.Box).InBuffer(dtype.Values{Bytes: slab.values}), l.Type.Size())
	if nd.IsFill(values, l.Fill) {
		return nil, nil
	}
	data, err := l.codecs.Serialize(values)
	if err != nil {
		return nil, err
	}
	defer data.Release()
	return append(buffer.Get(len(data.Bytes))[:0], data.Bytes...), nil
}

// store replaces the objects of a row.
func (l *level) store(ctx context.Context, r *row) error {
	if err := l.created.Confirm(ctx, nd.Selection{}); err != nil {
		return err
	}
	corners := index.Box(r.cells.Origin, r.cells.Shape)
	for axis, length := range l.chunk {
		corners[axis].Start, corners[axis].Step = r.cells.Origin[axis]*length, length
	}
	return l.WriteEncoded(ctx, corners.Selection(), r.chunks)
}
