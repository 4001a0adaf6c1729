package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/codecs/algorithm/deflate"
	"github.com/zarr/zarr/internal/codecs/algorithm/lz4block"
	"github.com/zarr/zarr/internal/codecs/algorithm/zstdframe"
	"github.com/zarr/zarr/internal/codecs/bounds"
)

// The kinds of page.
const (
	dataPage       = 0
	dictionaryPage = 2
	dataPageV2     = 3
)

// The compression codecs.
const (
	codecNone = iota
	codecSnappy
	codecGzip
	codecLZO
	codecBrotli
	codecLZ4 // a bare block from fastparquet, but in Hadoop's frames from others
	codecZstd
	codecLZ4Raw
)

var errShortPage = errors.New("a page ends before its values do")

// A page is a header, and the bytes that follow it.
type page struct {
	kind, codec   int64
	count         int64 // of values, with the nulls
	encoding      int64
	levelEncoding int64
	levelBytes    int64 // in version 2, where the levels come first and are not compressed
	size          int64 // decompressed
	stored        []byte
}

// readPage returns the page at the start of data, and what follows it.
func (f *File) readPage(data []byte, codec int64) (p page, rest []byte, err error) {
	p = page{codec: codec, levelEncoding: encodingRuns}
	var length int64
	var sum uint32
	var hasSum bool
	t := newThrift(data)
	for id := range t.fields() {
		switch id {
		case 1:
			p.kind = t.int()
		case 2:
			p.size = t.int()
		case 3:
			length = t.int()
		case 4:
			sum, hasSum = uint32(t.int()), true
		case 5, 7:
			p.readHeader(t)
		case 8:
			p.readHeaderV2(t)
		}
	}
	if t.err != nil {
		return p, nil, t.err
	}
	if min(length, p.size, p.count, p.levelBytes) < 0 || length > int64(len(t.rest)) ||
		p.size > math.MaxInt32-zstdframe.Slack || p.levelBytes > min(length, p.size) {
		return p, nil, errors.New("a page has impossible sizes")
	}
	p.stored, rest = t.rest[:length], t.rest[length:]
	// The stored bytes count too, since any number of row groups may name the same ones.
	if err := f.spend(max(p.size, int64(len(data)-len(rest))), 1); err != nil {
		return p, nil, err
	}
	if hasSum && sum != crc32.ChecksumIEEE(p.stored) {
		return p, nil, errors.New("a page does not match its checksum")
	}
	return p, rest, nil
}

// readHeader reads the header of a dictionary, or of data in version 1.
func (p *page) readHeader(t *thrift) {
	for id := range t.fields() {
		switch {
		case id == 1:
			p.count = t.int()
		case id == 2:
			p.encoding = t.int()
		case id == 3 && p.kind == dataPage:
			p.levelEncoding = t.int()
		}
	}
}

func (p *page) readHeaderV2(t *thrift) {
	for id := range t.fields() {
		switch id {
		case 1:
			p.count = t.int()
		case 4:
			p.encoding = t.int()
		case 5:
			p.levelBytes = t.int()
		case 6:
			if t.int() != 0 {
				t.fail(errors.New("a page of a flat column has repetition levels"))
			}
		case 7:
			if !t.bool() {
				p.codec = codecNone
			}
		}
	}
}

// content returns a page's definition levels, which say what is null, and its values.
func (p page) content(hasLevels bool) (levels, values []byte, err error) {
	values, err = decompress(p.codec, p.stored[p.levelBytes:], int(p.size-p.levelBytes))
	if err != nil || p.kind != dataPage || !hasLevels {
		return p.stored[:p.levelBytes], values, err
	}
	if p.levelEncoding != encodingRuns {
		return nil, nil, unsupportedEncoding(p.levelEncoding)
	}
	return cutCounted(values)
}

// cutCounted returns the bytes that follow their own length at the start of data, and the rest.
func cutCounted(data []byte) (counted, rest []byte, err error) {
	if len(data) < 4 {
		return nil, nil, errShortPage
	}
	length, data := binary.LittleEndian.Uint32(data), data[4:]
	if int64(length) > int64(len(data)) {
		return nil, nil, errShortPage
	}
	return data[:length], data[length:], nil
}

func decompress(codec int64, src []byte, size int) (dst []byte, err error) {
	if size == 0 {
		return nil, nil // writers differ in whether they compress nothing
	}
	switch codec {
	case codecNone:
		dst = src
	case codecZstd:
		dst, err = zstdframe.Decode(nil, src, bounds.Exactly(size))
	case codecGzip:
		dst, err = deflate.Gzip.Decode(nil, src, bounds.Exactly(size))
	case codecSnappy:
		if n, _ := s2.DecodedLen(src); n == size {
			dst, err = s2.Decode(nil, src)
		}
	case codecLZ4, codecLZ4Raw:
		dst = make([]byte, size)
		err = lz4block.Decode(dst, src, size)
	case codecLZO:
		return nil, fault.Refusal("Parquet that is compressed with LZO is not read")
	case codecBrotli:
		return nil, fault.Refusal("Parquet that is compressed with Brotli is not read")
	default:
		return nil, fault.Refusal(fmt.Sprintf("Parquet with the compression number %d is not read", codec))
	}
	if err != nil {
		return nil, fmt.Errorf("a page cannot be decompressed: %w", err)
	}
	if len(dst) != size {
		return nil, errors.New("a page does not have the size that its header gives")
	}
	return slices.Clip(dst), nil
}
