package hdf5

import (
	"bytes"
	"cmp"
	"maps"
	"math/bits"
	"slices"
	"sort"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/foreign/blocks"
)

// A fractalHeap holds the links or attributes of one object, or shared messages. All of
// them are wanted, so it is read whole.
//
// Its blocks form a table, whose first two rows have blocks of the starting size, and each
// further row twice that of the one before. Past a largest size, a block is a table itself.
type fractalHeap struct {
	at                     Address
	checksummed            bool
	width, startSize       int64
	directRows             int
	offsetSize, lengthSize int // in an object's ID

	blocks []heapBlock // that hold objects, by their offsets
	huge   map[uint64]extent
}

type heapBlock struct {
	at           Address
	offset, size int64 // in the heap's own space
	rows         int   // of one that is a table
	data         []byte
	err          error // which only the objects in it suffer from
}

func (w *walk) fractalHeap(at Address) (*fractalHeap, error) {
	h := &fractalHeap{at: at}
	root, hugeTree, err := w.heapHeader(h)
	if err != nil {
		return nil, err
	}
	if err := w.heapTables(h, root); err != nil {
		return nil, err
	}
	slices.SortFunc(h.blocks, func(a, b heapBlock) int { return cmp.Compare(a.offset, b.offset) })
	var read []heapBlock
	err = each(w, h.blocks, func(b heapBlock) blocks.Span { return w.span(b.at, b.size) }, func(b heapBlock) error {
		if b.data, b.err = w.directBlock(h, b); b.err != nil && !isOwnFault(b.err) {
			return b.err
		}
		read = append(read, b)
		return nil
	})
	h.blocks = read
	if err == nil && hugeTree != undefined {
		err = w.hugeObjects(h, hugeTree)
	}
	if err != nil {
		return nil, err
	}
	return h, nil
}

// heapHeader returns the root block, and the tree of huge objects if their IDs need one.
func (w *walk) heapHeader(h *fractalHeap) (root heapBlock, hugeTree Address, err error) {
	const what = "fractal heap"
	c := w.peek(what, h.at, 9)
	c.signature("FRHP")
	c.skip(3)
	if c.u16() != 0 {
		// The checksum lies behind the filters' description.
		c.stop(&fault.Unsupported{Kind: "HDF5 feature", Name: "filtered heap", Reason: "the group's links are compressed"})
	}
	if c.err != nil {
		return root, undefined, c.err
	}
	c = w.node(what, "FRHP", h.at, int64(17+12*w.lengthSize+3*w.offsetSize))
	idSize := c.u16()
	c.skip(2)
	h.checksummed = c.u8()&2 != 0
	maxObject := c.uint(4)
	c.skip(w.lengthSize)
	hugeTree = c.address()
	c.skip(9*w.lengthSize + w.offsetSize) // free space, and statistics
	h.width, h.startSize = c.number(2), c.length()
	maxDirect, spaceBits := log2(c.length()), c.u16()
	c.skip(2)
	root = heapBlock{at: c.address(), size: h.startSize, rows: c.u16()}

	h.directRows = maxDirect - log2(h.startSize) + 2
	h.offsetSize, h.lengthSize = (spaceBits+7)/8, min((maxDirect+7)/8, bytesFor(maxObject))
	if log2(h.width) < 0 || log2(h.startSize) < 0 || h.directRows < 2 || spaceBits > 64 ||
		log2(h.width)+log2(h.startSize)+root.rows > 62 {
		c.fail("has an impossible table of blocks")
	}
	if w.hugeIDsAreDirect(idSize) {
		hugeTree = undefined
	}
	return root, hugeTree, c.err
}

func (f *File) hugeIDsAreDirect(idSize int) bool { return idSize-1 >= f.offsetSize+f.lengthSize }

