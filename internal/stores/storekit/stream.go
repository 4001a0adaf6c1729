package storekit

import (
	"errors"
	"io"
)

// UnknownSize is the size of a Stream.
const UnknownSize = -1

// A Stream is a value that is made while it is stored. Only a file store takes one.
type Stream func(io.Writer) error

// Size returns UnknownSize.
func (Stream) Size() int64 { return UnknownSize }

// WriteTo makes the value. It does not count the bytes.
func (s Stream) WriteTo(w io.Writer) (int64, error) { return 0, s(w) }

// ReadAt fails.
func (Stream) ReadAt([]byte, int64) (int, error) { return 0, errors.ErrUnsupported }
