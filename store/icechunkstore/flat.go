package icechunkstore

import (
	"errors"
	"runtime"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/zarr/zarr/internal/base/fault"
)

// The FlatBuffers package has no verifier. It reads in place, and an offset that leads out
// of the buffer fails Go's own check of bounds. So all that reads a record runs inside parse.

var errOffset = errors.New("it lacks a field, or has an offset that leads out of it")

// parse runs read, and blames the file at key for what goes wrong.
func parse(key string, read func() error) (err error) {
	defer func() {
		switch p := recover(); p.(type) {
		case nil:
		case runtime.Error, missingField:
			err = errOffset
		default:
			panic(p)
		}
		if err != nil && !errors.Is(err, errors.ErrUnsupported) {
			err = &fault.Corrupt{Key: key, Err: err}
		}
	}()
	return read()
}

// missingField is the panic for what has to be there, and is not.
type missingField struct{}

// A field is known by its place in the schema's table. A union takes two.
type field int

// A record is a FlatBuffers table. Its buffer has no spare capacity, which a slice could reach.
type record struct{ flatbuffers.Table }

func rootOf(buffer []byte) record {
	return record{flatbuffers.Table{Bytes: buffer, Pos: flatbuffers.GetUOffsetT(buffer)}}
}

func (f field) slot() flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*f) }

func (r record) has(f field) bool { return r.Offset(f.slot()) != 0 }

// at returns the position of a field that has to be there.
func (r record) at(f field) flatbuffers.UOffsetT {
	offset := r.Offset(f.slot())
	if offset == 0 {
		panic(missingField{})
	}
	return r.Pos + flatbuffers.UOffsetT(offset)
}

// A number that is left out is 0.
func (r record) uint8(f field) uint8   { return r.GetUint8Slot(f.slot(), 0) }
func (r record) uint32(f field) uint32 { return r.GetUint32Slot(f.slot(), 0) }
func (r record) uint64(f field) uint64 { return r.GetUint64Slot(f.slot(), 0) }

// fixed returns a struct, which lies in the record itself.
func (r record) fixed(f field, size int) []byte { return r.Bytes[r.at(f):][:size] }

func (r record) id(f field) id { return id(r.fixed(f, len(id{}))) }

func (r record) record(f field) record {
	return record{flatbuffers.Table{Bytes: r.Bytes, Pos: r.Indirect(r.at(f))}}
}

// vector returns the bytes of a vector whose elements have the given size, and where they start.
func (r record) vector(f field, size int) (elements []byte, start flatbuffers.UOffsetT) {
	at := r.Indirect(r.at(f))
	length := uint64(r.GetUint32(at)) * uint64(size)
	return r.Bytes[at:][4:][:length:length], at + 4
}

// bytes returns a string or a vector of bytes, without a copy.
func (r record) bytes(f field) []byte {
	elements, _ := r.vector(f, 1)
	return elements
}

// records is a vector of tables.
type records struct {
	first record // at the offset of the first
	len   int
}

func (r record) records(f field) records {
	offsets, start := r.vector(f, 4)
	return records{record{flatbuffers.Table{Bytes: r.Bytes, Pos: start}}, len(offsets) / 4}
}

func (rs records) at(i int) record {
	if i < 0 || i >= rs.len {
		panic(missingField{})
	}
	r := rs.first
	r.Pos = r.Indirect(r.Pos + flatbuffers.UOffsetT(4*i))
	return r
}

// An allowance stops a file whose offsets all lead to the same bytes from taking more time and
// memory than its size warrants. What is spent has its own bytes in any file that Icechunk writes.
type allowance int

func (a *allowance) spend(bytes int) error {
	if *a -= allowance(bytes); *a < 0 {
		return errors.New("its parts add up to more than its size")
	}
	return nil
}
