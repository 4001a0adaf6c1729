package engine

import (
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/format/chain"
)

// A rope is encoded bytes in strands, so that a shard is never copied together.
type rope []strand

// A strand is bytes in memory, or else a run of the old object that has not been read.
type strand struct {
	chain.Data
	old codec.Extent
}

func ropeOf(d chain.Data) rope { return rope{{Data: d}} }

func strandOf(s source) strand {
	if s.mem != nil {
		return strand{Data: chain.Data{Bytes: s.mem}}
	}
	return strand{old: codec.Extent{Offset: s.offset, Length: s.length}}
}

func (s *strand) size() int64 { return int64(len(s.Bytes)) + s.old.Length }

func (r rope) size() (n int64) {
	for i := range r {
		n += r[i].size()
	}
	return n
}

func (r rope) release() {
	for i := range r {
		r[i].Release()
	}
}

// holding makes r keep scratch space that its strands may lie in.
func (r rope) holding(scratch []byte) rope {
	if r == nil {
		buffer.Put(scratch)
		return nil
	}
	return append(r, strand{Data: chain.Data{Scratch: scratch}})
}

// flatten moves the strands, which are all in memory, into one buffer.
func (r rope) flatten() chain.Data {
	flat := buffer.Get(int(r.size()))[:0]
	for i := range r {
		flat = append(flat, r[i].Bytes...)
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
	return ropeOf(d).flatten()
}
