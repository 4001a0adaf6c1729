package scan

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/base/scratch"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/store"
)

// OnDisk makes an object one that can be read again without holding it in memory: as the
// file that it is, or as a temporary one in dir.
func OnDisk(got *store.Object, dir string) (_ store.Value, done func(), err error) {
	if file, ok := got.Body.(io.ReaderAt); ok {
		return io.NewSectionReader(file, 0, got.Length), func() {}, nil
	}
	file, err := scratch.Create(dir)
	if err != nil {
		return nil, nil, err
	}
	if _, err := io.CopyN(file, got.Body, got.Length); err != nil {
		file.Remove()
		return nil, nil, err
	}
	return io.NewSectionReader(file, 0, got.Length), file.Remove, nil
}

// A Spill holds the values of a box in a temporary file, in C order. It turns one order of
// access into another where memory cannot.
type Spill struct {
	file scratch.File
	t    dtype.Type
	// The text of strings follows their extents, which stand in the place of the elements.
	text int64
}

// An extent is where the text of a string lies.
type extent struct{ offset, length int64 }

const extentBytes = 16

// NewSpill returns an empty spill.
func NewSpill(t dtype.Type) (*Spill, error) {
	file, err := scratch.Create("")
	if err != nil {
		return nil, fmt.Errorf("the values do not fit in memory, and need a temporary file: %w", err)
	}
	return &Spill{file: file, t: t}, nil
}

// Close removes the file. A nil spill has none.
func (s *Spill) Close() {
	if s != nil {
		s.file.Remove()
	}
}

// Write stores the values of b, which is part of the box that the spill holds.
func (s *Spill) Write(held, b nd.Box, values dtype.Values) error {
	if s.t.Size() > 0 {
		return move(held, b, values.Bytes, s.file.WriteAt)
	}
	start, extents := int64(held.Len())*extentBytes, make([]extent, len(values.Strings))
	w := bufio.NewWriterSize(io.NewOffsetWriter(s.file, start+s.text), 256<<10)
	for i, text := range values.Strings {
		extents[i] = extent{start + s.text, int64(len(text))}
		s.text += int64(len(text))
		_, _ = w.WriteString(text) // Flush repeats the error
	}
	return cmp.Or(w.Flush(), move(held, b, buffer.Bytes(extents), s.file.WriteAt))
}

// Read is the reverse of Write, for elements of a fixed size.
func (s *Spill) Read(held, b nd.Box, values dtype.Values) error {
	return move(held, b, values.Bytes, s.file.ReadAt)
}

// File returns the temporary file, for bytes that are no values.
func (s *Spill) File() *os.File { return s.file.File }

// move reads or writes a box, with ReadAt or WriteAt.
func move(held, b nd.Box, data []byte, do func([]byte, int64) (int, error)) error {
	// Whole axes at the end make one run with the axis before them.
	outer := len(b.Shape) - 1
	for outer > 0 && b.Shape[outer] == held.Shape[outer] {
		outer--
	}
	strides, size := nd.Strides(held.Shape), int64(len(data)/b.Len())
	run, first := b.Shape[outer]*strides[outer]*size, b.Within(held).Base
	for at := range nd.Whole(b.Shape[:outer]).Positions() {
		if _, err := do(data[:run], (first+nd.Offset(at, strides))*size); err != nil {
			return err
		}
		data = data[run:]
	}
	return nil
}

// drain gives use all n values, about the given memory at a time, and empties the spill.
func (s *Spill) drain(ctx context.Context, n int, memory int64, use func(dtype.Values) error) error {
	s.text = 0
	size := cmp.Or(s.t.Size(), extentBytes)
	step := max(int(memory)/size, 1)
	scratch := buffer.Get(step * size)
	defer buffer.Put(scratch)
	for at := 0; at < n; at += step {
		data := scratch[:min(step, n-at)*size]
		_, err := s.file.ReadAt(data, int64(at*size))
		if err == nil && s.t.Size() == 0 {
			err = s.drainText(buffer.As[extent](data), memory, use)
		} else if err == nil {
			err = use(dtype.Values{Bytes: data})
		}
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Spill) drainText(extents []extent, memory int64, use func(dtype.Values) error) error {
	for len(extents) > 0 {
		n, size := 0, int64(0)
		for ; n < len(extents) && size < memory; n++ {
			size += extents[n].length
		}
		texts, err := s.readText(extents[:n], size)
		if err != nil {
			return err
		}
		if err := use(dtype.Values{Strings: texts}); err != nil {
			return err
		}
		extents = extents[n:]
	}
	return nil
}

// readText reads strings of the given total size, neighbors in one call.
func (s *Spill) readText(extents []extent, size int64) ([]string, error) {
	data := buffer.Get(int(size))
	defer buffer.Put(data)
	for i, rest := 0, data; len(rest) > 0; {
		run := extent{offset: extents[i].offset}
		for ; i < len(extents) && extents[i].offset == run.offset+run.length; i++ {
			run.length += extents[i].length
		}
		if _, err := s.file.ReadAt(rest[:run.length], run.offset); err != nil {
			return nil, err
		}
		rest = rest[run.length:]
	}
	texts, rest := make([]string, len(extents)), string(data)
	for i, e := range extents {
		texts[i], rest = rest[:e.length], rest[e.length:]
	}
	return texts, nil
}
