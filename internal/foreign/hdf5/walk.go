package hdf5

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"sync"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/codecs/checksum"
	"github.com/zarr/zarr/internal/foreign/blocks"
)

// The limits that hold however large the file is.
const (
	maxDescription = 512 << 20 // bytes of one object's header, of its links, or of its attributes
	maxIndex       = 4 << 30   // bytes of one chunk index
	maxChunks      = 1 << 25   // that one index lists
	maxValues      = 1 << 30   // bytes of variable-length values in one call
	maxRank        = 32        // as in the HDF5 library
	maxNesting     = 32        // of types
	maxSteps       = 1024      // in one path, with those of its soft links
	maxSoftLinks   = 16        // in one path, as in the HDF5 library
)

const checksumSize = 4

// A walk reads one thing that a caller has asked for, such as a group's links. In a sound file
// the structures do not overlap, so counting their bytes against its size bounds time and memory.
type walk struct {
	*File
	ctx          context.Context
	spent, limit int64
	held         int64 // memory that no bytes of the file stand for
	visited      map[Address]bool

	// missing is set in a dry run, which makes no request. It stops at the first that it
	// would need, and notes here what for.
	missing *[]blocks.Span
}

var errMissing = errors.New("not in the cache")

func (f *File) newWalk(ctx context.Context, limit int64) *walk {
	return &walk{File: f, ctx: ctx, limit: limit}
}

// spend counts n bytes as read or made.
func (w *walk) spend(n int64) error {
	if n > w.limit-w.spent-w.held {
		return fault.FixedLimit("the size in bytes of an HDF5 object's metadata in memory", w.limit)
	}
	// Some bytes count twice, as when a name is copied out of its heap.
	if w.spent += n; (w.spent-1<<20)/2 > w.r.Size() {
		return w.corrupt("its structures overlap, and so hold more than its %d bytes can", w.r.Size())
	}
	return nil
}

// makeEntry counts the memory of a message, a link, an attribute or a block, which may take only a few bytes of the file.
func (w *walk) makeEntry() error {
	const size = 256
	w.held += size
	return w.spend(0)
}

// visit refuses a cycle, and a node that has two parents.
func (w *walk) visit(what string, at Address) error {
	if w.visited[at] {
		return w.corrupt("the %s at address %d is reached twice", what, at)
	}
	if w.visited == nil {
		w.visited = map[Address]bool{}
	}
	w.visited[at] = true
	return nil
}

// span returns where length bytes at an address lie. An address that no file has gives a place past the end.
func (f *File) span(at Address, length int64) blocks.Span {
	return blocks.Span{Offset: f.base + int64(min(at, Address(math.MaxInt64-f.base))), Length: length}
}

// locate is span for what has to lie in the file.
func (f *File) locate(what string, at Address, length int64) (blocks.Span, error) {
	s := f.span(at, length)
	if length < 0 || length > f.r.Size()-s.Offset {
		return s, f.corrupt("it is truncated, or points past its end: it has %d bytes, and the %s at address %d needs %d",
			f.r.Size(), what, at, uint64(length))
	}
	return s, nil
}

// peek reads bytes without counting them, for the start of a structure that tells its size.
func (w *walk) peek(what string, at Address, length int64) *cursor {
	c := w.parse(what, at, nil)
	s, err := w.locate(what, at, length)
	if err == nil {
		err = w.dryRun(s)
	}
	if err == nil {
		c.data, err = w.r.Read(w.ctx, s.Offset, s.Length)
	}
	c.stop(err)
	return c
}

func (w *walk) read(what string, at Address, length int64) *cursor {
	_, err := w.locate(what, at, length)
	if err == nil {
		err = w.spend(length)
	}
	if err != nil {
		return &cursor{f: w.File, err: err}
	}
	return w.peek(what, at, length)
}

// checked reads length bytes, and verifies the checksum that follows them.
func (w *walk) checked(what string, at Address, length int64) *cursor {
	c := w.read(what, at, min(length, math.MaxInt64-checksumSize)+checksumSize)
	if end := len(c.data) - checksumSize; c.err == nil {
		sum := binary.LittleEndian.Uint32(c.data[end:])
		c.data = c.data[:end]
		c.verify(c.data, sum)
	}
	return c
}

func (c *cursor) verify(data []byte, sum uint32) {
	if !c.f.ignoreChecksums && checksum.Lookup3(data, 0) != sum {
		c.fail("has a wrong checksum")
	}
}

// node reads a structure of the newer kind: a signature, version 0, length bytes and a checksum.
func (w *walk) node(what, signature string, at Address, length int64) *cursor {
	c := w.checked(what, at, min(length, math.MaxInt64-5)+5)
	c.signature(signature)
	c.version(0, 0)
	return c
}

// each fetches many structures together, such as the nodes of one level of a tree, and calls do for each.
func each[T any](w *walk, items []T, span func(T) blocks.Span, do func(T) error) error {
	spans := make([]blocks.Span, len(items))
	for i, item := range items {
		spans[i] = span(item)
	}
	if err := w.dryRun(spans...); err != nil {
		return err
	}
	return w.r.Each(w.ctx, spans, func(i int) error { return do(items[i]) })
}

// dryRun ends a dry run unless all the spans are in the cache.
func (w *walk) dryRun(spans ...blocks.Span) (err error) {
	if w.missing == nil {
		return nil
	}
	for _, s := range spans {
		if !w.r.Holds(s) {
			*w.missing, err = append(*w.missing, s), errMissing
		}
	}
	return err
}

// isOwnFault tells what is wrong with one part of a file from a failure to read the file at all.
func isOwnFault(err error) bool {
	var corrupt *fault.Corrupt
	return errors.As(err, &corrupt) || errors.Is(err, errors.ErrUnsupported)
}

// A ledger bounds what all walks read together, since any number of objects could point to the
// same large structure. Asking for the same thing again adds nothing.
type ledger struct {
	mu    sync.Mutex
	spent map[task]int64
	total int64
}

// A task is one part of one object.
type task struct {
	object Address
	part   string
}

// run does a task on w, and enters it in the ledger.
func run[T any](w *walk, t task, do func() (T, error)) (T, error) {
	l := &w.ledger
	l.mu.Lock()
	_, again := l.spent[t]
	total := l.total
	l.mu.Unlock()
	// There is room for one damaged object to spend all that its walks may, and for messages that are rightly shared.
	if !again && (total-64<<20)/8 > w.r.Size() {
		var none T
		return none, w.corrupt("its objects share their structures, and so hold more than its %d bytes can", w.r.Size())
	}
	result, err := do()
	l.mu.Lock()
	defer l.mu.Unlock()
	if more := w.spent - l.spent[t]; more > 0 {
		if l.spent == nil {
			l.spent = map[task]int64{}
		}
		l.spent[t], l.total = w.spent, l.total+more
	}
	return result, err
}
