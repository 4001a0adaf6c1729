package tiff

import (
	"context"
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/nd"
)

const (
	maxParts     = 1 << 22 // the pieces of one chunk
	maxConverted = 64 << 20
)

// making bounds the scratch space of the chunks that are being made, in all files, since no budget of a reader's covers it.
var making = budget.NewLimit(32 << 20)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// parts is the pixels of a page that a chunk has, and the pieces that hold them, in C order.
type parts struct {
	*page
	top, left, bottom, right int64
	pieces                   []piece
}

func (a *array) partsOf(ctx context.Context, p *page, at cell) (parts, error) {
	r := parts{page: p, top: at.row * a.rows, left: at.column * a.columns}
	r.bottom, r.right = min(r.top+a.rows, a.height), min(r.left+a.columns, a.width)
	row, column := r.top/p.pieceHeight, r.left/p.pieceWidth
	down, across := nd.CeilDiv(r.bottom, p.pieceHeight)-row, r.piecesAcross()
	if down*across > maxParts {
		return r, fault.FixedLimit("the number of strips or tiles in a chunk", maxParts)
	} else if across == p.across() {
		down, across = 1, down*across // they follow each other in the directory
	}
	for i := range down {
		pieces, err := p.pieces(ctx, at.layer, row+i, column, across)
		if err != nil {
			return r, err
		}
		r.pieces = append(r.pieces, pieces...)
	}
	return r, nil
}

func (r parts) piecesAcross() int64 { return nd.CeilDiv(r.right, r.pieceWidth) - r.left/r.pieceWidth }

// made returns a chunk that the store puts together from decoded pieces.
func (a *array) made(r parts) foreign.Chunk {
	size, scratch := a.chunkBytes(), 2*min(r.pieceBytes(), largePiece)
	switch {
	case a.checked:
		return foreign.Chunk{Length: size + crc32.Size, Fill: func(ctx context.Context, dst []byte) error {
			return making.With(ctx, scratch, func() error {
				err := a.compose(ctx, dst[:size], r)
				binary.LittleEndian.PutUint32(dst[size:], crc32.Checksum(dst[:size], castagnoli))
				return err
			})
		}}
	case size > maxConverted:
		return foreign.Chunk{Err: fault.FixedLimit("the size of a chunk that has to be converted", maxConverted)}
	case a.compression == uncompressed:
		return foreign.Chunk{Length: size, Fill: func(ctx context.Context, dst []byte) error {
			return making.With(ctx, scratch, func() error { return a.compose(ctx, dst, r) })
		}}
	}
	c := foreign.Chunk{Make: func(ctx context.Context) (encoded []byte, _ error) {
		err := making.With(ctx, scratch+2*size, func() (err error) {
			values := buffer.Get(int(size))
			defer buffer.Put(values)
			if err = a.compose(ctx, values, r); err == nil {
				encoded, err = wrap(a.compression, values)
			}
			return err
		})
		return encoded, err
	}}
	for _, s := range r.pieces {
		c.Length += s.length
	}
	return c
}

// compose sets dst to the values of a chunk.
func (a *array) compose(ctx context.Context, dst []byte, r parts) error {
	if r.bottom-r.top < a.rows || r.right-r.left < a.columns || slices.ContainsFunc(r.pieces, piece.isSparse) {
		nd.Fill(dtype.Values{Bytes: dst}, a.fill)
	}
	read, release, err := r.fetch(ctx)
	if err != nil {
		return err
	}
	defer release()
	pixel, across := a.pixelBytes(), r.piecesAcross()
	for i, s := range r.pieces {
		if s.isSparse() {
			continue
		}
		y, x := (r.top/r.pieceHeight+int64(i)/across)*r.pieceHeight, (r.left/r.pieceWidth+int64(i)%across)*r.pieceWidth
		top, left := max(y, r.top), max(x, r.left)
		rows, width := min(y+s.rows, r.bottom)-top, min(x+r.pieceWidth, r.right)-left
		target := dst[((top-r.top)*a.columns+left-r.left)*pixel:]
		if r.pieceWidth == a.columns {
			if err := r.decodeRows(ctx, target[:rows*a.columns*pixel], s, top-y, read); err != nil {
				return err
			}
			continue
		}
		// The page is cut otherwise than the first.
		step := max(largePiece/(r.pieceWidth*pixel), 1)
		for done := int64(0); done < rows; done += step {
			n := min(step, rows-done)
			values := buffer.Get(int(n * r.pieceWidth * pixel))
			if err := r.decodeRows(ctx, values, s, top-y+done, read); err != nil {
				return err
			}
			for row := range n {
				copy(target[(done+row)*a.columns*pixel:][:width*pixel], values[(row*r.pieceWidth+left-x)*pixel:])
			}
			buffer.Put(values)
		}
	}
	if a.bigEndian {
		a.swap(dst)
	}
	return nil
}

// A readFunc sets dst to the bytes of a file from an offset on.
type readFunc func(ctx context.Context, dst []byte, offset int64) error

// fetch returns the way to read the pieces. Where several lie close together, it takes them in one request.
func (r parts) fetch(ctx context.Context) (_ readFunc, release func(), _ error) {
	start, end := r.file.Size(), int64(0)
	for _, s := range r.pieces {
		if !s.isSparse() {
			start, end = min(start, s.offset), max(end, s.offset+s.length)
		}
	}
	if len(r.pieces) == 1 || end-start > 4*gatheredBytes {
		return r.file.ReadChunk, func() {}, nil
	}
	all := buffer.Get(int(end - start))
	read := func(_ context.Context, dst []byte, offset int64) error {
		copy(dst, all[offset-start:])
		return nil
	}
	return read, func() { buffer.Put(all) }, r.file.ReadChunk(ctx, all, start)
}

// decodeRows sets dst to the little-endian values of whole rows of a piece, from the given one on.
func (p *page) decodeRows(ctx context.Context, dst []byte, s piece, first int64, read readFunc) (err error) {
	rows, from := int64(len(dst))/(p.pieceWidth*p.pixelBytes()), first*p.rowBytes()
	stored := dst
	if p.isPacked() {
		stored = buffer.Get(int(rows * p.rowBytes()))
		defer buffer.Put(stored)
	}
	switch {
	case p.compression == uncompressed:
		if err = read(ctx, stored, s.offset+from); p.reversedBits {
			reverseBits(stored)
		}
	case p.pieceBytes() > largePiece:
		err = p.readLarge(ctx, stored, s, from)
	default:
		err = p.readSmall(ctx, stored, s, from, read)
	}
	if err == nil {
		p.restore(dst, stored)
	}
	return err
}

// readSmall sets dst to part of what a piece decompresses to.
func (p *page) readSmall(ctx context.Context, dst []byte, s piece, from int64, read readFunc) error {
	if s.length > 4*p.pieceBytes()+1<<20 {
		return p.damaged("stores a strip or tile of %d bytes in %d", p.pieceBytes(), s.length)
	}
	src := buffer.Get(int(s.length))
	defer buffer.Put(src)
	if err := read(ctx, src, s.offset); err != nil {
		return err
	} else if p.reversedBits {
		reverseBits(src)
	}
	if int64(len(dst)) == p.pieceBytes() {
		return p.decompress(ctx, dst, src, s)
	}
	whole := buffer.Get(int(p.pieceBytes()))
	defer buffer.Put(whole)
	err := p.decompress(ctx, whole, src, s)
	copy(dst, whole[from:])
	return err
}
