package parquet

import (
	"encoding/binary"
	"errors"
	"iter"
)

// The types of Thrift's compact protocol.
const (
	thriftStop = iota
	thriftTrue
	thriftFalse
	thriftByte
	thriftInt16
	thriftInt32
	thriftInt64
	thriftDouble
	thriftBinary
	thriftList
	thriftSet
	thriftMap
	thriftStruct
	thriftUUID
)

// maxDepth is several times the nesting of Parquet's own structures.
const maxDepth = 32

var errThrift = errors.New("a footer or a page header is malformed")

// A thrift reads the compact protocol, in which footers and page headers are written.
// What a loop over fields or items leaves unread is skipped. After an error, loops end and values are zero.
type thrift struct {
	rest  []byte
	next  byte // the type of the value that is to be read, or thriftStop
	depth int
	err   error
}

// newThrift returns a reader of the struct at the start of data.
func newThrift(data []byte) *thrift { return &thrift{rest: data, next: thriftStruct} }

func (t *thrift) fail(err error) {
	if t.err == nil {
		t.err = err
	}
	t.rest = nil
}

func (t *thrift) take(n uint64) []byte {
	if n > uint64(len(t.rest)) {
		t.fail(errThrift)
		return nil
	}
	taken := t.rest[:n]
	t.rest = t.rest[n:]
	return taken
}

func (t *thrift) byte() byte {
	if b := t.take(1); b != nil {
		return b[0]
	}
	return 0
}

func (t *thrift) unsigned() uint64 {
	n, length := binary.Uvarint(t.rest)
	if length <= 0 {
		t.fail(errThrift)
		return 0
	}
	t.rest = t.rest[length:]
	return n
}

func (t *thrift) signed() int64 {
	n := t.unsigned()
	return int64(n>>1) ^ -int64(n&1)
}

// expect marks the next value as read, and returns its type, which has to be in the given range.
func (t *thrift) expect(first, last byte) byte {
	kind := t.next
	if kind < first || kind > last {
		t.fail(errThrift)
	}
	t.next = thriftStop
	return kind
}

// int reads an integer of any width, since writers are not exact about that.
func (t *thrift) int() int64 {
	t.expect(thriftInt16, thriftInt64)
	return t.signed()
}

func (t *thrift) bool() bool { return t.expect(thriftTrue, thriftFalse) == thriftTrue }

func (t *thrift) bytes() []byte {
	t.expect(thriftBinary, thriftBinary)
	return t.take(t.unsigned())
}

func (t *thrift) enter() {
	if t.depth++; t.depth > maxDepth {
		t.fail(errThrift)
	}
}

func (t *thrift) leave() { t.depth-- }

// fields yields the number of each field of a struct.
func (t *thrift) fields() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		t.expect(thriftStruct, thriftStruct)
		t.enter()
		defer t.leave()
		var id int64
		for header := t.byte(); header != thriftStop; header = t.byte() {
			if step := header >> 4; step != 0 {
				id += int64(step)
			} else {
				id = t.signed()
			}
			t.next = header & 15
			if !yield(id) {
				return
			}
			t.skip()
		}
	}
}

// items yields once for each item of a list.
func (t *thrift) items(yield func() bool) {
	t.expect(thriftList, thriftSet)
	t.enter()
	defer t.leave()
	header := t.byte()
	count := uint64(header >> 4)
	if count == 15 {
		count = t.unsigned()
	}
	for ; count > 0 && t.err == nil; count-- {
		t.item(header & 15)
		if !yield() {
			return
		}
		t.skip()
	}
}

// item announces a value in a list or a map. Each takes a byte or more, so a false count soon ends in an error.
func (t *thrift) item(kind byte) {
	t.next = kind
	switch kind {
	case thriftStop:
		t.fail(errThrift)
	case thriftTrue, thriftFalse:
		t.next = thriftByte
	}
}

func (t *thrift) skip() {
	switch t.next {
	case thriftStop, thriftTrue, thriftFalse:
	case thriftByte:
		t.take(1)
	case thriftInt16, thriftInt32, thriftInt64:
		t.int()
	case thriftDouble:
		t.take(8)
	case thriftUUID:
		t.take(16)
	case thriftBinary:
		t.bytes()
	case thriftList, thriftSet:
		t.items(func() bool { return true })
	case thriftStruct:
		t.fields()(func(int64) bool { return true })
	case thriftMap:
		t.skipMap()
	default:
		t.fail(errThrift)
	}
	t.next = thriftStop
}

func (t *thrift) skipMap() {
	t.enter()
	defer t.leave()
	count := t.unsigned()
	if count == 0 {
		return
	}
	for kinds := t.byte(); count > 0 && t.err == nil; count-- {
		t.item(kinds >> 4)
		t.skip()
		t.item(kinds & 15)
		t.skip()
	}
}
