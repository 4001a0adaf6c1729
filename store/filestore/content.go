package filestore

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"os"

	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

const (
	gatherSize = 64 << 10  // smaller pieces are cheaper to copy together than to write one by one
	copySize   = 256 << 10 // the buffer for a value that can only be read
	maxWrite   = 32 << 20  // between two looks at the context
)

// write fills the empty file f with value.
func (s *Store) write(ctx context.Context, f *os.File, value store.Value) error {
	w := &sink{ctx, s.disk, f}
	if source, ok := value.(io.WriterTo); ok {
		if n, err := writeTo(w, source, value.Size()); err != nil || n == value.Size() {
			return err
		}
		// A reader that was read before writes only its remainder. Start over.
		if _, err := f.Seek(0, io.SeekStart); err != nil {
			return err
		}
		if err := f.Truncate(0); err != nil {
			return err
		}
	}
	_, err := io.CopyBuffer(w, storekit.Content(value), make([]byte, min(max(value.Size(), 1), copySize)))
	return err
}

func writeTo(w io.Writer, source io.WriterTo, size int64) (int64, error) {
	if _, onePiece := source.(*bytes.Reader); onePiece {
		return source.WriteTo(w)
	}
	gathered := bufio.NewWriterSize(w, int(min(max(size, 1), gatherSize)))
	n, err := source.WriteTo(gathered)
	if err != nil {
		return n, err
	}
	return n, gathered.Flush()
}

// A sink writes to a file until its context ends.
type sink struct {
	ctx  context.Context
	disk disk
	file *os.File
}

func (s *sink) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		if err = s.ctx.Err(); err == nil {
			var n int
			n, err = s.disk.Write(s.file, p[written:][:min(len(p)-written, maxWrite)])
			written += n
		}
	}
	return written, err
}
