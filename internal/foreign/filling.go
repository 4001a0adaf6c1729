package foreign

import (
	"context"
	"io"

	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/stores/reference"
)

// A filling is a range of a chunk that has a Fill. It makes the chunk at the first
// Read, by when the reader has found room for it in its budget.
type filling struct {
	ctx       context.Context
	chunk     Chunk
	next, end int64
	made      []byte // unless the reader took all at once
}

func (f *filling) Read(p []byte) (int, error) {
	if f.next == f.end {
		return 0, io.EOF
	}
	if size := f.chunk.Length; f.made == nil {
		if f.end-f.next == size && int64(len(p)) >= size {
			if err := f.chunk.Fill(f.ctx, p[:size]); err != nil {
				return 0, reference.Required(err)
			}
			f.next = f.end
			return int(size), nil
		}
		made := buffer.Get(int(size))
		if err := f.chunk.Fill(f.ctx, made); err != nil {
			return 0, reference.Required(err)
		}
		f.made = made
	}
	n := copy(p, f.made[f.next:f.end])
	f.next += int64(n)
	return n, nil
}

func (f *filling) Close() error {
	buffer.Put(f.made)
	f.made, f.next = nil, f.end
	return nil
}
