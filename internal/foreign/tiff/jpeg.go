package tiff

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	picture "image"
	"image/color"
	"image/jpeg"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/nd"
)

// JPEG as in TIFF Technical Note 2: each piece is a stream, which may leave its tables to a tag.

const (
	startOfImage, endOfImage, startOfScan = "\xff\xd8", "\xff\xd9", "\xff\xda"
	// untransformed is Adobe's marker for components that are as they are. Go reads four only with it.
	untransformed = "\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00\x00"
	// maxScans bounds the passes of a progressive stream, each of which takes a few bytes and visits every block.
	maxScans = 64
)

// A rowFunc sets dst to the start of a row, with its components interleaved.
type rowFunc func(dst []byte, y int)

// decodeJPEG returns the rows of a piece.
func (p *page) decodeJPEG(ctx context.Context, src []byte, s piece) (rowFunc, error) {
	tables, err := p.bytes(ctx, jpegTables, 1<<20)
	if err != nil {
		return nil, err
	}
	start := []byte(startOfImage)
	if p.together() == 4 {
		start = append(start, untransformed...)
	}
	tables = bytes.TrimSuffix(bytes.TrimPrefix(tables, []byte(startOfImage)), []byte(endOfImage))
	setRow, err := p.decodeStream(slices.Concat(start, tables, bytes.TrimPrefix(src, []byte(startOfImage))), s.rows)
	if feature := jpeg.UnsupportedError(""); errors.As(err, &feature) {
		return nil, fault.Refusal(fmt.Sprintf("%s has a kind of JPEG that is not read, such as lossless or arithmetic: %s", p.file.Key(), string(feature)))
	}
	return setRow, p.blame(s, err)
}

func (p *page) decodeStream(stream []byte, rows int64) (rowFunc, error) {
	const block = 32 // the most by which a writer may round a side up
	size, err := jpeg.DecodeConfig(bytes.NewReader(stream))
	if width, height := int64(size.Width), int64(size.Height); err != nil {
		return nil, err
	} else if width < p.pieceWidth || height < rows || width > p.pieceWidth+block || height > p.pieceHeight+block {
		return nil, fmt.Errorf("its JPEG has %d by %d pixels, but %d by %d are expected", width, height, p.pieceWidth, rows)
	} else if bytes.Count(stream, []byte(startOfScan)) > maxScans {
		return nil, fault.FixedLimit("the number of scans in a JPEG", maxScans)
	}
	decoded, err := jpeg.Decode(bytes.NewReader(stream))
	if err != nil {
		return nil, err
	}
	components, setRow := rowsOf(decoded, p.photometric == yCbCr || hasJFIF(stream))
	if components != p.together() {
		return nil, fmt.Errorf("its JPEG has %d components, but %d are expected", components, p.together())
	}
	return setRow, nil
}

// hasJFIF reports whether a stream says of itself that its colours are YCbCr.
func hasJFIF(stream []byte) bool {
	header, _, _ := bytes.Cut(stream, []byte(startOfScan))
	return bytes.Contains(header, []byte("\xff\xe0\x00\x10JFIF\x00"))
}

// rowsOf returns the number of components of a decoded stream, and its rows.
// Go calls any three components YCbCr unless the stream denies it, but in TIFF they may be RGB.
func rowsOf(decoded picture.Image, isYCbCr bool) (int64, rowFunc) {
	switch m := decoded.(type) {
	case *picture.Gray:
		return 1, func(dst []byte, y int) { copy(dst, m.Pix[y*m.Stride:]) }
	case *picture.RGBA:
		return 3, func(dst []byte, y int) {
			for x := range len(dst) / 3 {
				copy(dst[3*x:][:3], m.Pix[y*m.Stride+4*x:])
			}
		}
	case *picture.CMYK:
		return 4, func(dst []byte, y int) {
			for i := range dst {
				dst[i] = ^m.Pix[y*m.Stride+i] // Go has inverted them
			}
		}
	case *picture.YCbCr:
		cb, cr := make([]byte, m.Rect.Dx()), make([]byte, m.Rect.Dx())
		return 3, func(dst []byte, y int) {
			upsample(cb, m.Cb, m, y)
			upsample(cr, m.Cr, m, y)
			for x, luma := range m.Y[y*m.YStride:][:len(dst)/3] {
				if pixel := dst[3*x:][:3]; isYCbCr {
					pixel[0], pixel[1], pixel[2] = color.YCbCrToRGB(luma, cb[x], cr[x])
				} else {
					pixel[0], pixel[1], pixel[2] = luma, cb[x], cr[x]
				}
			}
		}
	}
	return 0, nil
}

// upsample sets dst to a row of chroma at full size. A sample that stands for two pixels lies between
// them, so each gets three quarters of its own and a quarter of the next nearest.
func upsample(dst, chroma []byte, m *picture.YCbCr, y int) {
	nearest := func(i, length int) int { return min(max(i/2+i%2*2-1, 0), int(nd.CeilDiv(int64(length), 2))-1) }
	own := chroma[m.COffset(0, y):]
	other := own
	if m.SubsampleRatio == picture.YCbCrSubsampleRatio420 || m.SubsampleRatio == picture.YCbCrSubsampleRatio440 {
		other = chroma[nearest(y, m.Rect.Dy())*m.CStride:]
	}
	column := func(i int) int { return 3*int(own[i]) + int(other[i]) }
	for x := range dst {
		switch m.SubsampleRatio {
		case picture.YCbCrSubsampleRatio420, picture.YCbCrSubsampleRatio422:
			dst[x] = byte((3*column(x/2) + column(nearest(x, len(dst))) + 8) / 16)
		case picture.YCbCrSubsampleRatio444, picture.YCbCrSubsampleRatio440:
			dst[x] = byte((column(x) + 2) / 4)
		default:
			dst[x] = own[x/4]
		}
	}
}
