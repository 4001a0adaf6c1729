package tiff

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/zarr/zarr/internal/base/fault"
)

// The tags that are read.
const (
	newSubfileType, subfileType                     = 254, 255
	imageWidth, imageLength, bitsPerSample          = 256, 257, 258
	compression, photometric, fillOrder             = 259, 262, 266
	imageDescription, orientation, samplesPerPixel  = 270, 274, 277
	stripOffsets, rowsPerStrip, stripByteCounts     = 273, 278, 279
	xResolution, yResolution, resolutionUnit        = 282, 283, 296
	planarConfiguration, predictor                  = 284, 317
	tileWidth, tileLength                           = 322, 323
	tileOffsets, tileByteCounts                     = 324, 325
	subIFDs, extraSamples, sampleFormat, jpegTables = 330, 338, 339, 347
	colorMap, yCbCrSubSampling, imageDepth          = 320, 530, 32997
	geoKeyDirectory, gdalNoData                     = 34735, 42113
	metaMorphPlanes                                 = 33629
	imageJCounts, imageJMetadata                    = 50838, 50839
)

// The types of a field's values.
const (
	byteType, asciiType, shortType, longType, rationalType          = 1, 2, 3, 4, 5
	sbyteType, undefinedType, sshortType, slongType, srationalType  = 6, 7, 8, 9, 10
	floatType, doubleType, ifdType, long8Type, slong8Type, ifd8Type = 11, 12, 13, 16, 17, 18
)

var typeSizes = [...]int64{
	byteType: 1, asciiType: 1, sbyteType: 1, undefinedType: 1, shortType: 2, sshortType: 2,
	longType: 4, slongType: 4, floatType: 4, ifdType: 4,
	rationalType: 8, srationalType: 8, doubleType: 8, long8Type: 8, slong8Type: 8, ifd8Type: 8,
}

const maxFields = 4096

// A directory is the fields of a page. Their values stay in the file until they are asked for.
type directory struct {
	file         *file
	offset, span int64
	fields       []field
	next         int64 // the offset of the directory that follows, or 0
}

// A field is count values from the offset at on. The zero value is one that is absent.
type field struct {
	tag, kind uint16
	count, at int64
}

func (e field) size() int64 { return typeSizes[e.kind] }

func (f *file) directoryAt(ctx context.Context, offset int64) (directory, error) {
	f.wake()
	countSize, fieldSize := int64(2), 4+2*f.word
	if f.word == 8 {
		countSize = 8
	}
	b, err := f.structure.Read(ctx, offset, countSize)
	if err != nil {
		return directory{}, err
	}
	count, start := f.unsigned(b), offset+countSize
	if count < 1 || count > maxFields {
		return directory{}, damaged(f.File, "the directory at byte %d has %d fields", offset, uint64(count))
	}
	if b, err = f.structure.Read(ctx, start, count*fieldSize+f.word); err != nil {
		return directory{}, err
	}
	d := directory{f, offset, countSize + int64(len(b)), make([]field, 0, count), f.unsigned(b[count*fieldSize:])}
	for i := range count {
		raw := b[i*fieldSize:][:fieldSize]
		e := field{f.order.Uint16(raw), f.order.Uint16(raw[2:]), f.unsigned(raw[4:][:f.word]), start + (i+1)*fieldSize - f.word}
		if int(e.kind) >= len(typeSizes) || e.size() == 0 || e.count == 0 {
			continue // readers are to skip types that they do not know
		}
		e.count = int64(min(uint64(e.count), 1<<56)) // still more than a file holds, but safe to multiply
		if e.count*e.size() > f.word {
			e.at = f.unsigned(raw[4+f.word:])
		}
		d.fields = append(d.fields, e)
	}
	return d, nil
}

// field returns the first with a tag.
func (d *directory) field(tag uint16) field {
	for _, e := range d.fields {
		if e.tag == tag {
			return e
		}
	}
	return field{}
}

func (d *directory) pieceOffsets() field { return cmp.Or(d.field(tileOffsets), d.field(stripOffsets)) }

func (d *directory) has(tag uint16) bool { return d.field(tag).count > 0 }

// bytes returns the values of a field as they are stored, which the caller must not change.
func (d *directory) bytes(ctx context.Context, tag uint16, limit int64) ([]byte, error) {
	e := d.field(tag)
	if err := d.file.structure.Check(e.at, e.count*e.size()); err != nil {
		return nil, err
	} else if e.count*e.size() > limit {
		return nil, fault.FixedLimit(fmt.Sprintf("the size of tag %d", tag), limit)
	}
	return d.file.structure.Read(ctx, e.at, e.count*e.size())
}

// text returns "" for a field that is absent.
func (d *directory) text(ctx context.Context, tag uint16, limit int64) (string, error) {
	b, err := d.bytes(ctx, tag, limit)
	return decodeText(b), err
}

// decodeText takes what is not UTF-8 for Latin-1, in which older programs write the sign for micro.
func decodeText(b []byte) string {
	if !utf8.Valid(b) {
		b, _ = charmap.ISO8859_1.NewDecoder().Bytes(b) // every byte has a meaning
	}
	return strings.TrimRight(string(b), "\x00")
}

// integers returns n values of a field, which has to have them, from the given one on.
func (d *directory) integers(ctx context.Context, e field, first, n int64) ([]int64, error) {
	switch e.kind {
	case asciiType, rationalType, srationalType, floatType, doubleType:
		return nil, damaged(d.file.File, "tag %d of the directory at byte %d holds no integers", e.tag, d.offset)
	}
	if err := d.file.structure.Check(e.at, (first+n)*e.size()); err != nil {
		return nil, err
	}
	b, err := d.file.structure.Read(ctx, e.at+first*e.size(), n*e.size())
	if err != nil {
		return nil, err
	}
	values := make([]int64, n)
	for i := range values {
		values[i] = d.file.unsigned(b[int64(i)*e.size():][:e.size()])
	}
	return values, nil
}

// floats returns the values of a field of any numbers.
func (d *directory) floats(ctx context.Context, tag uint16, limit int64) ([]float64, error) {
	b, err := d.bytes(ctx, tag, limit)
	if err != nil {
		return nil, err
	}
	e, order := d.field(tag), d.file.order
	values := make([]float64, e.count)
	for i := range values {
		switch one := b[int64(i)*e.size():][:e.size()]; e.kind {
		case rationalType:
			values[i] = float64(order.Uint32(one)) / float64(order.Uint32(one[4:]))
		case srationalType:
			values[i] = float64(int32(order.Uint32(one))) / float64(int32(order.Uint32(one[4:])))
		case floatType:
			values[i] = float64(math.Float32frombits(order.Uint32(one)))
		case doubleType:
			values[i] = math.Float64frombits(order.Uint64(one))
		case sbyteType, sshortType, slongType:
			unused := 64 - 8*e.size()
			values[i] = float64(d.file.unsigned(one) << unused >> unused)
		default:
			values[i] = float64(d.file.unsigned(one))
		}
	}
	return values, nil
}
