// Package deflate reads and writes gzip and zlib streams in memory, for their
// codecs and for blosc. It reuses the coders, whose tables outweigh a small chunk.
package deflate

import (
	"bytes"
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
	dst, w.out = w.out.Bytes(), bytes.Buffer{}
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
		return &r.gzip, r.gzip.Reset(&r.in)
	}
	if z, ok := r.zlib.(zlib.Resetter); ok {
		return r.zlib, z.Reset(&r.in, nil)
	}
	r.zlib, err = zlib.NewReader(&r.in)
	return r.zlib, err
}

// Decode appends the content of src to dst, which is empty. A gzip stream may have
// several members.
func (f Format) Decode(dst, src []byte, size bounds.Size) ([]byte, error) {
	r := readers.Get().(*reader)
	defer readers.Put(r)
	defer r.in.Reset(nil)
	r.in.Reset(src)

	stream, err := r.open(f)
	if err == nil {
		dst, err = size.Read(dst, stream)
	}
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("the compressed stream is cut short at %d bytes", len(src))
	case err != nil:
		return nil, err
	case r.in.Len() > 0:
		return nil, fmt.Errorf("the compressed stream ends after %d of %d bytes", len(src)-r.in.Len(), len(src))
	}
	return dst, size.Check(uint64(len(dst)))
}
