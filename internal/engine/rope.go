package engine

import (
	"bufio"
	"bytes"
	"io"
	"slices"

	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/format/chain"
)

// A rope is encoded bytes in pieces, so that a shard is never copied together.
type rope []chain.Data

func (r rope) size() (n int64) {
	for _, d := range r {
		n += int64(len(d.Bytes))
	}
	return n
}

func (r rope) release() {
	for _, d := range r {
		d.Release()
	}
}

// holding makes r keep scratch space that its pieces may lie in.
func (r rope) holding(d chain.Data) rope {
	if r == nil {
		d.Release()
		return nil
	}
	return append(r, chain.Data{Scratch: d.Scratch})
}

func (r rope) equal(b []byte) bool {
	for _, d := range r {
		var ok bool
		if b, ok = bytes.CutPrefix(b, d.Bytes); !ok {
			return false
		}
	}
	return len(b) == 0
}

// flatten moves the pieces into one buffer.
func (r rope) flatten() chain.Data {
	flat := buffer.Get(int(r.size()))[:0]
	for _, d := range r {
		flat = append(flat, d.Bytes...)
	}
	r.release()
	return chain.Data{Bytes: flat, Scratch: flat}
}

// compact frees scratch space that is mostly empty, while it is still in the
// processor's cache for the next chunk.
func compact(d chain.Data) chain.Data {
	if len(d.Bytes) >= cap(d.Scratch)*3/4 {
		return d
	}
	return rope{d}.flatten()
}

// A value is a rope as a store.Value.
type value struct {
	pieces rope
	starts []int64 // of each piece, and then the size
}

func (r rope) value() *value {
	v := &value{make(rope, 0, len(r)), make([]int64, 1, len(r)+1)}
	for _, d := range r {
		if len(d.Bytes) > 0 {
			v.pieces = append(v.pieces, d)
			v.starts = append(v.starts, v.Size()+int64(len(d.Bytes)))
		}
	}
	return v
}

func (v *value) Size() int64 { return v.starts[len(v.starts)-1] }

func (v *value) ReadAt(p []byte, offset int64) (n int, err error) {
	i, _ := slices.BinarySearch(v.starts, offset+1)
	for i--; n < len(p) && i < len(v.pieces); i++ {
		n += copy(p[n:], v.pieces[i].Bytes[offset+int64(n)-v.starts[i]:])
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (v *value) WriteTo(w io.Writer) (int64, error) {
	if len(v.pieces) == 1 {
		n, err := w.Write(v.pieces[0].Bytes)
		return int64(n), err
	}
	// Small pieces share a write; large ones pass through.
	joined := bufio.NewWriterSize(w, int(min(v.Size(), 64<<10)))
	var written int64
	for _, d := range v.pieces {
		n, err := joined.Write(d.Bytes)
		written += int64(n)
		if err != nil {
			return written, err
		}
	}
	return written, joined.Flush()
}
