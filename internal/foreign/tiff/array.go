package tiff

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/nd"
)

const (
	// Uncompressed strips, and the rows of a large piece, are presented in chunks of about slabBytes.
	slabBytes = 4 << 20
	// Small strips that the store decodes are gathered up to gatheredBytes.
	gatheredBytes = 256 << 10
	// A compressed piece above largePiece is not decoded in memory, where a copy would need four times its size.
	largePiece = 12 << 20
	// Past manyChunks, small strips are gathered even where a codec would read them, since each would take a request.
	smallStrip, manyChunks = 32 << 10, 1 << 12
	maxChunks              = 1 << 26
)

// An array is one level of an image. Its chunks are cut to suit its first page. Where another
// page is stored otherwise, its chunks are made.
type array struct {
	form
	dims    []dimension // as they are stored: those of the planes, and then those within one
	axes    string
	plane   planeFunc
	confirm func(context.Context) error // may be nil
	fill    dtype.Values

	rows, columns int64 // of a chunk
	// compression is that of the chunks. With checked they are uncompressed, and end in a checksum.
	compression int64
	checked     bool
	bigEndian   bool
}

// A planeFunc returns the page of a plane, by its number in C order.
type planeFunc func(ctx context.Context, n int64) (*page, error)

// level returns the array of an image's level, and its shape.
func (m *image) level(ctx context.Context, l level) (*foreign.Node, []int64, error) {
	p := l.model
	a := &array{form: p.form, dims: m.dimensions(p.form), axes: m.axes(), plane: l.plane, confirm: m.confirm}
	if err := a.chooseChunks(ctx, p); err != nil {
		return nil, nil, err
	}
	doc := foreign.Array{BigEndian: a.bigEndian, Codecs: a.codecs()}
	for _, axis := range a.axes {
		doc.Dimensions, doc.Shape, doc.ChunkShape = append(doc.Dimensions, string(axis)), append(doc.Shape, 1), append(doc.ChunkShape, 1)
	}
	for i, d := range a.dims {
		axis := a.axisOf(d)
		doc.Shape[axis] *= d.length
		doc.ChunkShape[axis] *= a.chunkLength(i)
		doc.Order = append(slices.DeleteFunc(doc.Order, func(other int) bool { return other == axis }), axis)
	}
	if slices.IsSorted(slices.DeleteFunc(slices.Clone(doc.Order), func(axis int) bool { return doc.ChunkShape[axis] == 1 })) {
		doc.Order = nil
	}
	var known bool
	if doc.Type, known = p.dataType(); !known {
		doc.RefusedType = "TIFF's " + p.sample.String()
	} else if err := m.markMissing(ctx, &doc); err != nil {
		return nil, nil, err
	}
	var index foreign.Index = a
	if a.fill = doc.Fill; p.refused != "" {
		doc.Codecs, index = []codec.Config{{Name: p.refused}}, nil
	}
	n, err := doc.Indexed(index)
	return n, doc.Shape, err
}

// chooseChunks goes by how the first page is stored.
func (a *array) chooseChunks(ctx context.Context, p *page) error {
	a.rows, a.columns, a.compression = p.pieceHeight, p.pieceWidth, p.method()
	rowBytes := a.columns * a.pixelBytes()
	slab := func(height int64) int64 { return foreign.Slab([]int64{height}, slabBytes/rowBytes)[0] }
	asIs := p.isPlain() && (a.compression == uncompressed || zarrCodecs[a.compression].Name != "" && p.pieceBytes() <= largePiece)
	if asIs && a.compression == uncompressed {
		if _, length, err := p.contiguous(ctx); length > 0 {
			a.rows = slab(a.height)
		} else if unlessDamage(err) != nil { // reading the strips reports that
			return err
		}
	}
	if asIs && (p.tiled || a.rows == a.height || a.rows*rowBytes > smallStrip || nd.Fits(a.grid(), manyChunks)) {
		a.bigEndian = p.file.order == binary.BigEndian
	} else {
		// Readers take part of a plain chunk to cost only its bytes. One with a checksum they plan for, and ask for once.
		a.compression, a.checked = uncompressed, true
		if a.rows = p.pieceHeight; a.rows*rowBytes > largePiece {
			a.rows = slab(a.rows)
		} else if !p.tiled {
			a.rows = min(a.rows*max(gatheredBytes/(a.rows*rowBytes), 1), a.height)
		}
	}
	if !nd.Fits(a.grid(), maxChunks) {
		return fault.FixedLimit("the number of strips or tiles of an image", maxChunks)
	}
	return nil
}

func (a *array) codecs() []codec.Config {
	if a.checked {
		return []codec.Config{{Name: "crc32c"}}
	} else if a.compression != uncompressed {
		return []codec.Config{zarrCodecs[a.compression]}
	}
	return nil
}

func (a *array) axisOf(d dimension) int { return slices.Index([]byte(a.axes), d.axis) }

