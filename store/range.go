package store

import "fmt"

// A Range is part of an object. The zero value is all of it.
//
// A range is clipped to the object: one that lies past the end gives no bytes,
// with the object's size, and no error.
type Range struct {
	// Offset is the first byte. A negative one counts from the end.
	Offset int64

	// Length is the number of bytes; 0 means up to the end, and is the only
	// length that goes with a negative offset.
	Length int64
}

// Clip returns the bytes that r covers in an object of the given size.
func (r Range) Clip(size int64) (offset, length int64) {
	offset = min(r.Offset, size)
	if offset < 0 {
		offset = max(size+offset, 0)
	}
	length = size - offset
	if r.Length > 0 {
		length = min(length, r.Length)
	}
	return offset, length
}

// String returns the range as HTTP writes it after "bytes=".
func (r Range) String() string {
	switch {
	case r.Offset < 0:
		return fmt.Sprint(r.Offset)
	case r.Length == 0:
		return fmt.Sprintf("%d-", r.Offset)
	}
	return fmt.Sprintf("%d-%d", r.Offset, r.Offset+r.Length-1)
}
