package zipstore

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz/lzma"

	"github.com/zarr/zarr/internal/base/fault"
)

// The compression methods that Python's zipfile can write.
const (
	stored     = 0
	deflated   = 8
	bzip2Coded = 12
	lzmaCoded  = 14
	zstdCoded  = 93
)

// maxWindow bounds the memory that an entry can make a decoder ask for.
const maxWindow = 128 << 20

// decompress returns an entry's content, given its data, which it takes over.
func decompress(ctx context.Context, key string, e *entry, data io.ReadCloser) (io.ReadCloser, error) {
	d := &decompressor{ctx: ctx, key: key, left: e.size, source: source{data: data}}
	var err error
	switch e.method {
	case deflated:
		d.decoder = flate.NewReader(&d.source)
	case bzip2Coded:
		d.decoder = bzip2.NewReader(&d.source)
	case lzmaCoded:
		d.decoder, err = newLZMA(bufio.NewReader(&d.source), e.size)
	case zstdCoded:
		var z *zstd.Decoder
		if z, err = zstd.NewReader(&d.source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow)); err == nil {
			d.decoder = z.IOReadCloser()
		}
	default:
		data.Close()
		return nil, fmt.Errorf("%w: the zip entry has compression method %d; unpack the archive first", errors.ErrUnsupported, e.method)
	}
	if err != nil {
		data.Close()
		return nil, d.blame(err)
	}
	return d, nil
}

// newLZMA turns zip's form of the header into the usual one.
func newLZMA(src io.Reader, size int64) (io.Reader, error) {
	header := make(record, 9) // a version, a length, the properties and the dictionary's size
	if _, err := io.ReadFull(src, header); err != nil {
		return nil, err
	}
	window := max(min(header.u32(5), size), lzma.MinDictCap)
	if window > maxWindow {
		return nil, fault.FixedLimit("the size of the LZMA dictionary", maxWindow)
	}
	usual := binary.LittleEndian.AppendUint32([]byte{header[4]}, uint32(window))
	usual = binary.LittleEndian.AppendUint64(usual, uint64(size))
	return lzma.NewReader(io.MultiReader(bytes.NewReader(usual), src))
}

// A decompressor tells damaged data from a transfer that failed.
type decompressor struct {
	ctx     context.Context // a few bytes can expand for hours
	key     string
	left    int64 // of the size that the directory gives
	source  source
	decoder io.Reader
}

// A source keeps the failure of its data, which decoders may reword.
type source struct {
	data    io.ReadCloser
	failure error
}

func (s *source) Read(p []byte) (int, error) {
	n, err := s.data.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		s.failure = err
	}
	return n, err
}

func (d *decompressor) Read(p []byte) (int, error) {
	if err := d.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := d.decoder.Read(p)
	d.left -= int64(n)
	if errors.Is(err, io.EOF) && d.left > 0 {
		err = io.ErrUnexpectedEOF
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = d.blame(err)
	}
	return n, err
}

func (d *decompressor) blame(err error) error {
	if d.source.failure != nil {
		return d.source.failure
	}
	return damage(d.key, "it does not decompress: %w", err)
}

func (d *decompressor) Close() error {
	if c, ok := d.decoder.(io.Closer); ok {
		c.Close() // it only repeats the error of the last read
	}
	return d.source.data.Close()
}
