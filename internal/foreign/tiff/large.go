package tiff

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/scratch"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/store"
)

// A large piece, such as the one strip of a whole plane, can be decoded only from its start.
// So it is decoded once, into a temporary file, from which its chunks are read.

const (
	maxLarge     = 2 << 30
	maxLargeJPEG = 256 << 20 // which is decoded in memory
	// keptBytes bounds the temporary files that nobody is reading.
	keptBytes = 4 << 30
)

// unpacking bounds the large pieces that are decoded at once. A JPEG takes all of it.
var unpacking = budget.NewLimit(4)

var unpacked struct {
	sync.Mutex
	list []*largeFile // the one that was used last is last
}

type largeKey struct {
	file           *file
	directory      int64
	offset, length int64
}

// A largeFile holds what a piece decompresses to.
type largeFile struct {
	largeKey
	size    int64
	open    foreign.Lazy[scratch.File]
	temp    scratch.File // once open has succeeded
	readers int
}

// readLarge sets dst to part of what a large piece decompresses to.
func (p *page) readLarge(ctx context.Context, dst []byte, s piece, from int64) error {
	l := p.holdLarge(s)
	defer l.release()
	temp, err := l.open(ctx)
	if err == nil {
		_, err = temp.ReadAt(dst, from)
	}
	return err
}

func (p *page) holdLarge(s piece) *largeFile {
	l := &largeFile{largeKey: largeKey{p.file, p.offset, s.offset, s.length}, size: s.rows * p.rowBytes()}
	unpacked.Lock()
	defer unpacked.Unlock()
	if i := slices.IndexFunc(unpacked.list, func(other *largeFile) bool { return other.largeKey == l.largeKey && other.size == l.size }); i >= 0 {
		l = unpacked.list[i]
		unpacked.list = slices.Delete(unpacked.list, i, i+1)
	} else {
		l.open = foreign.Once(func(ctx context.Context) (_ scratch.File, err error) {
			l.temp, err = p.unpackLarge(ctx, s, l.size)
			return l.temp, err
		})
	}
	l.readers++
	unpacked.list = append(unpacked.list, l)
	return l
}

func (l *largeFile) release() {
	unpacked.Lock()
	defer unpacked.Unlock()
	l.readers--
	var total int64
	for i, other := range slices.Backward(unpacked.list) {
		if total += max(other.size, largePiece); total > keptBytes && other.readers == 0 {
			other.temp.Remove()
			unpacked.list = slices.Delete(unpacked.list, i, i+1)
		}
	}
}

func (p *page) unpackLarge(ctx context.Context, s piece, size int64) (scratch.File, error) {
	share := int64(1)
	if size > maxLarge {
		return scratch.File{}, fault.FixedLimit("the size of a compressed strip or tile, once it is decoded,", maxLarge)
	} else if p.compression == jpegCompression {
		if share = unpacking.Size(); max(p.pieceBytes(), s.length) > maxLargeJPEG {
			return scratch.File{}, fault.FixedLimit("the size of a strip or tile of JPEG", maxLargeJPEG)
		}
	}
	temp, err := scratch.Create("")
	if err != nil {
		return scratch.File{}, fmt.Errorf("a large strip or tile needs a temporary file: %w", err)
	}
	if err := unpacking.With(ctx, share, func() error { return p.writeLarge(ctx, temp, s, size) }); err != nil {
		temp.Remove()
		return scratch.File{}, err
	}
	return temp, nil
}

func (p *page) writeLarge(ctx context.Context, temp io.Writer, s piece, size int64) error {
	if p.compression == jpegCompression {
		src, row := make([]byte, s.length), make([]byte, p.rowBytes())
		if err := p.file.ReadChunk(ctx, src, s.offset); err != nil {
			return err
		}
		setRow, err := p.decodeJPEG(ctx, src, s)
		for y := 0; y < int(s.rows) && err == nil; y++ {
			setRow(row, y)
			_, err = temp.Write(row)
		}
		return err
	}
	body, err := p.file.Stream(ctx, store.Range{Offset: s.offset, Length: s.length})
	if err != nil {
		return err
	}
	defer body.Close()
	const step = 64 << 10
	src, w := &largeSource{ctx: ctx, body: body, reversedBits: p.reversedBits}, bufio.NewWriterSize(temp, step)
	err = decoders[p.method()].stream(w, bufio.NewReaderSize(src, step), size)
	if errors.Is(err, io.EOF) {
		err = fmt.Errorf("it decodes to fewer than the %d bytes expected", size)
	}
	return cmp.Or(src.failure, w.Flush(), p.blame(s, err))
}

// A largeSource reads a piece. It keeps its own failure, which is no sign of damage.
type largeSource struct {
	ctx          context.Context
	body         io.Reader
	reversedBits bool
	failure      error
}

func (s *largeSource) Read(p []byte) (int, error) {
	n, err := s.body.Read(p)
	if err = cmp.Or(s.ctx.Err(), err); !errors.Is(err, io.EOF) {
		s.failure = cmp.Or(s.failure, err)
	}
	if s.reversedBits {
		reverseBits(p[:n])
	}
	return n, err
}
