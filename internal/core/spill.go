package core

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
)

// A spill is an array of elements of a fixed size in a temporary file, in C order.
// It turns one order of access into another where memory cannot.
type spill struct {
	file  *os.File
	shape []int64
	size  int64
}

func newSpill(t dtype.Type) (*spill, error) {
	file, err := os.CreateTemp("", "gozarr-*")
	if err != nil {
		return nil, fmt.Errorf("the values do not fit in memory, and need a temporary file: %w", err)
	}
	_ = os.Remove(file.Name()) // so that a kill leaves nothing, where the system allows it
	return &spill{file: file, size: int64(t.Size())}, nil
}

func (s *spill) close() {
	if s != nil {
		s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}

// move reads or writes a box, with ReadAt or WriteAt.
func (s *spill) move(b index.Block, data []byte, do func([]byte, int64) (int, error)) (err error) {
	// Whole axes at the end make one run with the axis before them.
	outer := len(b.Shape) - 1
	for outer > 0 && b.Shape[outer] == s.shape[outer] {
		outer--
	}
	strides := nd.Strides(s.shape)
	run := b.Shape[outer] * strides[outer] * s.size
	at := slices.Clone(b.Origin)
	for ; len(data) > 0 && err == nil; data = data[run:] {
		_, err = do(data[:run], nd.Offset(at, strides)*s.size)
		for axis := outer - 1; axis >= 0; axis-- {
			if at[axis]++; at[axis] < b.Origin[axis]+b.Shape[axis] {
				break
			}
			at[axis] = b.Origin[axis]
		}
	}
	return err
}

// stringBytes is what an element of variable length is taken to need.
const stringBytes = 128

// Fitting returns how many elements of t fit in the given memory, at least one.
func Fitting(t dtype.Type, memory int64) int64 {
	if t.Size() == 0 {
		return max(memory/stringBytes, 1)
	}
	return max(memory/int64(t.Size()), 1)
}

// A Buffer is room for values that is used again and again.
type Buffer struct{ values dtype.Values }

// Take returns room for n elements, with arbitrary content, until the next call.
func (b *Buffer) Take(t dtype.Type, n int) dtype.Values {
	if t.Size() == 0 {
		return dtype.Values{Strings: make([]string, n)}
	}
	if n *= t.Size(); n > cap(b.values.Bytes) {
		b.values.Bytes = buffer.Make[byte](n)
	}
	return dtype.Values{Bytes: b.values.Bytes[:n:n]}
}

// CheckCount fails for a selection whose elements cannot be counted.
func CheckCount(picks index.Picks) error {
	if n, ok := picks.Len(); !ok || n > math.MaxInt64/1024 {
		return errors.New("the selection has more than 2^53 elements: take it in parts")
	}
	return nil
}
