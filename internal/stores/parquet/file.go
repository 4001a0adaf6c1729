// Package parquet reads flat columns of integers and strings from a Parquet file in memory,
// which is all that references need. It imports no store.
//
// It reads plain and dictionary encodings, in data pages of either version. Whatever a file
// claims, the memory and the work that it takes are bounded by the limit that is given to [Open].
//
// The reader is our own since parquet-go links net/http and protobuf, and since even its low-level
// packages put no bound on the nesting of a footer, so that a few megabytes overflow the stack.
package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
)

const magic = "PAR1"

// The physical types that are read.
const (
	typeInt32     = 1
	typeInt64     = 2
	typeByteArray = 6
)

// How often a field occurs in a row.
const (
	required = 0
	optional = 1
)

// entryCost is about the memory of a field, a row group or a column chunk, in a slice that grows.
const entryCost = 128

// A File is the footer of a Parquet file, and the bytes that it describes. It is for one goroutine.
type File struct {
	body   []byte // all before the footer
	fields []field
	groups []rowGroup
	rows   int64

	left, limit int64
}

// A field is an element of the schema.
type field struct {
	name                       []byte
	kind, repetition, children int64
}

type rowGroup struct {
	rows   int64
	chunks []chunk // one for each field
}

// A chunk is the pages of one column in one row group.
type chunk struct {
	codec, values int64
	start         int64
}

// Open reads the footer of a file. That and all columns that are then read may take limit bytes
// together. An error that matches neither fault.ErrLimit nor errors.ErrUnsupported means damage.
func Open(data []byte, limit int64) (*File, error) {
	if bytes.HasSuffix(data, []byte("PARE")) {
		return nil, fault.Refusal("an encrypted Parquet file is not read")
	}
	end := len(data) - len(magic) - 4
	if end < len(magic) || !bytes.HasPrefix(data, []byte(magic)) || !bytes.HasSuffix(data, []byte(magic)) {
		return nil, errors.New("it is not a Parquet file, or only part of one")
	}
	start := int64(end) - int64(binary.LittleEndian.Uint32(data[end:]))
	if start < int64(len(magic)) {
		return nil, errors.New("its footer is longer than the file")
	}
	f := &File{body: data[:start], left: limit, limit: limit}
	if err := f.readFooter(newThrift(data[start:end])); err != nil {
		return nil, err
	}
	if err := f.check(); err != nil {
		return nil, err
	}
	return f, nil
}

// Rows returns the number of rows.
func (f *File) Rows() int64 { return f.rows }

// Has reports whether there is a column of the given name.
func (f *File) Has(name string) bool { return f.position(name) >= 0 }

func (f *File) position(name string) int {
	return slices.IndexFunc(f.fields, func(c field) bool { return string(c.name) == name })
}

// spend accounts for count things of the given size, before they are made.
func (f *File) spend(count, size int64) error {
	if count > f.left/size {
		return fault.Limit("the decoded size of a Parquet file", f.limit)
	}
	f.left -= count * size
	return nil
}

// spendEntry accounts for one item of a list in the footer.
func (f *File) spendEntry(t *thrift) {
	if err := f.spend(1, entryCost); err != nil {
		t.fail(err)
	}
}

func (f *File) readFooter(t *thrift) error {
	for id := range t.fields() {
		switch id {
		case 2:
			for range t.items {
				f.spendEntry(t)
				f.fields = append(f.fields, readField(t))
			}
		case 3:
			f.rows = t.int()
		case 4:
			for range t.items {
				f.spendEntry(t)
				f.groups = append(f.groups, f.readRowGroup(t))
			}
		}
	}
	return t.err
}

func readField(t *thrift) (c field) {
	for id := range t.fields() {
		switch id {
		case 1:
			c.kind = t.int()
		case 3:
			c.repetition = t.int()
		case 4:
			c.name = t.bytes()
		case 5:
			c.children = t.int()
		}
	}
	return c
}

func (f *File) readRowGroup(t *thrift) (g rowGroup) {
	for id := range t.fields() {
		switch id {
		case 1:
			for range t.items {
				f.spendEntry(t)
				g.chunks = append(g.chunks, readChunk(t))
			}
		case 3:
			g.rows = t.int()
		}
	}
	return g
}

func readChunk(t *thrift) (c chunk) {
	for id := range t.fields() {
		switch id {
		case 1:
			if len(t.bytes()) > 0 {
				t.fail(fault.Refusal("a Parquet file whose columns lie in other files is not read"))
			}
		case 3:
			c = readChunkMetadata(t)
		}
	}
	return c
}

func readChunkMetadata(t *thrift) (c chunk) {
	var dictionary int64
	for id := range t.fields() {
		switch id {
		case 4:
			c.codec = t.int()
		case 5:
			c.values = t.int()
		case 9:
			c.start = t.int()
		case 11:
			dictionary = t.int()
		}
	}
	// Some writers give 0 for a dictionary that is not there.
	if dictionary > 0 {
		c.start = min(c.start, dictionary)
	}
	return c
}

// check holds the parts of the footer against each other, and drops the root of the schema.
func (f *File) check() error {
	if len(f.fields) == 0 {
		return errors.New("it has no schema")
	}
	f.fields = f.fields[1:]
	for _, c := range f.fields {
		if c.children != 0 || c.repetition != required && c.repetition != optional {
			return fault.Refusal(fmt.Sprintf("the Parquet column %.100q is nested or repeated, which is not read", c.name))
		}
	}
	left := f.rows
	for i, g := range f.groups {
		if g.rows < 0 || g.rows > left || len(g.chunks) != len(f.fields) {
			return fmt.Errorf("row group %d does not fit the file's rows and columns", i)
		}
		left -= g.rows
	}
	if left != 0 {
		return fmt.Errorf("its row groups do not add up to its %d rows", f.rows)
	}
	return nil
}
