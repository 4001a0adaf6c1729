package netcdf

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
)

// A header is that of a file in one of the classic forms.
type header struct {
	records    int64 // negative in a file that was streamed, whose size has to tell
	dimensions []dimension
	attributes []attribute
	variables  []variable
	size       int64
}

type dimension struct {
	name   string
	length int64 // 0 for that of the records
}

type attribute struct {
	name string
	typ  dtype.Type
	data []byte // big-endian
}

type variable struct {
	name       string
	dimensions []int64 // indexes into the header's
	attributes []attribute
	typ        dtype.Type
	begin      int64
}

const (
	dimensionTag, variableTag, attributeTag = 10, 11, 12

	maxHeader = 64 << 20
	maxName   = 1 << 10 // netCDF's own limit is 256
)

var (
	char, _ = dtype.FixedBytes(1)
	// classicTypes has the types in the order of their numbers, from 1 on. Those after float64 came with CDF-5.
	classicTypes = []dtype.Type{
		dtype.Int8, char, dtype.Int16, dtype.Int32, dtype.Float32, dtype.Float64,
		dtype.Uint8, dtype.Uint16, dtype.Uint32, dtype.Int64, dtype.Uint64,
	}
)

// A headerReader keeps its first error, and gives zeros after it.
type headerReader struct {
	src          *bufio.Reader
	at, fileSize int64
	countSize    int64 // of a length or an index
	offsetSize   int64
	err          error
}

// readHeader parses the start of a file whose fourth byte is version.
func readHeader(src *bufio.Reader, fileSize int64, version byte) (*header, error) {
	r := &headerReader{src: src, fileSize: fileSize, countSize: 4, offsetSize: 8}
	switch version {
	case 1:
		r.offsetSize = 4
	case 5:
		r.countSize = 8
	}
	r.padded(4)
	h := &header{records: -1}
	if records := r.unsigned(r.countSize); records != math.MaxUint64>>(64-8*r.countSize) {
		h.records = r.nonNegative(records)
	}
	h.dimensions = readList(r, dimensionTag, func() dimension { return dimension{r.name(), r.count()} })
	h.attributes = readList(r, attributeTag, r.attribute)
	h.variables = readList(r, variableTag, r.variable)
	h.size = r.at
	return h, r.err
}

func (r *headerReader) damaged(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("its header is damaged before byte %d: %s", r.at, fmt.Sprintf(format, args...))
	}
}

// has reports whether so many more items of a size fit into the header.
func (r *headerReader) has(count, size int64) bool {
	switch {
	case r.err != nil:
	case count > (r.fileSize-r.at)/size:
		r.err = fmt.Errorf("the file is truncated or damaged: its header goes on past its %d bytes", r.fileSize)
	case count > (maxHeader-r.at)/size:
		r.err = fault.FixedLimit("the size of the header", maxHeader)
	}
	return r.err == nil
}

// padded reads n bytes, and the padding up to a multiple of four.
func (r *headerReader) padded(n int64) []byte {
	if !r.has(roundUp(n), 1) {
		return nil
	}
	data := make([]byte, roundUp(n))
	if _, r.err = io.ReadFull(r.src, data); errors.Is(r.err, io.EOF) {
		r.err = io.ErrUnexpectedEOF
	}
	r.at += int64(len(data))
	return data[:n]
}

func roundUp(n int64) int64 { return (n + 3) &^ 3 }

func (r *headerReader) unsigned(size int64) uint64 {
	var wide [8]byte
	copy(wide[8-size:], r.padded(size))
	return binary.BigEndian.Uint64(wide[:])
}

func (r *headerReader) nonNegative(n uint64) int64 {
	if n > 1<<62 {
		r.damaged("%d is no length or offset", int64(n))
		return 0
	}
	return int64(n)
}

func (r *headerReader) count() int64 { return r.nonNegative(r.unsigned(r.countSize)) }

func (r *headerReader) name() string {
	n := r.count()
	if n > maxName {
		r.damaged("a name has %d bytes", n)
	}
	return string(r.padded(n))
}

func (r *headerReader) dataType() dtype.Type {
	number := r.unsigned(4)
	if number < 1 || number > uint64(len(classicTypes)) {
		r.damaged("%d is the number of no type", number)
		return char
	}
	return classicTypes[number-1]
}

func readList[T any](r *headerReader, tag uint64, item func() T) []T {
	found, n := r.unsigned(4), r.count()
	if found != tag && (found != 0 || n != 0) {
		r.damaged("a list has the tag %d in place of %d", found, tag)
	}
	return readItems(r, n, item)
}

func readItems[T any](r *headerReader, n int64, item func() T) (items []T) {
	for ; n > 0 && r.has(n, 4); n-- {
		items = append(items, item())
	}
	return items
}

func (r *headerReader) attribute() attribute {
	a := attribute{name: r.name(), typ: r.dataType()}
	if n, size := r.count(), int64(a.typ.Size()); r.has(n, size) {
		a.data = r.padded(n * size)
	}
	return a
}

func (r *headerReader) variable() variable {
	v := variable{name: r.name()}
	v.dimensions = readItems(r, r.count(), r.count)
	v.attributes = readList(r, attributeTag, r.attribute)
	v.typ = r.dataType()
	r.padded(r.countSize) // the size, which follows from the shape, and has no room for a large one
	v.begin = r.nonNegative(r.unsigned(r.offsetSize))
	return v
}
