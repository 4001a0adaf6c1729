// Package deflate reads and writes gzip and zlib streams in memory, for their
// codecs and for blosc. It reuses the coders, whose tables outweigh a small chunk.
package deflate

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"

	"github.com/zarr/zarr/internal/codecs/bounds"
)

// A Format is a wrapping of DEFLATE data.
type Format int

// The formats of RFC 1952 and RFC 1950.
const (
	Gzip Format = iota
	Zlib
)

// The range of levels. The lowest stands for the library's default.
const (
	MinLevel = gzip.DefaultCompression
	MaxLevel = gzip.BestCompression
)

var (
	writers [Zlib + 1][MaxLevel - MinLevel + 1]sync.Pool
	readers = sync.Pool{New: func() any { return new(reader) }}
)

type writer struct {
	out   bytes.Buffer
	coder interface {
		io.WriteCloser
		Reset(io.Writer)
	}
}

// Encode appends the compression of src to dst. A gzip header holds no time or name.
func (f Format) Encode(dst, src []byte, level int) (_ []byte, err error) {
	pool := &writers[f][level-MinLevel]
	w, ok := pool.Get().(*writer)
	if !ok {
		w = new(writer)
		if f == Gzip {
			w.coder, err = gzip.NewWriterLevel(nil, level)
		} else {
			w.coder, err = zlib.NewWriterLevel(nil, level)
		}
		if err != nil {
			return nil, err
		}
	}
	w.out = *bytes.NewBuffer(dst)
	w.coder.Reset(&w.out)
	if _, err = w.coder.Write(src); err == nil {
		err = w.coder.Close()
	}
	dst = w.out.Bytes()
	w.out = bytes.Buffer{} // lets go of dst
	pool.Put(w)
	return dst, err
}

type reader struct {
	in   bytes.Reader
	gzip gzip.Reader
	zlib io.Reader
}

func (r *reader) open(f Format) (_ io.Reader, err error) {
	if f == Gzip {
		err = r.gzip.Reset(&r.in)
		r.gzip.Multistream(false) // it would take the zeros after a member for a header
		return &r.gzip, err
	}
	if z, ok := r.zlib.(zlib.Resetter); ok {
		return r.zlib, z.Reset(&r.in, nil)
	}
	r.zlib, err = zlib.NewReader(&r.in)
	return r.zlib, err
}

// member appends the content of the stream at which r stands in src, and skips the zeros after it.
func (r *reader) member(f Format, dst, src []byte, size bounds.Size) ([]byte, error) {
	stream, err := r.open(f)
	if err != nil {
		return nil, err
	}
	dst, err = size.Read(dst, stream)
	r.in.Reset(bytes.TrimLeft(src[len(src)-r.in.Len():], "\x00"))
	return dst, err
}

const gzipMagic = "\x1f\x8b"

// startsAsZlib reports whether src starts with the method and the check bits of RFC 1950.
func startsAsZlib(src []byte) bool {
	return len(src) >= 2 && src[0]&0x8f == 8 && binary.BigEndian.Uint16(src)%31 == 0
}

// Decode appends the content of src to dst, which is empty. A gzip stream may have
// several members. Zeros after a stream or a member, which some writers leave, are ignored.
func (f Format) Decode(dst, src []byte, size bounds.Size) ([]byte, error) {
	r := readers.Get().(*reader)
	defer readers.Put(r)
	defer r.in.Reset(nil)
	r.in.Reset(src)

	dst, err := r.member(f, dst, src, size)
	for f == Gzip && err == nil && r.in.Len() > 0 {
		dst, err = r.member(f, dst, src, size)
	}
	switch {
	case err != nil && f == Gzip && startsAsZlib(src):
		return nil, errors.New("the data is zlib, but the metadata says gzip")
	case err != nil && f == Zlib && bytes.HasPrefix(src, []byte(gzipMagic)):
		return nil, errors.New("the data is gzip, but the metadata says zlib")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("the compressed stream is cut short at %d bytes", len(src))
	case err != nil:
		return nil, err
	case r.in.Len() > 0:
		return nil, fmt.Errorf("the compressed stream ends after %d of %d bytes", len(src)-r.in.Len(), len(src))
	}
	return dst, size.Check(uint64(len(dst)))
}