// heapTables lists the blocks that hold objects, a level of tables at a time.
func (w *walk) heapTables(h *fractalHeap, root heapBlock) error {
	const what = "fractal heap table"
	var tables []heapBlock
	add := func(b heapBlock) {
		if b.at != undefined && b.rows == 0 {
			h.blocks = append(h.blocks, b)
		} else if b.at != undefined {
			tables = append(tables, b)
		}
	}
	length := func(t heapBlock) int64 { return int64(h.offsetSize) + (1+int64(t.rows)*h.width)*int64(w.offsetSize) }
	for add(root); len(tables) > 0; {
		level := tables
		tables = nil
		err := each(w, level, func(t heapBlock) blocks.Span { return w.span(t.at, length(t)+9) }, func(t heapBlock) error {
			c := w.node(what, "FHIB", t.at, length(t))
			c.placeInHeap(h, t)
			offset := t.offset
			for i := int64(0); len(c.data) > 0; i++ {
				row := int(i / h.width)
				b := heapBlock{at: c.address(), offset: offset, size: h.startSize << max(row-1, 0)}
				if row >= h.directRows {
					if b.rows = bits.Len64(uint64(b.size / h.startSize / h.width)); b.rows == 0 {
						c.fail("has a table without rows")
					}
				}
				add(b)
				c.stop(w.makeEntry())
				offset += b.size
			}
			return c.err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// placeInHeap checks what a block says of its own place, so that none can stand in two.
func (c *cursor) placeInHeap(h *fractalHeap, b heapBlock) {
	if c.address() != h.at || c.number(h.offsetSize) != b.offset {
		c.fail("belongs elsewhere")
	}
}

func (w *walk) directBlock(h *fractalHeap, b heapBlock) ([]byte, error) {
	c := w.read("fractal heap block", b.at, b.size)
	data := bytes.Clone(c.data)
	c.signature("FHDB")
	c.version(0, 0)
	c.placeInHeap(h, b)
	if h.checksummed {
		// The checksum covers the whole block, with zeros in its own place.
		place := len(data) - len(c.data)
		if sum := c.u32(); c.err == nil {
			clear(data[place : place+checksumSize])
			c.verify(data, sum)
		}
	}
	return data, c.err
}

func (w *walk) hugeObjects(h *fractalHeap, tree Address) error {
	h.huge = map[uint64]extent{}
	err := w.btree2(tree, hugeObjectRecord, func(record *cursor) {
		object := extent{record.address(), record.length()}
		h.huge[record.uint(w.lengthSize)] = object
	})
	if err != nil {
		return err
	}
	return each(w, slices.Collect(maps.Values(h.huge)), w.extentSpan, func(extent) error { return nil })
}

// heapObject returns the object with an ID. It lies in a block, by itself if it is huge, or in the ID if it is tiny.
func (w *walk) heapObject(h *fractalHeap, id []byte) ([]byte, error) {
	const managed, huge, tiny = 0, 1, 2
	c := w.parse("fractal heap", h.at, id)
	var data []byte
	switch first := c.u8(); first >> 4 {
	case managed:
		data = c.managedObject(h)
		c.stop(w.spend(int64(len(data))))
	case huge:
		if object := c.hugeObject(h); c.err == nil {
			c = w.read("huge object", object.at, object.length)
			data = c.data
		}
	case tiny:
		data = c.bytes(first&15 + 1) // only longer IDs than links and attributes have give the length a second byte
	default:
		c.refuse("kind of heap ID", first>>4)
	}
	return data, c.err
}

func (c *cursor) hugeObject(h *fractalHeap) extent {
	if c.f.hugeIDsAreDirect(1 + len(c.data)) {
		return extent{c.address(), c.length()}
	}
	object, found := h.huge[c.uint(min(len(c.data), 8))]
	if !found {
		c.fail("lacks one of its huge objects")
	}
	return object
}

func (c *cursor) managedObject(h *fractalHeap) []byte {
	offset, length := c.number(h.offsetSize), c.number(h.lengthSize)
	i := sort.Search(len(h.blocks), func(i int) bool { return h.blocks[i].offset > offset }) - 1
	if i < 0 || length > h.blocks[i].size-(offset-h.blocks[i].offset) {
		c.fail("has no object of %d bytes at its offset %d", length, offset)
	} else {
		c.stop(h.blocks[i].err)
	}
	if c.err != nil {
		return nil
	}
	return h.blocks[i].data[offset-h.blocks[i].offset:][:length]
}
