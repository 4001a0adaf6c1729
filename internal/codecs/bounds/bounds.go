// Package bounds holds a bytes-to-bytes codec to the size of its input, so that
// what a chunk claims or expands to cannot exhaust memory.
package bounds

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/base/fault"
)

// trusted is how much is allocated on the word of a chunk's own header.
const trusted = 16 << 20

// A Size is what a decoded chunk may measure.
type Size struct {
	max   int
	exact bool
	limit int64 // the caller's limit, if it is that which sets max
}

// Of returns the size of a bytes-to-bytes codec's input.
func Of(in codec.Spec, env codec.Env) (Size, error) {
	if !in.Serialized {
		return Size{}, errors.New("it takes bytes, so it has to follow the array-to-bytes codec")
	}
	// No slice is longer than this, and a margin can be added without overflow.
	const longest = min(1<<48, math.MaxInt-1<<20)
	s := Size{max: int(min(in.MaxSize, longest)), exact: in.Exact}
	if in.MaxSize >= env.MaxChunk() {
		s.limit = env.MaxChunk()
		if !in.Exact {
			// The margins of a long list of compressors would compound without end.
			s.max = int(min(int64(s.max), Add(Add(s.limit, s.limit), 1<<16)))
		}
	}
	return s, nil
}

// Exactly returns the size of n bytes.
func Exactly(n int) Size { return Size{max: n, exact: true} }

// AtMost returns the size of up to n bytes.
func AtMost(n int) Size { return Size{max: n} }

// Limited returns the size of up to a caller's limit, past which errors match [fault.ErrLimit].
func Limited(limit int64) Size { return Size{max: int(limit), limit: limit} }

// Max returns the largest length that is allowed.
func (s Size) Max() int { return s.max }

// Trusts reports whether n bytes may be allocated before they have been decoded.
// A size that is not exact can be gigabytes for a chunk of a few bytes.
func (s Size) Trusts(n int) bool { return s.exact || n <= trusted }

// Check returns an error unless the whole decoded chunk may have n bytes.
func (s Size) Check(n uint64) error {
	switch want := uint64(s.max); {
	case n == want, n < want && !s.exact:
		return nil
	case n > want && s.limit > 0:
		return fault.Limit(fmt.Sprintf("a decoded chunk of %d bytes", n), s.limit)
	case s.exact:
		return fmt.Errorf("it decodes to %d bytes, but %d are expected", n, want)
	default:
		return fmt.Errorf("it decodes to %d bytes, but at most %d are expected", n, want)
	}
}

// Exceeded returns the error for a decoding that was stopped for passing Max.
func (s Size) Exceeded() error {
	if s.limit > 0 {
		return fault.Limit("the decoded chunk", s.limit)
	}
	return fmt.Errorf("it decodes to more than the %d bytes expected", s.max)
}

// Read appends the rest of r to dst, and fails once dst would pass Max. What was
// read before an error is returned with it.
func (s Size) Read(dst []byte, r io.Reader) ([]byte, error) {
	probe := buffer.Get(1)
	defer buffer.Put(probe)
	for {
		// With dst full, one more byte tells whether there is any reason to grow it.
		room := dst[len(dst):min(cap(dst), s.max)]
		full := len(room) == 0
		if full {
			room = probe
		}
		n, err := r.Read(room)
		switch {
		case !full:
			dst = dst[:len(dst)+n]
		case n > 0 && len(dst) == s.max:
			return dst, s.Exceeded()
		case n > 0:
			dst = append(s.Grow(dst, 1), probe[0])
		}
		if err == io.EOF {
			return dst, nil
		} else if err != nil {
			return dst, err
		}
	}
}

// Grow returns dst with room for at least n more bytes. It goes straight to an
// exact size, and otherwise doubles.
func (s Size) Grow(dst []byte, n int) []byte {
	if cap(dst)-len(dst) >= n {
		return dst
	}
	more := s.max - len(dst)
	if !s.exact {
		more = min(more, max(len(dst), 4096))
	}
	return slices.Grow(dst, max(n, more))
}

// Compressed describes the output of a compressor that receives in. The margin is
// wide because it has to hold for other programs' encoders too: fixed Huffman codes
// add an eighth to noise, snappy a sixth, and headers may hold names.
func Compressed(in codec.Spec) codec.Spec {
	return in.Bytes(Add(in.MaxSize, in.MaxSize/4+1024), false)
}

// Add returns the sum of two sizes, or the largest int64 if that overflows.
func Add(a, b int64) int64 { return a + min(b, math.MaxInt64-a) }

// Workspace is the trait of a codec that needs factor times the size of a chunk, up to most.
func Workspace(factor, most int64) func(size int64) int64 {
	return func(size int64) int64 { return min(factor*min(size, most), most) }
}
