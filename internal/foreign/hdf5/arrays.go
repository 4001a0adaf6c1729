package hdf5

import (
	"slices"

	"github.com/zarr/zarr/internal/foreign/blocks"
)

// A chunkArray is a fixed or an extensible array: an index with an element for each cell of a grid.
type chunkArray struct {
	*indexWalk
	grid        grid // of the largest shape, with an unlimited axis moved to the front
	movedAxis   int
	elementSize int64
	pageLen     int64 // a block with more elements than this has them in pages
	length      int64 // no element from here on has been set
	pages       []page
}

// A page is elements with a checksum of their own.
type page struct {
	at           Address
	first, count int64
}

// block reads one of the array's blocks, with length bytes after what they all start with.
func (a *chunkArray) block(what, signature string, at Address, length int64) *cursor {
	c := a.node(what, signature, at, 1+int64(a.offsetSize)+length)
	c.stop(a.visit(what, at))
	if c.skip(1); c.address() != a.d.index.at {
		c.fail("belongs to another array")
	}
	return c
}

// blockSize returns the size of all of such a block.
func (a *chunkArray) blockSize(length int64) int64 {
	return 6 + int64(a.offsetSize) + length + checksumSize
}

// elements adds the chunks of count elements, the first of which has the given place in the array.
func (a *chunkArray) elements(c *cursor, first, count int64) {
	for i := first; i < first+count && c.err == nil; i++ {
		at, size, mask := a.element(c, int(a.elementSize))
		if at == undefined || i >= a.length {
			continue
		}
		a.grid.coords(i, a.coords)
		for axis := range a.movedAxis {
			a.coords[axis], a.coords[axis+1] = a.coords[axis+1], a.coords[axis]
		}
		c.stop(a.add(at, size, mask))
	}
}

// notePages lists those of a block's pages that have been written, as the bits from firstBit on say.
func (a *chunkArray) notePages(all page, written []byte, firstBit int64) error {
	for bit := firstBit; all.count > 0; bit++ {
		p := page{all.at, all.first, min(all.count, a.pageLen)}
		size := p.count*a.elementSize + checksumSize
		if written[bit/8]&(0x80>>(bit%8)) != 0 {
			// A bit costs the file less than it does us, unless its page is really there.
			if _, err := a.locate("page of a chunk index", p.at, size); err != nil {
				return err
			}
			if err := a.spend(size); err != nil {
				return err
			}
			a.pages = append(a.pages, p)
		}
		all = page{p.at + Address(size), p.first + p.count, all.count - p.count}
	}
	return nil
}

func (a *chunkArray) readPages() error {
	span := func(p page) blocks.Span { return a.span(p.at, p.count*a.elementSize+checksumSize) }
	return each(a.walk, a.pages, span, func(p page) error {
		c := a.checked("page of a chunk index", p.at, p.count*a.elementSize)
		a.elements(c, p.first, p.count)
		return c.err
	})
}

// maxArrayBits keeps the sums of an array's sizes from overflowing. The HDF5 library uses 32.
const maxArrayBits = 48

func (x *indexWalk) fixedArray() error {
	const what = "fixed array"
	maxGrid, err := x.fixedGrid()
	if err != nil {
		return err
	}
	c := x.node(what, "FAHD", x.d.index.at, int64(3+x.lengthSize+x.offsetSize))
	c.skip(1) // whether chunks are filtered, which the size of an element shows too
	a := &chunkArray{indexWalk: x, grid: maxGrid, elementSize: c.number(1), pageLen: 1 << min(c.u8(), maxArrayBits), length: c.length()}
	at := c.address()
	if a.length != maxGrid.cells() || a.length > 1<<maxArrayBits {
		c.fail("has %d elements for %d chunks", a.length, maxGrid.cells())
	}
	if c.err != nil || at == undefined {
		return c.err
	}
	if a.length <= a.pageLen {
		c = a.block(what, "FADB", at, a.length*a.elementSize)
		a.elements(c, 0, a.length)
		return c.err
	}
	bitmapSize := (a.length-1)/a.pageLen/8 + 1
	if c = a.block(what, "FADB", at, bitmapSize); c.err != nil {
		return c.err
	}
	if err := a.notePages(page{at + Address(a.blockSize(bitmapSize)), 0, a.length}, c.data, 0); err != nil {
		return err
	}
	return a.readPages()
}

// An extensibleArray has its first elements in an index block, and the others in rows of data
// blocks. From one row to the next, the length and the number of the blocks double in turn.
// The index block points to the data blocks of the first rows, and to a secondary block for each later one.
type extensibleArray struct {
	chunkArray
	offsetField int64  // the size of the field in which a block repeats its place
	dataBlocks  []page // those that have no pages
}

