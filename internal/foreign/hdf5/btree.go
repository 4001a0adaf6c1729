package hdf5

import "github.com/zarr/zarr/internal/foreign/blocks"

// What a B-tree of version 1 indexes.
const (
	groupTree = 0
	chunkTree = 1
)

// btree1 gives each entry in the leaves of a version 1 B-tree to use, which fails through the key's cursor.
// It reads a level at a time.
func (w *walk) btree1(root Address, kind, keySize int, use func(key *cursor, child Address)) error {
	const what, usualEntries = "B-tree node", 64
	prefix, entrySize := int64(8+2*w.offsetSize), int64(keySize+w.offsetSize)
	guess := func(at Address) blocks.Span { return w.span(at, prefix+usualEntries*entrySize) }
	level := 0
	for nodes := []Address{root}; len(nodes) > 0; level-- {
		var children []Address
		err := each(w, nodes, guess, func(at Address) error {
			c := w.read(what, at, prefix)
			c.stop(w.visit(what, at))
			c.signature("TREE")
			ownKind, ownLevel, count := c.u8(), c.u8(), c.number(2)
			if at == root {
				level = ownLevel
			}
			if ownKind != kind || ownLevel != level {
				c.fail("is of type %d and level %d, instead of %d and %d", ownKind, ownLevel, kind, level)
			}
			if c.err != nil {
				return c.err
			}
			c = w.read(what, at+Address(prefix), count*entrySize)
			key := w.parse(what, at, nil)
			for len(c.data) > 0 {
				key.data = c.bytes(keySize)
				if child := c.address(); level > 0 {
					children = append(children, child)
				} else {
					use(key, child)
					c.stop(key.err)
				}
			}
			return c.err
		})
		if err != nil {
			return err
		}
		nodes = children
	}
	return nil
}

// What a B-tree of version 2 indexes.
const (
	hugeObjectRecord    = 1
	linkNameRecord      = 5
	attributeNameRecord = 8
	chunkRecord         = 10
	filteredChunkRecord = 11
)

// A tree2 is what the nodes of a version 2 B-tree have in common.
type tree2 struct {
	recordSize int64
	countSize  int   // of the field that counts a child's records
	totalSizes []int // by a node's depth, of the field that counts all records below each child
}

type node2 struct {
	at      Address
	records int64
}

// btree2 gives each record of a version 2 B-tree to use, which fails through the cursor.
// It reads a level at a time, so the records come in no order.
func (w *walk) btree2(at Address, kind int, use func(record *cursor)) error {
	t, root, err := w.tree2(at, kind)
	if err != nil || root.at == undefined {
		return err
	}
	nodes := []node2{root}
	for depth := len(t.totalSizes) - 1; depth >= 0; depth-- {
		const what = "B-tree node"
		signature, pointerSize := "BTLF", int64(0)
		if depth > 0 {
			signature, pointerSize = "BTIN", int64(w.offsetSize+t.countSize+t.totalSizes[depth])
		}
		length := func(n node2) int64 { return 1 + n.records*t.recordSize + (n.records+1)*pointerSize }
		var children []node2
		err := each(w, nodes, func(n node2) blocks.Span { return w.span(n.at, length(n)+9) }, func(n node2) error {
			c := w.node(what, signature, n.at, length(n))
			c.stop(w.visit(what, n.at))
			if c.u8() != kind {
				c.fail("belongs to another kind of tree")
			}
			record := w.parse(what, n.at, nil)
			for i := int64(0); i < n.records && c.err == nil; i++ {
				record.data = c.bytes(int(t.recordSize))
				use(record)
				c.stop(record.err)
			}
			for len(c.data) > 0 {
				children = append(children, node2{c.address(), c.number(t.countSize)})
				c.skip(t.totalSizes[depth])
			}
			return c.err
		})
		if err != nil {
			return err
		}
		nodes = children
	}
	return nil
}

// tree2 reads a tree's header, and works out the sizes of the counts from the most that its nodes can hold.
func (w *walk) tree2(at Address, kind int) (tree2, node2, error) {
	const overhead, maxDepth = 10, 64
	c := w.node("B-tree header", "BTHD", at, int64(13+w.offsetSize+w.lengthSize))
	var t tree2
	ownKind := c.u8()
	room := c.number(4) - overhead
	t.recordSize = c.number(2)
	depth := c.u16()
	c.skip(2) // when nodes split and merge
	root := node2{c.address(), c.number(2)}
	if ownKind != kind || t.recordSize == 0 || room < t.recordSize || depth > maxDepth {
		c.fail("has the type %d and the depth %d, with records of %d bytes in nodes of %d", ownKind, depth, t.recordSize, room+overhead)
	}
	if c.err != nil {
		return t, root, c.err
	}
	total := uint64(room / t.recordSize)
	t.countSize, t.totalSizes = bytesFor(total), []int{0}
	for totalSize := 0; len(t.totalSizes) <= depth; totalSize = bytesFor(total) {
		t.totalSizes = append(t.totalSizes, totalSize)
		pointerSize := int64(w.offsetSize + t.countSize + totalSize)
		records := uint64(max(room-pointerSize, 0) / (t.recordSize + pointerSize))
		total = (records+1)*total + records
	}
	return t, root, nil
}
