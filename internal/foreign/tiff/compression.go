package tiff

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/codecs/algorithm/deflate"
	"github.com/zarr/zarr/internal/codecs/algorithm/zstdframe"
	"github.com/zarr/zarr/internal/codecs/bounds"
)

// The compressions that are read.
const (
	uncompressed, lzwCompression, jpegCompression, packBitsCompression = 1, 5, 7, 32773
	deflateCompression, oldDeflateCompression                          = 8, 32946
	zstdCompression, oldZstdCompression                                = 50000, 34926
)

var otherCompressions = map[int64]string{
	2: "CCITT RLE", 3: "CCITT Group 3", 4: "CCITT Group 4", 6: "old-style JPEG", 9: "JBIG", 10: "JBIG", 34661: "JBIG",
	22610: "JPEG XR", 34934: "JPEG XR", 32766: "NeXT", 32809: "ThunderScan", 32909: "PixarLog", 34676: "SGI LogLuv", 34677: "SGI LogLuv",
	33003: "JPEG 2000", 33004: "JPEG 2000", 33005: "JPEG 2000", 34712: "JPEG 2000", 34887: "LERC", 34892: "DNG's lossy JPEG",
	34925: "LZMA", 34933: "PNG", 34927: "WebP", 50001: "WebP", 50002: "JPEG XL", 52546: "JPEG XL", 65000: "EER", 65001: "EER", 65002: "EER",
}

func compressionName(number int64) string {
	if name := otherCompressions[number]; name != "" {
		return fmt.Sprintf("TIFF compression %d (%s)", number, name)
	}
	return fmt.Sprint("TIFF compression ", number)
}

// method returns the page's compression, by its newer number where it has two.
func (p *page) method() int64 {
	switch p.compression {
	case oldDeflateCompression:
		return deflateCompression
	case oldZstdCompression:
		return zstdCompression
	}
	return p.compression
}

// zarrCodecs has the compressions that are codecs of Zarr's as well.
var zarrCodecs = map[int64]codec.Config{
	deflateCompression: {Name: "numcodecs.zlib", Configuration: map[string]any{"level": 6}},
	zstdCompression:    {Name: "zstd", Configuration: map[string]any{"level": 3, "checksum": false}},
}

// wrap gives values the form of one of zarrCodecs, with the least work.
func wrap(compression int64, values []byte) ([]byte, error) {
	if compression == zstdCompression {
		return zstdframe.Encode(nil, values, -10, false)
	}
	return deflate.Zlib.Encode(make([]byte, 0, len(values)+len(values)>>10+64), values, 0)
}

// A decoder undoes a compression. JPEG, which needs to know the page, has neither function.
type decoder struct {
	// whole appends to dst, which is empty, as much of what src holds as its capacity takes.
	whole func(dst, src []byte) ([]byte, error)
	// stream writes the first n bytes of what r holds.
	stream func(w io.Writer, r *bufio.Reader, n int64) error
}

var decoders = map[int64]*decoder{
	lzwCompression:      {decodeLZW, streamLZW},
	packBitsCompression: {decodePackBits, streamPackBits},
	jpegCompression:     {},
	deflateCompression: {
		func(dst, src []byte) ([]byte, error) { return deflate.Zlib.Decode(dst, src, bounds.AtMost(cap(dst))) },
		func(w io.Writer, r *bufio.Reader, n int64) error {
			z, err := zlib.NewReader(r)
			if err != nil {
				return err
			}
			return copyChecked(w, z, n)
		},
	},
	zstdCompression: {
		func(dst, src []byte) ([]byte, error) { return zstdframe.Decode(dst, src, bounds.AtMost(cap(dst))) },
		func(w io.Writer, r *bufio.Reader, n int64) error {
			z, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
			if err != nil {
				return err
			}
			defer z.Close()
			return copyChecked(w, z, n)
		},
	},
}

// copyChecked copies n bytes, and then looks for the end, where a stream has its checksum.
func copyChecked(w io.Writer, r io.Reader, n int64) error {
	if _, err := io.CopyN(w, r, n); err != nil {
		return err
	}
	if _, err := io.CopyN(io.Discard, r, 1); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// decompress sets at least those rows of dst, which has the size of a whole piece, that lie within the page.
func (p *page) decompress(ctx context.Context, dst, src []byte, s piece) error {
	if p.compression == jpegCompression {
		setRow, err := p.decodeJPEG(ctx, src, s)
		for y := int64(0); y < s.rows && err == nil; y++ {
			setRow(dst[y*p.rowBytes():][:p.rowBytes()], int(y))
		}
		return err
	}
	got, err := decoders[p.method()].whole(dst[:0:len(dst)], src)
	if needed := s.rows * p.rowBytes(); err == nil && int64(len(got)) < needed {
		err = fmt.Errorf("it decodes to %d bytes, but %d are expected", len(got), needed)
	}
	if err == nil && &got[0] != &dst[0] {
		copy(dst, got) // a decoder may ask for more room than it fills
	}
	return p.blame(s, err)
}

// blame names the piece that could not be decoded.
func (p *page) blame(s piece, err error) error {
	if err == nil {
		return nil
	}
	return damaged(p.file.File, "the strip or tile at byte %d: %w", s.offset, err)
}
