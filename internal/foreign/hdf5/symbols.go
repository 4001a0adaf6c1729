package hdf5

import "github.com/zarr/zarr/internal/foreign/blocks"

// symbolTable reads the links of a group in the older form: a tree of nodes, whose names lie in a local heap.
func (w *walk) symbolTable(h *header) ([]Link, error) {
	c := w.required("symbol table", h, symbolTableMessage)
	tree, heap := c.address(), c.address()
	if c.err != nil {
		return nil, c.err
	}
	names, err := w.localHeap(heap)
	if err != nil {
		return nil, err
	}
	var nodes []Address
	err = w.btree1(tree, groupTree, w.lengthSize, func(_ *cursor, child Address) { nodes = append(nodes, child) })
	if err != nil {
		return nil, err
	}
	const what, prefix, usualEntries = "symbol table node", 8, 8
	entrySize := int64(w.lengthSize + w.offsetSize + 24)
	var links []Link
	guess := func(at Address) blocks.Span { return w.span(at, prefix+usualEntries*entrySize) }
	err = each(w, nodes, guess, func(at Address) error {
		c := w.read(what, at, prefix)
		c.stop(w.visit(what, at))
		c.signature("SNOD")
		c.version(1, 1)
		c.skip(1)
		if count := c.number(2); c.err == nil {
			c = w.read(what, at+prefix, count*entrySize)
		}
		for len(c.data) > 0 {
			links = append(links, w.symbol(c, names))
			c.stop(w.makeEntry())
		}
		return c.err
	})
	return links, err
}

func (w *walk) symbol(c *cursor, names []byte) Link {
	const softLink = 2
	text := func(offset int64) string {
		if offset >= int64(len(names)) {
			c.fail("has a name outside its heap")
			return ""
		}
		name := untilNull(names[offset:])
		c.stop(w.spend(int64(len(name))))
		return string(name)
	}
	// Files give the place of the name the size of a length, where the specification has that of an offset.
	link := Link{Name: text(c.length()), Address: c.address()}
	cached := c.u32()
	c.skip(4)
	path := c.number(4)
	c.skip(12)
	if cached == softLink {
		return Link{Name: link.Name, Kind: Soft, Path: text(path)}
	}
	return link
}

func (w *walk) localHeap(at Address) ([]byte, error) {
	const what = "local heap"
	c := w.read(what, at, int64(8+2*w.lengthSize+w.offsetSize))
	c.signature("HEAP")
	c.version(0, 0)
	c.skip(3)
	length := c.length()
	c.skip(w.lengthSize) // the first free block
	if data := c.address(); c.err == nil {
		c = w.read(what, data, length)
	}
	return c.data, c.err
}