// rowDimension returns the place of the rows among the dimensions. The columns follow.
func (a *array) rowDimension() int {
	if a.interleaved {
		return len(a.dims) - 3
	}
	return len(a.dims) - 2
}

func (a *array) chunkLength(dimension int) int64 {
	if within := dimension - a.rowDimension(); within >= 0 {
		return [...]int64{a.rows, a.columns, a.samples}[within]
	}
	return 1
}

// grid returns the number of chunks along each dimension.
func (a *array) grid() []int64 {
	counts := make([]int64, len(a.dims))
	for i, d := range a.dims {
		counts[i] = nd.CeilDiv(d.length, a.chunkLength(i))
	}
	return counts
}

// A cell is the place of a chunk in its page.
type cell struct{ layer, row, column int64 }

// cellAt returns the plane and the cell at a place in the grid.
func (a *array) cellAt(place []int64) (plane int64, _ cell) {
	rows := a.rowDimension()
	for i, d := range a.dims[:rows] {
		plane = plane*d.length + place[i]
	}
	return plane / a.layers(), cell{plane % a.layers(), place[rows], place[rows+1]}
}

// Locate implements [foreign.Index]. An axis may stand for several dimensions, of which the last runs fastest.
func (a *array) Locate(ctx context.Context, coords []int64) (foreign.Chunk, bool) {
	rest, place := slices.Clone(coords), a.grid()
	for i, count := range slices.Backward(place) {
		axis := a.axisOf(a.dims[i])
		place[i], rest[axis] = rest[axis]%count, rest[axis]/count
	}
	if slices.Max(rest) > 0 {
		return foreign.Chunk{}, false
	}
	plane, at := a.cellAt(place)
	p, err := a.page(ctx, plane)
	if err != nil {
		return foreign.Chunk{Err: err}, true
	}
	return a.chunk(ctx, p, at)
}

// Each implements [foreign.Index].
func (a *array) Each(ctx context.Context, visit func([]int64, foreign.Chunk) error) error {
	if a.confirm != nil {
		if err := a.confirm(ctx); err != nil {
			return err
		}
	}
	const ahead = 16 // planes, which may each take a request
	type opened struct {
		page *page
		err  error
	}
	grid, coords := a.grid(), make([]int64, len(a.axes))
	cells, place := nd.Whole(grid), make([]int64, len(grid))
	inPlane := a.layers() * grid[a.rowDimension()] * grid[a.rowDimension()+1]
	return budget.InOrder(ctx, ahead, cells.Len()/int(inPlane), func(ctx context.Context, n int) opened {
		p, err := a.page(ctx, int64(n))
		return opened{p, err}
	}, func(o opened) error {
		for range inPlane {
			c, stored := foreign.Chunk{Err: o.err}, true
			if _, at := a.cellAt(place); o.err == nil {
				c, stored = a.chunk(ctx, o.page, at)
			}
			clear(coords)
			for i, d := range a.dims {
				coords[a.axisOf(d)] = coords[a.axisOf(d)]*grid[i] + place[i]
			}
			if stored {
				if err := visit(coords, c); err != nil {
					return err
				}
			}
			cells.Advance(place)
		}
		return nil
	})
}

// page returns that of a plane, if it fits the array.
func (a *array) page(ctx context.Context, plane int64) (*page, error) {
	p, err := a.plane(ctx, plane)
	switch {
	case err != nil:
		return nil, err
	case p.form != a.form:
		return nil, p.damaged("has %s, but is a plane of an image with %s", p.form, a.form)
	case p.refused != "":
		return nil, fault.Refusal(p.file.Key() + " has a page with " + p.refused + ", which is not read")
	}
	return p, nil
}

// chunk returns a range of the file where that is what the array's document says.
func (a *array) chunk(ctx context.Context, p *page, at cell) (c foreign.Chunk, stored bool) {
	parts, err := a.partsOf(ctx, p, at)
	if err != nil {
		return foreign.Chunk{Err: err}, true
	} else if !slices.ContainsFunc(parts.pieces, func(s piece) bool { return !s.isSparse() }) {
		return c, false
	}
	first, last := parts.pieces[0], parts.pieces[len(parts.pieces)-1]
	asIs := !a.checked && p.isPlain() && p.method() == a.compression && p.pieceWidth == a.columns &&
		(a.size() == 1 || a.bigEndian == (p.file.order == binary.BigEndian))
	switch {
	case asIs && a.compression == uncompressed && adjoin(parts.pieces) && (!p.tiled || p.pieceHeight == a.rows):
		start := first.offset + parts.top%p.pieceHeight*p.rowBytes()
		c = foreign.Padded(start, min(last.offset+last.length-start, a.chunkBytes()), a.chunkBytes())
	case asIs && a.compression != uncompressed && p.pieceHeight == a.rows && (p.tiled || first.rows == a.rows):
		c = foreign.Chunk{Offset: first.offset, Length: first.length}
	default:
		c = a.made(parts)
	}
	c.File = p.file.File
	return c, true
}

func (a *array) chunkBytes() int64 { return a.rows * a.columns * a.pixelBytes() }
