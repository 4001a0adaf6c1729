package hdf5

import (
	"bytes"
	"math"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
)

// A LayoutClass is a way to store a dataset's elements.
type LayoutClass int

// The classes of layout. The format counts ExternalFiles as a kind of Contiguous, and numbers the others as here.
const (
	Compact LayoutClass = iota
	Contiguous
	Chunked
	Virtual
	ExternalFiles
)

// A Layout says where a dataset's elements are.
type Layout struct {
	Class LayoutClass

	Data         []byte // all elements of Compact
	Offset, Size int64  // of Contiguous, from the start of the file; Offset is -1 if nothing is stored

	Chunk           []int64 // the shape of a chunk
	UnfilteredEdges bool    // chunks that reach past the shape skip all filters, as their masks show
}

// Err refuses the layouts whose elements lie elsewhere.
func (l Layout) Err() error {
	switch l.Class {
	case Virtual:
		return &fault.Unsupported{Kind: "HDF5 layout", Name: "virtual", Reason: "its values lie in other datasets"}
	case ExternalFiles:
		return &fault.Unsupported{Kind: "HDF5 layout", Name: "external", Reason: "its values lie in other files"}
	}
	return nil
}

type indexKind int

const (
	btree1Index indexKind = iota
	singleIndex
	implicitIndex
	fixedArrayIndex
	extensibleArrayIndex
	btree2Index
)

// An index says how a dataset's chunks are found.
type index struct {
	kind       indexKind
	at         Address
	chunkBytes int64  // before any filter
	singleSize int64  // of the one chunk of singleIndex
	singleMask uint32 // likewise
}

// layout needs d's space and type.
func (c *cursor) layout(d *Dataset) {
	l := &d.Layout
	version := c.version(1, 5)
	if version < 3 {
		c.oldLayout(d)
		return
	}
	switch l.Class = LayoutClass(c.u8()); {
	case l.Class == Compact:
		c.compact(d, c.u16())
	case l.Class == Contiguous:
		c.contiguous(d, c.address(), c.length())
	case l.Class == Chunked && version == 3:
		count := c.u8()
		d.index.at = c.address()
		c.chunkShape(d, c.numbers(count, 4))
	case l.Class == Chunked:
		c.indexedChunks(d)
	case l.Class != Virtual:
		c.refuse("layout class", l.Class)
	}
}

// oldLayout reads versions 1 and 2, which give a shape for every class.
func (c *cursor) oldLayout(d *Dataset) {
	count, class := c.u8(), LayoutClass(c.u8())
	c.skip(5)
	at := undefined
	if class != Compact {
		at = c.address()
	}
	lengths := c.numbers(count, 4)
	switch d.Layout.Class = class; class {
	case Compact:
		c.compact(d, c.size(4))
	case Contiguous:
		c.contiguous(d, at, math.MaxInt64) // the lengths may have been cut to 32 bits, and so tell no size
	case Chunked:
		d.index.at = at
		c.chunkShape(d, lengths)
	default:
		c.refuse("layout class", class)
	}
}

// bytesOfAll returns the size of all elements, which has to fit the room that the layout gives them.
func (c *cursor) bytesOfAll(d *Dataset, room int64) int64 {
	size := times(d.Space.Len(), int64(d.Type.Size))
	if size > room || size == math.MaxInt64 {
		c.fail("has %d bytes for %d elements of %d", room, d.Space.Len(), d.Type.Size)
		return 0
	}
	return size
}

func (c *cursor) compact(d *Dataset, room int) {
	d.Layout.Data = bytes.Clone(c.bytes(int(c.bytesOfAll(d, int64(room)))))
}

func (c *cursor) contiguous(d *Dataset, at Address, room int64) {
	if at == undefined {
		room = math.MaxInt64
	}
	d.Layout.Offset, d.Layout.Size = -1, c.bytesOfAll(d, room)
	if at != undefined && d.Layout.Size > 0 {
		span, err := c.f.locate("dataset", at, d.Layout.Size)
		d.Layout.Offset = span.Offset
		c.stop(err)
	}
}

// chunkShape takes a length for each axis, and a last one that repeats the size of an element.
func (c *cursor) chunkShape(d *Dataset, lengths []int64) {
	rank := len(d.Space.Shape)
	if len(lengths) != rank+1 || d.Space.Null || slices.Contains(lengths, 0) {
		c.fail("has chunks of %v, with the size of an element, for the shape %v", lengths, d.Space.Shape)
		return
	}
	d.Layout.Chunk = lengths[:rank:rank]
	d.index.chunkBytes = times(int64(d.Type.Size), d.Layout.Chunk...)
	if d.index.chunkBytes > math.MaxUint32 {
		c.stop(errChunkSize)
	}
}

var errChunkSize = fault.FixedLimit("the size in bytes of an HDF5 chunk", math.MaxUint32)

// indexedChunks reads versions 4 and 5. They differ in how wide a chunk's size is in the index, which says so itself.
func (c *cursor) indexedChunks(d *Dataset) {
	const unfilteredEdges, filteredSingle = 1, 2
	flags, count, width := c.u8(), c.u8(), c.u8()
	if flags&^(unfilteredEdges|filteredSingle) != 0 {
		c.refuse("layout flags", flags)
	} else if width > 8 {
		c.fail("has lengths of %d bytes", width)
	}
	d.Layout.UnfilteredEdges = flags&unfilteredEdges != 0
	c.chunkShape(d, c.numbers(count, width))
	x := &d.index
	// The settings that are skipped here stand again in the header of the index.
	switch x.kind = indexKind(c.u8()); x.kind {
	case singleIndex:
		x.singleSize = x.chunkBytes
		if flags&filteredSingle != 0 {
			x.singleSize, x.singleMask = c.length(), c.u32()
		}
	case implicitIndex:
	case fixedArrayIndex:
		c.skip(1)
	case extensibleArrayIndex:
		c.skip(5)
	case btree2Index:
		c.skip(6)
	default:
		c.refuse("chunk index", x.kind)
	}
	x.at = c.address()
}
