package filestore

import (
	"context"
	"errors"
	"io"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

const (
	gatherSize = 256 << 10 // stays in the processor's cache between a read and its write
	largePiece = 64 << 10  // smaller pieces are cheaper to copy together than to write one by one
	maxWrite   = 32 << 20  // between two looks at the context

	longSection = 1 << 20 // so many bytes are worth a second goroutine
	blocksAhead = 4
)

// write fills the empty file f with value.
func (s *Store) write(ctx context.Context, f file, value store.Value) error {
	w := &sink{ctx: ctx, disk: s.disk, file: f, size: value.Size()}
	defer func() { buffer.Put(w.gathered) }()
	if source, ok := value.(io.WriterTo); ok {
		if n, err := source.WriteTo(w); err != nil {
			return err
		} else if n == w.size || w.size == storekit.UnknownSize {
			return w.flush()
		}
		// A reader that was read before writes only its remainder. Start over.
		w.gathered = w.gathered[:0]
		if _, err := f.Seek(0, io.SeekStart); err != nil {
			return err
		}
		if err := f.Truncate(0); err != nil {
			return err
		}
	}
	if _, err := w.ReadFrom(storekit.Content(value)); err != nil {
		return err
	}
	return w.flush()
}

// A sink writes a value to a file until its context ends. It gathers small pieces.
type sink struct {
	ctx      context.Context
	disk     disk
	file     file
	size     int64  // of the value
	gathered []byte // not written yet; nil until it is needed
	failed   error  // of a write. It stays, since the value may have been told that those bytes were taken.
}

func (s *sink) Write(p []byte) (int, error) {
	if len(p) >= largePiece || int64(len(p)) == s.size {
		if err := s.flush(); err != nil {
			return 0, err
		}
		return s.pass(p)
	}
	for rest := p; len(rest) > 0; {
		room, err := s.room()
		if err != nil {
			return len(p) - len(rest), err
		}
		n := copy(room, rest)
		s.gathered = s.gathered[:len(s.gathered)+n]
		rest = rest[n:]
	}
	return len(p), nil
}

// ReadFrom reads straight into the gathered bytes, so a range of another file needs no
// memory of its own. Linux's copy_file_range is no faster on tmpfs, and slower on ext4.
//
// An [io.SectionReader] whose source ends before it does is an error.
func (s *sink) ReadFrom(r io.Reader) (read int64, err error) {
	if section, ok := r.(*io.SectionReader); ok && section.Size() >= longSection {
		return s.readAhead(section)
	}
	for err == nil {
		var room []byte
		if room, err = s.room(); err != nil {
			return read, err
		}
		var n int
		n, err = r.Read(room)
		s.gathered = s.gathered[:len(s.gathered)+n]
		read += int64(n)
	}
	if !errors.Is(err, io.EOF) {
		return read, err
	}
	if section, ok := r.(*io.SectionReader); ok {
		if at, _ := section.Seek(0, io.SeekCurrent); at < section.Size() {
			return read, io.ErrUnexpectedEOF
		}
	}
	return read, nil
}

// readAhead writes the rest of a section, and reads its next blocks meanwhile, which takes about as long.
func (s *sink) readAhead(section *io.SectionReader) (read int64, err error) {
	if err := s.flush(); err != nil {
		return 0, err
	}
	start, _ := section.Seek(0, io.SeekCurrent)
	rest := max(section.Size()-start, 0)
	type block struct {
		bytes []byte
		err   error
	}
	load := func(_ context.Context, i int) block {
		at := int64(i) * gatherSize
		b := block{bytes: buffer.Get(int(min(rest-at, gatherSize)))}
		if n, err := section.ReadAt(b.bytes, start+at); n < len(b.bytes) {
			b.err = storekit.Early(err)
		}
		return b
	}
	err = budget.InOrder(s.ctx, blocksAhead, int((rest+gatherSize-1)/gatherSize), load, func(b block) error {
		defer buffer.Put(b.bytes)
		if b.err != nil {
			return b.err
		}
		n, err := s.pass(b.bytes)
		read += int64(n)
		return err
	})
	_, _ = section.Seek(read, io.SeekCurrent)
	return read, err
}

// room returns the space after the gathered bytes, and makes some if there is none.
func (s *sink) room() (_ []byte, err error) {
	if s.gathered == nil {
		// With a byte to spare, the read that finds the end does not force a write.
		size := s.size
		if size < 0 {
			size = gatherSize
		}
		s.gathered = buffer.Get(int(min(size, gatherSize-1)) + 1)[:0]
	} else if len(s.gathered) == cap(s.gathered) {
		err = s.flush()
	}
	return s.gathered[len(s.gathered):cap(s.gathered)], err
}

func (s *sink) flush() error {
	_, err := s.pass(s.gathered)
	s.gathered = s.gathered[:0]
	return err
}

// pass writes p to the file.
func (s *sink) pass(p []byte) (written int, _ error) {
	for written < len(p) && s.failed == nil {
		if s.failed = s.ctx.Err(); s.failed == nil {
			var n int
			n, s.failed = s.disk.Write(s.file, p[written:][:min(len(p)-written, maxWrite)])
			written += n
		}
	}
	return written, s.failed
}
