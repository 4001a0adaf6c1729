package engine

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync/atomic"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/store"
)

// errAbsent is a definite "not found" on the first request for an object.
var errAbsent = errors.New("absent")

// An object is one attempt to read one version of a stored object. Its first
// request is made alone, and settles the size and version for the others.
type object struct {
	key     string
	chain   *chain.Chain
	size    int64 // negative until known
	version store.Version
	strong  bool // as in store.Object

	// guessed says that the size and version are those of an index in the cache, and confirmed
	// that a request has succeeded since. With noGuess they have to come from the store.
	guessed, noGuess bool
	confirmed        atomic.Bool

	whole *source // set if a request brought all of it
	done  func()  // releases whole
}

// misled reports whether an attempt that ended with err may have gone by an outdated index.
// One that found only absent cells has made no request that would show it.
func (o *object) misled(err error) bool {
	if err == nil {
		return o.guessed && !o.confirmed.Load()
	}
	return o.guessed && (errors.Is(err, store.ErrChanged) || errors.As(err, new(*fault.Corrupt)))
}

// A source is a run of an object's bytes, at hand or still in the store.
type source struct {
	*object
	offset, length int64 // length is negative for all of an object of unknown size

	mem      []byte      // the bytes, if they are in memory
	file     io.ReaderAt // or else an open body that holds them,
	fileFrom int64       // and starts at this offset

	// enclosed says that mem was decoded from the stored bytes at offset and
	// length, and so has no place of its own in the object.
	enclosed bool
}

func (s source) atHand() bool { return s.mem != nil || s.file != nil }

func (s source) len() int64 {
	switch {
	case s.mem != nil:
		return int64(len(s.mem))
	case s.length < 0:
		return s.size
	}
	return s.length
}

// cut returns part of s.
func (s source) cut(e codec.Extent) source {
	if s.mem != nil {
		s.mem = s.mem[e.Offset:][:e.Length]
	}
	if !s.enclosed {
		s.offset += e.Offset
		s.length = e.Length
	}
	return s
}

// decoded returns the source of bytes that were decoded from s.
func (s source) decoded(b []byte) source {
	s.mem = b
	s.enclosed = true
	return s
}

// settled returns s from the copy of the whole object, if there is one by now.
func (s source) settled() source {
	if s.atHand() || s.whole == nil {
		return s
	}
	return s.whole.cut(codec.Extent{Offset: s.offset, Length: s.len()})
}

// checkStored fails, before anything is allocated, if a chain cannot have given size bytes.
func checkStored(c *chain.Chain, size int64) error {
	spec := c.Output()
	// The margin is for what some formats allow beside the data, such as comments.
	if (c.Cells == nil || c.Wrapped()) && !spec.Exact && size-1<<20 > spec.MaxSize {
		return fmt.Errorf("found %d bytes where at most %d are expected", size, spec.MaxSize)
	}
	if c.Cells != nil && !c.Wrapped() && size < c.Cells.IndexSize {
		return fmt.Errorf("found %d bytes where the index alone takes %d", size, c.Cells.IndexSize)
	}
	return chain.CheckSize(spec, size)
}

// get makes one request, for which the caller holds a slot.
func (w *walk) get(o *object, r store.Range) (*store.Object, error) {
	first := o.size < 0
	got, err := w.Store.Get(w.ctx, o.key, store.GetOptions{Range: r, Version: o.version, AcceptWhole: first})
	switch {
	case errors.Is(err, fs.ErrNotExist) && first:
		return nil, errAbsent
	case errors.Is(err, fs.ErrNotExist):
		return nil, w.changed(o)
	case err != nil:
		return nil, err
	}
	offset, length := r.Clip(got.Size)
	switch {
	case !first && (got.Size != o.size || o.guessed && got.Version != o.version):
		err = w.changed(o)
	case got.Offset > offset || got.Offset+got.Length < offset+length:
		err = fmt.Errorf("%s%s: asked for bytes %s, but got %d from %d on", w.Path, o.key, r, got.Length, got.Offset)
	case first:
		o.size, o.version, o.strong = got.Size, got.Version, got.Strong
		err = w.corrupt(o.key, checkStored(o.chain, o.size))
	default:
		o.confirmed.Store(true)
	}
	if err != nil {
		got.Body.Close()
		return nil, err
	}
	return got, nil
}

func (w *walk) changed(o *object) error {
	return fmt.Errorf("%s%s: %w", w.Path, o.key, store.ErrChanged)
}

// open brings s to hand, with at most one request, until done is called. A negative
// offset counts from the end of the object.
func (w *walk) open(s source) (_ source, done func(), err error) {
	s = s.settled()
	if s.atHand() {
		return s, func() {}, nil
	}
	r := store.Range{Offset: s.offset}
	if s.offset >= 0 && s.length > 0 {
		r.Length = s.length
	}
	if err := w.Budget.Requests.Take(w.ctx, 1); err != nil {
		return s, nil, err
	}
	defer w.Budget.Requests.Give(1)
	first := s.size < 0
	got, err := w.get(s.object, r)
	if err != nil {
		return s, nil, err
	}
	body := source{object: s.object, offset: got.Offset, length: got.Length, fileFrom: got.Offset}
	if file, ok := got.Body.(io.ReaderAt); ok {
		body.file = file
		done = func() { got.Body.Close() }
	} else {
		body.mem, done, err = w.hold(s.object, got.Length, func(b []byte) (int, error) { return io.ReadFull(got.Body, b) })
		got.Body.Close()
		if err != nil {
			return s, nil, err
		}
	}
	if first && got.Length == got.Size {
		s.whole, s.done = &body, done
		done = func() {} // the object keeps the body
	}
	offset, length := r.Clip(got.Size)
	return body.cut(codec.Extent{Offset: offset - got.Offset, Length: length}), done, nil
}

// load brings s into memory, until done is called.
func (w *walk) load(s source) (_ source, done func(), err error) {
	s, closeBody, err := w.open(s)
	if err != nil || s.mem != nil {
		return s, closeBody, err
	}
	defer closeBody()
	s.mem, done, err = w.hold(s.object, s.length, func(b []byte) (int, error) { return s.file.ReadAt(b, s.offset-s.fileFrom) })
	return s, done, err
}

// hold reads n bytes into scratch space that counts against the budget.
func (w *walk) hold(o *object, n int64, read func([]byte) (int, error)) (b []byte, done func(), err error) {
	if err := w.Budget.Bytes.Take(w.ctx, n); err != nil {
		return nil, nil, err
	}
	b = buffer.Get(int(n))
	done = func() {
		buffer.Put(b)
		w.Budget.Bytes.Give(n)
	}
	if err := w.fill(o, b, read); err != nil {
		done()
		return nil, nil, err
	}
	return b, done, nil
}

func (w *walk) fill(o *object, b []byte, read func([]byte) (int, error)) error {
	if n, err := read(b); n == 0 && (errors.As(err, new(*fault.Corrupt)) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, fault.ErrLimit)) {
		return fmt.Errorf("read %s%s: %w", w.Path, o.key, err) // of a store that makes the bytes as they are read
	} else if n < len(b) {
		return fmt.Errorf("read %s%s: got %d of %d bytes: %w", w.Path, o.key, n, len(b), err)
	}
	return nil
}
