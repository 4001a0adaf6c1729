package engine

import (
	"bytes"
	"io"
	"slices"

	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/stores/storekit"
)

// A value is a rope as a store.Value.
type value struct {
	strands rope
	starts  []int64     // of each strand, and then the size
	old     io.ReaderAt // holds the strands that are not in memory
}

func (r rope) value(old io.ReaderAt) *value {
	v := &value{make(rope, 0, len(r)), make([]int64, 1, len(r)+1), old}
	for _, s := range r {
		last := len(v.strands) - 1
		switch {
		case s.size() == 0:
		case s.old.Length > 0 && last >= 0 && v.strands[last].endsAt(s.old.Offset):
			v.strands[last].old.Length += s.old.Length
			v.starts[last+1] += s.old.Length
		default:
			v.strands = append(v.strands, s)
			v.starts = append(v.starts, v.Size()+s.size())
		}
	}
	return v
}

// endsAt reports whether s is a run of the old object that ends at an offset.
func (s *strand) endsAt(offset int64) bool {
	return s.old.Length > 0 && s.old.Offset+s.old.Length == offset
}

func (v *value) Size() int64 { return v.starts[len(v.starts)-1] }

// equals reports whether v is known to be what the old object holds.
func (v *value) equals(old source) bool {
	if v.Size() != old.size {
		return false
	}
	for i, s := range v.strands {
		switch start := v.starts[i]; {
		case s.old.Length > 0:
			if s.old.Offset != start {
				return false
			}
		case old.mem != nil:
			if !bytes.HasPrefix(old.mem[start:], s.Bytes) {
				return false
			}
		case !holds(old.file, start, s.Bytes):
			return false
		}
	}
	return true
}

func holds(file io.ReaderAt, offset int64, want []byte) bool {
	found := buffer.Get(len(want))
	defer buffer.Put(found)
	n, _ := file.ReadAt(found, offset)
	return bytes.Equal(found[:n], want)
}

func (v *value) ReadAt(p []byte, offset int64) (n int, err error) {
	i, _ := slices.BinarySearch(v.starts, offset+1)
	for i--; n < len(p) && i < len(v.strands); i++ {
		s, within := &v.strands[i], offset+int64(n)-v.starts[i]
		if s.old.Length == 0 {
			n += copy(p[n:], s.Bytes[within:])
			continue
		}
		part := p[n:][:min(int64(len(p)-n), s.old.Length-within)]
		got, err := v.old.ReadAt(part, s.old.Offset+within)
		n += got
		if got < len(part) {
			return n, storekit.Early(err)
		}
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// WriteTo hands over a run of the old object as a section, which a store can read into a buffer of its own.
func (v *value) WriteTo(w io.Writer) (written int64, err error) {
	for _, s := range v.strands {
		var n int64
		if s.old.Length > 0 {
			n, err = io.Copy(w, io.NewSectionReader(v.old, s.old.Offset, s.old.Length))
		} else {
			n, err = bytes.NewReader(s.Bytes).WriteTo(w)
		}
		written += n
		if n < s.size() || err != nil {
			return written, storekit.Early(err)
		}
	}
	return written, nil
}
