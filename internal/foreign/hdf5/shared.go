package hdf5

// required returns the body of the one message of a kind that a header has to have.
func (w *walk) required(what string, h *header, kind messageKind) *cursor {
	m, found := h.find(kind)
	if !found {
		return &cursor{f: w.File, err: w.corrupt("the object at address %d has no %s", h.at, what)}
	}
	return w.body(what, h.at, m)
}

// body returns what a message of the object at an address says, wherever that is stored.
func (w *walk) body(what string, at Address, m message) *cursor {
	c := w.parse(what, at, m.data)
	if !m.shared {
		return c
	}
	owner, id := c.sharedPlace()
	if c.err != nil {
		return c
	}
	var err error
	if id != nil {
		c.data, err = w.sharedMessage(m.kind, id)
	} else {
		c.data, err = w.committedMessage(m.kind, owner)
	}
	c.stop(err)
	return c
}

// sharedPlace reads where a shared message is: in another object's header, or under an ID in a heap.
func (c *cursor) sharedPlace() (owner Address, id []byte) {
	const inHeap = 1
	version, place := c.version(1, 3), c.u8()
	switch {
	case version == 1:
		// What follows is a symbol table entry, which starts with the place of a name.
		c.skip(6 + c.f.lengthSize)
	case version == 3 && place == inHeap:
		return undefined, c.bytes(8)
	}
	return c.address(), nil
}

func (w *walk) committedMessage(kind messageKind, owner Address) ([]byte, error) {
	h, err := w.header(owner)
	if err != nil {
		return nil, err
	}
	m, found := h.find(kind)
	if !found || m.shared {
		return nil, w.corrupt("the object at address %d lacks the message that another shares with it", owner)
	}
	return m.data, nil
}

// sharedTable reads which heap holds the shared messages of each kind.
func (w *walk) sharedTable(at Address, count int) error {
	c := w.checked("table of shared messages", at, int64(4+count*(14+2*w.offsetSize)))
	c.signature("SMTB")
	w.sharedHeaps = map[messageKind]Address{}
	for range count {
		c.version(0, 0)
		c.skip(1)
		kinds := c.u16() // files have a bit for each message's own number, where the specification counts from 0 to 4
		c.skip(10 + w.offsetSize)
		heap := c.address()
		for kind := range messageKind(16) {
			if kinds>>kind&1 != 0 {
				w.sharedHeaps[kind] = heap
			}
		}
	}
	return c.err
}

func (w *walk) sharedMessage(kind messageKind, id []byte) ([]byte, error) {
	if kind == oldFillMessage {
		kind = fillMessage
	}
	at, found := w.sharedHeaps[kind]
	if !found {
		return nil, w.corrupt("a message of type %d is shared, and the file has no heap for such", kind)
	}
	heap, found := w.heaps.Load(at)
	if !found {
		read, err := w.fractalHeap(at)
		if err != nil {
			return nil, err
		}
		heap, _ = w.heaps.LoadOrStore(at, read)
	}
	return w.heapObject(heap.(*fractalHeap), id)
}

// typeOf returns the type in a dataset's header.
func (w *walk) typeOf(h *header) (*Type, error) {
	m, found := h.find(typeMessage)
	if !found {
		return nil, w.corrupt("the object at address %d has no datatype", h.at)
	}
	return w.typeIn(h.at, m)
}

func (w *walk) typeIn(at Address, m message) (*Type, error) {
	const what = "datatype"
	if m.shared {
		c := w.parse(what, at, m.data)
		if owner, id := c.sharedPlace(); c.err == nil && id == nil {
			return w.committedType(owner)
		}
	}
	c := w.body(what, at, m)
	t := c.datatype(0)
	return t, c.err
}

// committedType reads a named datatype once, however many datasets and attributes use it.
func (w *walk) committedType(at Address) (*Type, error) {
	if known, found := w.committed.Load(at); found {
		return known.(*Type), nil
	}
	data, err := w.committedMessage(typeMessage, at)
	if err != nil {
		return nil, err
	}
	c := w.parse("datatype", at, data)
	t := c.datatype(0)
	if c.err != nil {
		return nil, c.err
	}
	t.Committed = at
	known, _ := w.committed.LoadOrStore(at, t)
	return known.(*Type), nil
}
