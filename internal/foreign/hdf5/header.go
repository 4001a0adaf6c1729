package hdf5

import (
	"bytes"
	"slices"

	"github.com/zarr/zarr/internal/foreign/blocks"
)

type messageKind int

const (
	nilMessage           messageKind = 0x00
	spaceMessage         messageKind = 0x01
	linkInfoMessage      messageKind = 0x02
	typeMessage          messageKind = 0x03
	oldFillMessage       messageKind = 0x04
	fillMessage          messageKind = 0x05
	linkMessage          messageKind = 0x06
	externalFilesMessage messageKind = 0x07
	layoutMessage        messageKind = 0x08
	filtersMessage       messageKind = 0x0b
	attributeMessage     messageKind = 0x0c
	sharedTableMessage   messageKind = 0x0f
	continuationMessage  messageKind = 0x10
	symbolTableMessage   messageKind = 0x11
	driverMessage        messageKind = 0x14
	attributeInfoMessage messageKind = 0x15
	cacheImageMessage    messageKind = 0x18
	lastKnownMessage                 = cacheImageMessage
)

// The flags of a message.
const (
	sharedFlag         = 1 << 1
	mustUnderstandFlag = 1 << 7
)

type message struct {
	kind   messageKind
	shared bool  // data says where the message is
	order  int64 // of an attribute's creation
	data   []byte
}

// A header is the messages that describe an object.
type header struct {
	at       Address
	version  int
	ordered  bool // the order of the attributes' creation is tracked
	messages []message
}

func (h *header) find(kind messageKind) (message, bool) {
	if i := slices.IndexFunc(h.messages, func(m message) bool { return m.kind == kind }); i >= 0 {
		return h.messages[i], true
	}
	return message{}, false
}

func (h *header) has(kind messageKind) bool {
	_, found := h.find(kind)
	return found
}

// An extent is a structure's place and size.
type extent struct {
	at     Address
	length int64
}

func (f *File) extentSpan(e extent) blocks.Span { return f.span(e.at, e.length) }

func (w *walk) header(at Address) (*header, error) {
	h := &header{at: at}
	c := w.firstMessages(h)
	continuations := w.addMessages(h, c)
	if c.err != nil {
		return nil, c.err
	}
	// A header may be read twice in one walk, for two messages that it shares.
	seen := map[Address]bool{at: true}
	for len(continuations) > 0 {
		var next []extent
		err := each(w, continuations, w.extentSpan, func(e extent) error {
			const what = "object header continuation"
			var c *cursor
			if h.version == 1 {
				c = w.read(what, e.at, e.length)
			} else {
				c = w.checked(what, e.at, max(e.length-checksumSize, 0))
				c.signature("OCHK")
			}
			if seen[e.at] {
				c.fail("is reached twice")
			}
			seen[e.at] = true
			next = append(next, w.addMessages(h, c)...)
			return c.err
		})
		if err != nil {
			return nil, err
		}
		continuations = next
	}
	return h, nil
}

// firstMessages reads a header's prefix into h, and returns the messages that follow it.
func (w *walk) firstMessages(h *header) *cursor {
	const what = "object header"
	c := w.peek(what, h.at, 6)
	if bytes.HasPrefix(c.data, []byte{1}) {
		const prefix = 16
		h.version = 1
		c = w.peek(what, h.at, prefix)
		c.skip(8)
		if length := c.number(4); c.err == nil {
			c = w.read(what, h.at, prefix+length)
			c.skip(prefix)
		}
		return c
	}
	c.signature("OHDR")
	h.version = c.version(2, 2)
	flags := c.u8()
	if c.err != nil {
		return c
	}
	h.ordered = flags&(1<<2) != 0
	prefix, sizeField := 6, 1<<(flags&3)
	if flags&(1<<4) != 0 {
		prefix += 4 // when attributes change their storage
	}
	if flags&(1<<5) != 0 {
		prefix += 16 // four times
	}
	c = w.peek(what, h.at, int64(prefix+sizeField))
	c.skip(prefix)
	if length := c.size(sizeField); c.err == nil {
		c = w.checked(what, h.at, int64(prefix+sizeField)+int64(length))
		c.skip(prefix + sizeField)
	}
	return c
}

// addMessages takes the messages of one block, and returns where the header goes on.
func (w *walk) addMessages(h *header, c *cursor) (continuations []extent) {
	kindField, prefix := 2, 8
	if h.version == 2 {
		kindField, prefix = 1, 4
		if h.ordered {
			prefix += 2
		}
	}
	for len(c.data) >= prefix {
		m := message{kind: messageKind(c.uint(kindField))}
		length, flags := c.u16(), c.u8()
		if h.version == 1 {
			c.skip(3)
		} else if h.ordered {
			m.order = c.number(2)
		}
		m.shared, m.data = flags&sharedFlag != 0, c.bytes(length)
		switch {
		case m.kind == continuationMessage:
			body := w.parse("continuation message", c.at, m.data)
			continuations = append(continuations, extent{body.address(), body.length()})
			c.stop(body.err)
		case m.kind > lastKnownMessage:
			if flags&mustUnderstandFlag != 0 {
				c.refuse("header message", m.kind)
			}
		case m.kind != nilMessage:
			m.data = bytes.Clone(m.data)
			h.messages = append(h.messages, m)
			c.stop(w.makeEntry())
		}
	}
	return continuations
}
