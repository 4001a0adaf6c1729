package scan

import (
	"context"
	"errors"
	"iter"
	"math"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
)

// The size of strings shows only once they are decoded. So a reader goes by those that it has
// seen, a read has a bound on their bytes, and a box that passes it is cut smaller.

// An attempt is a box that is about to be read.
type attempt struct {
	nd.Box
	size  int64 // what an element is expected to take
	bytes int64 // the memory to hold for it
	room  int64 // what its strings may take before the read is given up
}

// errTooLarge has a box read again, with more room or in parts.
var errTooLarge = errors.New("the strings are larger than was expected")

func bytesOf(b nd.Box, size int64) int64 { return int64(min(nd.Volume(b.Shape)*float64(size), 1<<60)) }

// A cutter divides a box into boxes of at most limit elements, as far as it can.
type cutter func(b nd.Box, limit int64) iter.Seq[nd.Box]

func first(boxes iter.Seq[nd.Box]) (b nd.Box) {
	for b = range boxes {
		break
	}
	return b
}

// fit calls read for parts of b that take at most the given memory in each reader, unless they
// cannot be cut smaller. It cuts again where strings turn out large.
func fit(readers []*Reader, b nd.Box, memory int64, cut cutter, read func(attempt) error) error {
	// Doubling ends the attempts, whatever other reads teach the readers meanwhile.
	for size := int64(0); ; size *= 2 {
		measured, oneChunk := true, false
		for _, r := range readers {
			size = max(size, r.elementBytes.Load())
			measured = measured && r.measured.Load()
			oneChunk = oneChunk || nd.Fits(b.Shape, r.chunkLen)
		}
		if limit := max(memory/size, 1); !nd.Fits(b.Shape, limit) && first(cut(b, limit)).Len() < b.Len() {
			for part := range cut(b, limit) {
				if err := fit(readers, part, memory, cut, read); err != nil {
					return err
				}
			}
			return nil
		}
		// To give up wastes a download, so the room is generous.
		a := attempt{Box: b, size: size, bytes: bytesOf(b, size)}
		a.room = max(4*a.bytes, 1<<20)
		if !measured {
			a.bytes, a.room = max(a.bytes, memory), math.MaxInt64
		}
		if !oneChunk {
			a.room = min(a.room, max(memory, a.bytes))
		}
		if err := read(a); !errors.Is(err, errTooLarge) {
			return err
		}
	}
}

// read sets the values of a box, and learns how large strings are.
func (r *Reader) read(ctx context.Context, a attempt, values dtype.Values) error {
	err := r.Read(ctx, Tile{a.Box, values, a.room})
	if large, ok := errors.AsType[*core.TooLarge](err); ok {
		r.learn(large.ElementBytes)
		return errTooLarge
	} else if err == nil && r.Type().Size() == 0 {
		r.learn(nd.CeilDiv(element.Memory(values), int64(a.Len())))
	}
	return err
}

// learn takes a size with a margin. It forgets large ones slowly, since more may follow.
func (r *Reader) learn(size int64) {
	size = size * 3 / 2
	if before := r.elementBytes.Load(); r.measured.Load() {
		size = max(size, before-before/8)
	}
	r.elementBytes.Store(size)
	r.measured.Store(true)
}
