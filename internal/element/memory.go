package element

import (
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
)

// StringHeader is the memory that an element of variable length takes beside its bytes.
const StringHeader = 16

// Memory returns the bytes that values take.
func Memory(v dtype.Values) int64 {
	n := len(v.Bytes)
	for _, s := range v.Strings {
		n += StringHeader + len(s)
	}
	return int64(n)
}

// Expected returns the memory that an element is taken to need before any has been seen.
func Expected(t dtype.Type) int64 {
	if t.Size() == 0 {
		return 128
	}
	return int64(t.Size())
}

// Fitting returns how many elements of t are expected to fit in the given memory, at least one.
func Fitting(t dtype.Type, memory int64) int64 { return max(memory/Expected(t), 1) }

// A Buffer is room for values that is used again and again.
type Buffer struct{ bytes []byte }

// Take returns room for n elements, with arbitrary content, until the next call.
func (b *Buffer) Take(t dtype.Type, n int) dtype.Values {
	if t.Size() == 0 {
		return dtype.Values{Strings: make([]string, n)}
	}
	size := n * t.Size()
	if size > cap(b.bytes) {
		b.bytes = buffer.Make[byte](size)
	}
	return dtype.Values{Bytes: b.bytes[:size:size]}
}

// Scratch returns room for n elements, with arbitrary content, until release is called.
func Scratch(t dtype.Type, n int) (_ dtype.Values, release func()) {
	if t.Size() == 0 {
		return Make(t, n), func() {}
	}
	scratch := buffer.Get(n * t.Size())
	return dtype.Values{Bytes: scratch[:len(scratch):len(scratch)]}, func() { buffer.Put(scratch) }
}
