// Package deflate reads and writes gzip and zlib streams in memory, for their
// codecs and for blosc. It has its own decoder, since one that streams spends much of
// its time on its window and its reader. It reuses the coders, whose tables outweigh a small chunk.
package deflate

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"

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
	MinLevel = flate.DefaultCompression
	MaxLevel = flate.BestCompression
)

func (f Format) appendHeader(dst []byte, level int) []byte {
	if f == Gzip {
		return appendGzipHeader(dst, level)
	}
	return appendZlibHeader(dst, level)
}

func (f Format) skipHeader(src []byte) ([]byte, error) {
	if f == Gzip {
		return skipGzipHeader(src)
	}
	return skipZlibHeader(src)
}

func (f Format) appendTrailer(dst, content []byte) []byte {
	if f == Gzip {
		return appendGzipTrailer(dst, content)
	}
	return appendZlibTrailer(dst, content)
}

var writers [MaxLevel - MinLevel + 1]sync.Pool

type writer struct {
	out   bytes.Buffer
	coder *flate.Writer
}

// Encode appends the compression of src to dst. A gzip header holds no time or name.
func (f Format) Encode(dst, src []byte, level int) (_ []byte, err error) {
	pool := &writers[level-MinLevel]
	w, ok := pool.Get().(*writer)
	if !ok {
		w = new(writer)
		if w.coder, err = flate.NewWriter(nil, level); err != nil {
			return nil, err
		}
	}
	w.out = *bytes.NewBuffer(f.appendHeader(dst, level))
	w.coder.Reset(&w.out)
	if _, err = w.coder.Write(src); err == nil {
		err = w.coder.Close()
	}
	dst = w.out.Bytes()
	w.out = bytes.Buffer{} // lets go of dst
	pool.Put(w)
	return f.appendTrailer(dst, src), err
}

// member appends the content of the stream at the start of src, and returns what follows it and any zeros.
func (f Format) member(dst, src []byte, size bounds.Size) (out, rest []byte, err error) {
	if rest, err = f.skipHeader(src); err != nil {
		return nil, nil, err
	}
	if out, rest, err = inflate(dst, rest, size); err != nil {
		return nil, nil, err
	}
	var space [8]byte
	trailer := f.appendTrailer(space[:0], out[len(dst):])
	switch {
	case len(rest) < len(trailer):
		return nil, nil, io.ErrUnexpectedEOF
	case !bytes.HasPrefix(rest, trailer):
		return nil, nil, errChecksum
	}
	return out, bytes.TrimLeft(rest[len(trailer):], "\x00"), nil
}

// Decode appends the content of src to dst, which is empty. A gzip stream may have
// several members. Zeros after a stream or a member, which some writers leave, are ignored.
func (f Format) Decode(dst, src []byte, size bounds.Size) ([]byte, error) {
	dst, rest, err := f.member(dst, src, size)
	for f == Gzip && err == nil && len(rest) > 0 {
		dst, rest, err = f.member(dst, rest, size)
	}
	switch {
	case err != nil && f == Gzip && startsAsZlib(src):
		return nil, errors.New("the data is zlib, but the metadata says gzip")
	case err != nil && f == Zlib && bytes.HasPrefix(src, []byte(gzipMagic)):
		return nil, errors.New("the data is gzip, but the metadata says zlib")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("the compressed stream is cut short at %d bytes", len(src))
	case err != nil:
		return nil, err
	case len(rest) > 0:
		return nil, fmt.Errorf("the compressed stream ends after %d of %d bytes", len(src)-len(rest), len(src))
	}
	return dst, size.Check(uint64(len(dst)))
}
