package storekit

import (
	"errors"
	"io"
	"io/fs"

	"github.com/zarr/zarr/store"
)

// Cut returns a range of the object of the given size that src holds. Its body
// is an io.ReaderAt, and closes closer unless that is nil.
func Cut(src io.ReaderAt, closer io.Closer, size int64, version store.Version, r store.Range) *store.Object {
	offset, length := r.Clip(size)
	both := &struct { // one allocation
		object store.Object
		body   section
	}{
		store.Object{Offset: offset, Length: length, Size: size, Version: version},
		section{src: src, closer: closer, start: offset, length: length},
	}
	both.object.Body = &both.body
	return &both.object
}

// section differs from io.SectionReader in that a source that ends early is an error.
type section struct {
	src                 io.ReaderAt
	closer              io.Closer
	start, length, next int64
}

func (s *section) ReadAt(p []byte, off int64) (int, error) {
	if off < 0 {
		return 0, fs.ErrInvalid
	}
	if off >= s.length {
		return 0, io.EOF
	}
	want := int(min(int64(len(p)), s.length-off))
	n, err := s.src.ReadAt(p[:want], s.start+off)
	switch {
	case n < want:
		return n, Early(err)
	case n < len(p):
		return n, io.EOF
	}
	return n, nil
}

func (s *section) Read(p []byte) (int, error) {
	n, err := s.ReadAt(p, s.next)
	s.next += int64(n)
	if n > 0 && errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}

func (s *section) Close() error {
	if s.closer == nil {
		return nil
	}
	return s.closer.Close()
}

// Lasting returns a body as an io.ReaderAt if it may stay open while its object is replaced, and
// otherwise nil. That is so for one from Cut whose source says that it outlives its name.
func Lasting(body io.Reader) io.ReaderAt {
	if s, ok := body.(*section); ok {
		if file, ok := s.src.(interface{ OutlivesName() bool }); ok && file.OutlivesName() {
			return s
		}
	}
	return nil
}

// Early returns the error to report when a source ended with err before it should have.
func Early(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// Exactly returns the next n bytes of src as a body that closes closer. A source
// that ends early is an error.
func Exactly(src io.Reader, closer io.Closer, n int64) io.ReadCloser {
	return &exact{src, closer, n}
}

type exact struct {
	src io.Reader
	io.Closer
	left int64
}

func (e *exact) Read(p []byte) (int, error) {
	if e.left == 0 {
		return 0, io.EOF
	}
	n, err := e.src.Read(p[:min(int64(len(p)), e.left)])
	e.left -= int64(n)
	switch {
	case err == nil, e.left == 0 && errors.Is(err, io.EOF):
		return n, nil
	case e.left == 0:
		// io.ReadFull drops an error that comes with the last bytes, such as a bad checksum.
		e.left = int64(n)
		return 0, err
	}
	return n, Early(err)
}

// Content returns a reader of all of value, for which a short value is an error.
func Content(value store.Value) io.Reader { return &section{src: value, length: value.Size()} }
