package tiff

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/nd"
)

// Photometric interpretations.
const whiteIsZero, blackIsZero, rgb, palette, separated, yCbCr = 0, 1, 2, 3, 5, 6

// Sample formats.
const unsignedFormat, signedFormat, floatFormat, undefinedFormat, complexFormat = 1, 2, 3, 4, 6

// Predictors.
const noPredictor, horizontalPredictor, floatPredictor = 1, 2, 3

const (
	maxSide    = 1<<32 - 1
	maxSamples = 1<<16 - 1
	// maxPlane keeps sums of sizes and offsets from overflowing.
	maxPlane = 1 << 50
	// maxRow bounds a row of a piece, which is the least that is decoded.
	maxRow = 32 << 20
)

// A sample is the type of the numbers in a page.
type sample struct{ bits, format int64 }

// A form is what the planes of one array have in common.
type form struct {
	width, height int64
	sample
	samples     int64 // in a pixel
	interleaved bool  // there are several, and they lie together
}

// A page is one plane, of one or more samples.
type page struct {
	directory
	form
	photometric, compression, predictor int64
	reduced, mask                       bool // it stands for a larger page; it says which pixels of another are valid
	reversedBits                        bool
	refused                             string // names what keeps its values from being read

	tiled                   bool
	pieceWidth, pieceHeight int64
	offsets, counts         field
	shift                   int64 // is added to the offsets, for a plane that has no directory of its own
}

// pageAt returns the page of the directory at an offset.
func (f *file) pageAt(ctx context.Context, offset int64) (*page, error) {
	if p := f.last.Load(); p != nil && p.offset == offset {
		return p, nil
	}
	d, err := f.directoryAt(ctx, offset)
	if err != nil {
		return nil, err
	}
	p := &page{directory: d}
	if err := p.parse(ctx); err != nil {
		return nil, err
	}
	f.last.Store(p)
	return p, nil
}

func (p *page) damaged(format string, args ...any) error {
	return damaged(p.file.File, "the page at byte %d %w", p.offset, fmt.Errorf(format, args...))
}

func (p *page) parse(ctx context.Context) (err error) {
	// numbers returns up to n values of a field, and leaves the first failure in err.
	numbers := func(tag uint16, n, otherwise int64) (values []int64) {
		if e := p.field(tag); e.count > 0 && err == nil {
			if values, err = p.integers(ctx, e, 0, min(e.count, n)); err == nil {
				return values
			}
		}
		return []int64{otherwise}
	}
	number := func(tag uint16, otherwise int64) int64 { return numbers(tag, 1, otherwise)[0] }
	within := func(tag uint16, name string, otherwise, most int64) int64 {
		n := number(tag, otherwise)
		if (n < 1 || n > most) && err == nil {
			err = p.damaged("has %s of %d", name, uint64(n))
		}
		return min(max(n, 1), most)
	}
	p.width, p.height = within(imageWidth, "a width", 0, maxSide), within(imageLength, "a height", 0, maxSide)
	p.samples = within(samplesPerPixel, "a number of samples", 1, maxSamples)
	p.interleaved = p.samples > 1 && number(planarConfiguration, 1) != 2
	bits, formats := numbers(bitsPerSample, min(p.samples, 64), 1), numbers(sampleFormat, min(p.samples, 64), unsignedFormat)
	if p.sample = (sample{within(bitsPerSample, "a sample size", 1, 128), formats[0]}); p.format == undefinedFormat {
		p.format = unsignedFormat
	}
	p.photometric, p.compression = number(photometric, blackIsZero), number(compression, uncompressed)
	if p.predictor = cmp.Or(number(predictor, 0), noPredictor); p.compression == jpegCompression {
		p.predictor = noPredictor
	}
	p.reversedBits = number(fillOrder, 1) == 2 && p.compression != jpegCompression
	kind := number(newSubfileType, 0)
	p.reduced, p.mask = kind&1 != 0 || number(subfileType, 1) == 2, kind&4 != 0

	if p.tiled = p.has(tileWidth); p.tiled {
		p.pieceWidth, p.pieceHeight = within(tileWidth, "a tile width", 0, maxSide), within(tileLength, "a tile height", 0, maxSide)
	} else {
		p.pieceWidth, p.pieceHeight = p.width, int64(min(uint64(cmp.Or(number(rowsPerStrip, 0), p.height)), uint64(p.height)))
	}
	p.offsets, p.counts = p.pieceOffsets(), cmp.Or(p.field(tileByteCounts), p.field(stripByteCounts))

	switch {
	case slices.Min(bits) != slices.Max(bits) || slices.Min(formats) != slices.Max(formats):
		p.refused = "TIFF samples of several types in a pixel"
	case number(imageDepth, 1) > 1:
		p.refused = "TIFF pages with a depth"
	case p.photometric == yCbCr && !p.isJPEGColor() && slices.Max(numbers(yCbCrSubSampling, 2, 2)) > 1 && p.samples > 1:
		p.refused = "TIFF's subsampled YCbCr"
	default:
		p.refused = p.refusedCoding()
	}
	if err != nil {
		return err
	} else if !nd.Fits([]int64{p.width + p.pieceWidth, p.height + p.pieceHeight, p.samples, p.size()}, maxPlane) {
		return p.damaged("has more values than a file can hold")
	} else if p.pieceWidth*p.pixelBytes() > maxRow {
		return fault.FixedLimit("the size of a row", maxRow)
	}
	return nil
}