// A row is the data blocks of one length.
type row struct {
	at                      Address // of its secondary block
	first, blocks, blockLen int64
}

func (x *indexWalk) extensibleArray() error {
	const what = "extensible array"
	a := &extensibleArray{chunkArray: chunkArray{indexWalk: x}}
	g := gridOf(x.d.Space.MaxShape, x.d.Layout.Chunk)
	if a.movedAxis = slices.Index(g, Unlimited); a.movedAxis < 0 || slices.Contains(g[a.movedAxis+1:], Unlimited) {
		return x.misfit()
	}
	a.grid = slices.Concat(grid{Unlimited}, g[:a.movedAxis], g[a.movedAxis+1:])

	c := x.node(what, "EAHD", x.d.index.at, int64(7+6*x.lengthSize+x.offsetSize))
	c.skip(1)
	a.elementSize = c.number(1)
	bits, inIndex, firstLen, fewestBlocks := c.u8(), c.number(1), c.number(1), c.number(1)
	a.pageLen, a.offsetField = 1<<min(c.u8(), maxArrayBits), int64(bits+7)/8
	c.skip(4 * x.lengthSize) // statistics
	a.length = c.length()
	c.skip(x.lengthSize)
	at := c.address()
	rows, directRows := 1+bits-log2(firstLen), 2*log2(fewestBlocks)
	if bits > maxArrayBits || log2(firstLen) < 0 || directRows < 0 || directRows > rows || firstLen*fewestBlocks > a.pageLen {
		c.fail("has impossible sizes of blocks")
	}
	if c.err != nil || at == undefined {
		return c.err
	}

	pointers := 2*(fewestBlocks-1) + int64(rows-directRows)
	c = a.block(what, "EAIB", at, inIndex*a.elementSize+pointers*int64(x.offsetSize))
	a.elements(c, 0, inIndex)
	var secondary []row
	first := inIndex
	for i := range rows {
		r := row{first: first, blocks: 1 << (i / 2), blockLen: firstLen << ((i + 1) / 2)}
		if i < directRows {
			a.noteDataBlocks(c, r, nil)
		} else if r.at = c.address(); r.at != undefined && r.first < a.length {
			secondary = append(secondary, r)
		}
		first += r.blocks * r.blockLen
	}
	if c.err != nil {
		return c.err
	}
	if err := a.readSecondaryBlocks(secondary); err != nil {
		return err
	}
	if err := a.readDataBlocks(); err != nil {
		return err
	}
	return a.readPages()
}

func (a *extensibleArray) readSecondaryBlocks(rows []row) error {
	bitmapSize := func(r row) int64 {
		if r.blockLen <= a.pageLen {
			return 0
		}
		return r.blocks * ((r.blockLen/a.pageLen + 7) / 8)
	}
	length := func(r row) int64 { return a.offsetField + bitmapSize(r) + r.blocks*int64(a.offsetSize) }
	return each(a.walk, rows, func(r row) blocks.Span { return a.span(r.at, a.blockSize(length(r))) }, func(r row) error {
		c := a.block("secondary block of an extensible array", "EASB", r.at, length(r))
		c.skip(int(a.offsetField))
		a.noteDataBlocks(c, r, c.bytes(int(bitmapSize(r))))
		return c.err
	})
}

// noteDataBlocks reads the addresses of a row's blocks, and lists them or else their pages.
func (a *extensibleArray) noteDataBlocks(c *cursor, r row, written []byte) {
	for i := int64(0); i < r.blocks && c.err == nil; i++ {
		block := page{c.address(), r.first + i*r.blockLen, r.blockLen}
		switch {
		case block.at == undefined || block.first >= a.length:
		case r.blockLen <= a.pageLen:
			a.dataBlocks = append(a.dataBlocks, block)
		default:
			block.at += Address(a.blockSize(a.offsetField))
			c.stop(a.notePages(block, written, i*(r.blockLen/a.pageLen)))
		}
	}
}

func (a *extensibleArray) readDataBlocks() error {
	length := func(b page) int64 { return a.offsetField + b.count*a.elementSize }
	return each(a.walk, a.dataBlocks, func(b page) blocks.Span { return a.span(b.at, a.blockSize(length(b))) }, func(b page) error {
		c := a.block("data block of an extensible array", "EADB", b.at, length(b))
		c.skip(int(a.offsetField))
		a.elements(c, b.first, b.count)
		return c.err
	})
}
