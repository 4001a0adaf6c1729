package tiff

import (
	"context"

	"github.com/zarr/zarr/internal/nd"
)

// A piece is a strip or a tile.
type piece struct {
	offset, length int64 // both are 0 for one that is left out
	rows           int64 // that lie within the page
}

func (s piece) isSparse() bool { return s.length == 0 }

// rowBytes returns the size of a row of a piece, as it is when decompressed.
func (p *page) rowBytes() int64 { return nd.CeilDiv(p.pieceWidth*p.together()*p.bits, 8) }

func (p *page) pieceBytes() int64 { return p.pieceHeight * p.rowBytes() }

func (p *page) across() int64 { return nd.CeilDiv(p.width, p.pieceWidth) }

func (p *page) down() int64 { return nd.CeilDiv(p.height, p.pieceHeight) }

// pieces returns n pieces of a layer that follow each other, from a place in its grid on.
func (p *page) pieces(ctx context.Context, layer, row, column, n int64) ([]piece, error) {
	across, first := p.across(), row*p.across()+column
	inLayer := p.down() * across
	// Some programs give no lengths where they follow from the shape.
	implied := p.compression == uncompressed && p.counts.count == 0
	if all := inLayer * p.layers(); p.offsets.count < all || p.counts.count < all && !implied {
		return nil, p.damaged("needs %d strips or tiles, but has %d offsets and %d lengths", all, p.offsets.count, p.counts.count)
	}
	offsets, err := p.integers(ctx, p.offsets, layer*inLayer+first, n)
	if err != nil {
		return nil, err
	}
	lengths := make([]int64, n)
	if !implied {
		if lengths, err = p.integers(ctx, p.counts, layer*inLayer+first, n); err != nil {
			return nil, err
		}
	}
	pieces := make([]piece, n)
	for i := range pieces {
		pieces[i] = piece{offsets[i], lengths[i], min(p.pieceHeight, p.height-(first+int64(i))/across*p.pieceHeight)}
		if err := p.settle(&pieces[i], implied); err != nil {
			return nil, err
		}
	}
	return pieces, nil
}

// settle checks a piece as the directory states it, and cuts an uncompressed one down to what is of use.
func (p *page) settle(s *piece, implied bool) error {
	needed := s.rows * p.rowBytes()
	switch {
	case s.length == 0 && (s.offset == 0 || p.tiled && !implied):
		s.offset = 0
		return nil
	case s.offset == 0:
		return p.damaged("has a strip or tile of %d bytes without an offset", s.length)
	case p.compression != uncompressed && s.length == 0:
		return p.damaged("has a strip without a length at byte %d", s.offset)
	case p.compression != uncompressed:
	case s.length == 0:
		s.length = needed
	case s.length < needed:
		return p.damaged("has a strip or tile of %d bytes, where %d are needed", s.length, needed)
	case p.tiled && s.length >= p.pieceBytes():
		s.length = p.pieceBytes()
	default:
		s.length = needed
	}
	s.offset += p.shift
	return p.file.structure.Check(s.offset, s.length)
}

// adjoin reports whether the pieces are one range of the file.
func adjoin(pieces []piece) bool {
	for i, s := range pieces {
		if s.isSparse() || i > 0 && s.offset != pieces[i-1].offset+pieces[i-1].length {
			return false
		}
	}
	return true
}

// contiguous returns where the page starts and how long it is, if it is uncompressed and all of its strips adjoin.
func (p *page) contiguous(ctx context.Context) (offset, length int64, _ error) {
	if p.compression != uncompressed || p.tiled || p.down()*p.layers() > maxPages {
		return 0, 0, nil
	}
	for layer := range p.layers() {
		strips, err := p.pieces(ctx, layer, 0, 0, p.down())
		if err != nil || !adjoin(strips) || layer > 0 && strips[0].offset != offset+length {
			return 0, 0, err
		}
		if length += p.height * p.rowBytes(); layer == 0 {
			offset = strips[0].offset
		}
	}
	return offset, length, nil
}