// isJPEGColor reports whether all colours of a pixel are in one JPEG stream, which then sees to their subsampling.
func (p *page) isJPEGColor() bool { return p.compression == jpegCompression && p.interleaved }

// refusedCoding names a compression or a predictor that is not read.
func (p *page) refusedCoding() string {
	switch {
	case p.compression != uncompressed && decoders[p.method()] == nil:
		return compressionName(p.compression)
	case p.compression == jpegCompression && (p.bits != 8 || !slices.Contains([]int64{1, 3, 4}, p.together())):
		return fmt.Sprintf("JPEG with %d samples of %d bits", p.together(), p.bits)
	case p.predictor == noPredictor:
	case p.compression == uncompressed: // some readers undo it, and others do not
		return "a TIFF predictor without compression"
	case p.predictor > floatPredictor || p.predictor < 0 || p.isPacked() || p.format == complexFormat:
		return fmt.Sprintf("TIFF predictor %d with %s", p.predictor, p.sample)
	}
	return ""
}

func (s sample) String() string {
	kinds := map[int64]string{unsignedFormat: "unsigned integers", signedFormat: "signed integers", floatFormat: "floats", 5: "complex integers", complexFormat: "complex floats"}
	return fmt.Sprintf("%d-bit %s", s.bits, cmp.Or(kinds[s.format], fmt.Sprint("samples of format ", s.format)))
}

// dataType reports false for samples that are not read.
func (s sample) dataType() (dtype.Type, bool) {
	switch {
	case s == sample{1, unsignedFormat}:
		return dtype.Bool, true
	case s.format == unsignedFormat && s.bits < 16:
		s.bits = 8 * s.size()
	case s.bits < 8 || s.bits > 64 && s.format != complexFormat:
		return dtype.Type{}, false
	}
	names := map[int64]string{unsignedFormat: "uint", signedFormat: "int", floatFormat: "float", complexFormat: "complex"}
	t, err := dtype.Parse(fmt.Sprint(names[s.format], s.bits))
	return t, err == nil
}

// size returns the bytes of a sample once it is unpacked.
func (s sample) size() int64 { return nd.CeilDiv(s.bits, 8) }

func (s sample) isPacked() bool { return s.bits%8 != 0 }

func (f form) String() string {
	text := fmt.Sprintf("%d by %d pixels of %s", f.width, f.height, f.sample)
	if f.interleaved {
		return fmt.Sprintf("%s, in %d interleaved samples", text, f.samples)
	} else if f.samples > 1 {
		return fmt.Sprintf("%s, in %d separate samples", text, f.samples)
	}
	return text
}

// together returns how many samples of a pixel lie in one piece.
func (f form) together() int64 {
	if f.interleaved {
		return f.samples
	}
	return 1
}

// layers returns how many sets of pieces there are: one for each sample, unless those are interleaved.
func (f form) layers() int64 { return f.samples / f.together() }

func (f form) pixelBytes() int64 { return f.together() * f.size() }

// isPlain reports whether a piece holds the values as they are, once it is decompressed.
func (p *page) isPlain() bool { return p.predictor == noPredictor && !p.isPacked() && !p.reversedBits }
