package tiff

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/foreign/blocks"
)

// A file is one TIFF file. It keeps where its pages are, and reads their directories again when they are needed.
type file struct {
	*foreign.File
	structure *blocks.Reader
	order     binary.ByteOrder
	word      int64 // the size of an offset: 4, or 8 in BigTIFF

	described atomic.Int64 // the bytes of the documents of its images
	last      atomic.Pointer[page]
	dropped   int64 // what structure had fetched when it was last emptied; guarded by awake

	mu     sync.Mutex
	chain  []int64 // the offsets of the directories that have been reached
	next   int64   // of the one after those, or 0
	seen   map[int64]bool
	walked int64 // the bytes of those directories, and of their lists of pieces
}

func openFile(ctx context.Context, bytes *foreign.File, head []byte) (_ *file, err error) {
	f := &file{File: bytes, order: binary.LittleEndian, word: 4, seen: map[int64]bool{}}
	switch string(head[:min(len(head), 4)]) {
	case "II*\x00":
	case "II+\x00":
		f.word = 8
	case "MM\x00*":
		f.order = binary.BigEndian
	case "MM\x00+":
		f.order, f.word = binary.BigEndian, 8
	default:
		return nil, ErrOtherFormat
	}
	if int64(len(head)) < 2*f.word {
		return nil, damaged(bytes, "it ends within its header")
	} else if f.word == 8 && f.order.Uint16(head[4:]) != 8 {
		return nil, damaged(bytes, "it is BigTIFF, with offsets of %d bytes", f.order.Uint16(head[4:]))
	}
	f.next = f.unsigned(head[f.word : 2*f.word])
	if f.structure, err = blocks.Open(ctx, bytes.Structure(), bytes.Key()); err != nil {
		return nil, err
	}
	f.wake()
	return f, nil
}

// unsigned returns the number that is all of b. One that is too large for any file comes out negative.
func (f *file) unsigned(b []byte) int64 {
	switch len(b) {
	case 1:
		return int64(b[0])
	case 2:
		return int64(f.order.Uint16(b))
	case 4:
		return int64(f.order.Uint32(b))
	}
	return int64(f.order.Uint64(b))
}

// firstPage also returns the page's description.
func (f *file) firstPage(ctx context.Context) (*page, string, error) {
	p, err := f.page(ctx, 0)
	if err != nil {
		return nil, "", err
	}
	description, err := p.text(ctx, imageDescription, maxDescription)
	return p, description, err
}

// page returns one of the file's chain.
func (f *file) page(ctx context.Context, n int64) (*page, error) {
	known, err := f.walk(ctx, n+1)
	if err != nil {
		return nil, err
	} else if count := int64(len(known)); n >= count {
		return nil, damaged(f.File, "it has %d pages, so page %d is missing", count, n)
	}
	return f.pageAt(ctx, known[n])
}

// walk follows the chain until it has reached so many directories or its end, and returns the offsets that it knows.
func (f *file) walk(ctx context.Context, count int64) ([]int64, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for int64(len(f.chain)) < count && f.next != 0 {
		switch {
		case f.seen[f.next]:
			return nil, damaged(f.File, "its pages form a loop: page %d leads back to byte %d", len(f.chain)-1, f.next)
		case f.walked > 4*f.Size():
			return nil, damaged(f.File, "the directories of its pages overlap")
		case len(f.chain) == maxPages:
			return nil, fault.FixedLimit("the number of pages", maxPages)
		}
		f.readAhead(ctx, count)
		d, err := f.directoryAt(ctx, f.next)
		if err != nil {
			return nil, fmt.Errorf("page %d: %w", len(f.chain), err)
		}
		f.seen[f.next] = true
		f.chain, f.next = append(f.chain, f.next), d.next
		pieces := d.pieceOffsets()
		f.walked += d.span + min(pieces.count*pieces.size(), f.Size())
	}
	if f.next == 0 {
		f.seen = nil
	}
	return f.chain, nil
}

// readAhead guesses that directories which have lain evenly apart go on so, as between
// uncompressed planes. Across a network it fetches those together, and not the planes.
func (f *file) readAhead(ctx context.Context, count int64) {
	const most, length = 256, 1 << 10
	n := len(f.chain)
	if f.structure.Local() || n < 2 || f.next-f.chain[n-1] != f.chain[n-1]-f.chain[n-2] || f.structure.Holds(blocks.Span{Offset: f.next, Length: 1}) {
		return
	}
	var spans []blocks.Span
	for i := range min(most, count-int64(n)) {
		spans = append(spans, blocks.Span{Offset: f.next + i*(f.next-f.chain[n-1]), Length: length})
	}
	_ = f.structure.Prefetch(ctx, spans) // what is needed of it is asked for again
}

// describe counts a document, and fails once there are more than the file accounts for: its pages may all share one long tag.
func (f *file) describe(bytes int) error {
	if limit := 64<<20 + 16*f.Size(); f.described.Add(int64(bytes)) > limit {
		return fault.FixedLimit("the size of the metadata of all images", limit)
	}
	return nil
}

// awake has the files whose structure is cached, the one that was used last at the end. It is
// shared, so that memory does not grow with the files of an acquisition or of a join.
var awake struct {
	sync.Mutex
	files []*file
}

// wake makes room for the file's structure.
func (f *file) wake() {
	const mostFiles, mostBytes = 64, 96 << 20
	awake.Lock()
	defer awake.Unlock()
	if i := slices.Index(awake.files, f); i >= 0 {
		awake.files = slices.Delete(awake.files, i, i+1)
	}
	var total int64
	for i, other := range slices.Backward(awake.files) {
		if total += other.structure.Fetched() - other.dropped; total > mostBytes || len(awake.files)-i >= mostFiles {
			other.structure.Drop()
			other.last.Store(nil)
			other.dropped = other.structure.Fetched()
			awake.files = slices.Delete(awake.files, i, i+1)
		}
	}
	awake.files = append(awake.files, f)
}
