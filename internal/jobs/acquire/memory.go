package acquire

import (
	"fmt"
	"math"
	"runtime"
	"runtime/metrics"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/zarrerr"
)

// Sizes are floats here, since those of a layout that is refused may overflow.

const (
	defaultMemory = 256 << 20
	heapShare     = 7.0 / 8 // of the bound; the rest is for gaps in the heap, and Go's own memory

	rounding   = 9.0 / 8  // by which a buffer may be larger than was asked for
	taskBytes  = 64 << 10 // for a slab's goroutine, which also keeps those few
	chunkExtra = 1 << 10  // for a chunk's headers, and its entries in lists
)

// An account counts a stream's memory. The crew's lock guards it.
type account struct {
	held, limit, bound int64

	// The backlog is the values of full slabs. Their buffers stay in a pool while
	// those of encoded chunks take their place in held, so they have a limit of their own.
	backlog, backlogLimit int64
}

func (a *account) hasRoom(bytes int64) bool {
	return a.held+bytes <= a.limit && a.backlog <= a.backlogLimit
}

// stackBytes returns the memory of the values of a box.
func (l *level) stackBytes(shape []int64) float64 {
	return nd.Volume(shape)*float64(l.Type.Size())*rounding + taskBytes
}

// encodedBytes returns the memory of the chunks of a box, if they do not compress.
func (l *level) encodedBytes(shape []int64) float64 {
	bytes := float64(l.codecs.Bytes())*rounding + chunkExtra
	for axis, length := range shape {
		bytes *= float64(nd.CeilDiv(length, l.chunk[axis]))
	}
	return bytes
}

// slabBytes is what a slab takes until it is encoded. So a task never has to wait for memory.
func (l *level) slabBytes(shape []int64) int64 {
	return int64(l.stackBytes(shape) + l.encodedBytes(shape))
}

// needed returns the memory of the slabs that the frame at a position begins.
func (s *Stream) needed(finest []int64) (bytes int64) {
	for _, l := range s.levels {
		at := l.place(finest)
		if l.slabs.at(at) == nil {
			bytes += l.slabBytes(l.slabs.box(at).Shape)
		}
	}
	return bytes
}

// begun returns how many blocks of a level can be begun and unfinished at once. Once a block
// spans several frames along an axis, that is all of them along the faster axes.
func (s *Stream) begun(l *level, block []int64) float64 {
	count, spans := 1.0, false
	for _, axis := range s.order {
		if spans {
			count *= float64(nd.CeilDiv(l.Shape[axis], block[axis]))
		}
		spans = spans || block[axis] > 1 || axis == l.z && l.thinning > 1
	}
	return count
}

// waiting returns the most memory that slabs and rows hold while they wait for frames, which no task frees.
func (s *Stream) waiting() (bytes float64) {
	for _, l := range s.levels {
		bytes += s.begun(l, l.slabs.shape)*l.stackBytes(l.slabs.shape) + s.begun(l, l.rows.shape)*l.encodedBytes(l.rows.shape)
	}
	return bytes
}

// paired returns the most memory of pairs. It is set aside, since their buffers stay in a pool between uses.
func (s *Stream) paired() (bytes float64) {
	for _, l := range s.levels {
		if l.isPaired() {
			bytes += s.begun(l, l.pairs.shape) * l.stackBytes(l.pairs.shape)
		}
	}
	return bytes
}

// shareMemory divides a bound between the encoders and the frames, or refuses the layout.
func (s *Stream) shareMemory(bound int64) error {
	codecs := s.levels[0].codecs
	worker := 3*float64(codecs.Bytes())*rounding + float64(codecs.Workspace(codecs.Bytes()))
	memory, waiting, paired := float64(bound), s.waiting(), s.paired()
	if least := waiting + paired + worker; least > memory {
		shard, advice := s.levels[0].ShardShape(), "raise it with WithMemory"
		if nd.Volume(shard[:len(shard)-2]) > 1 {
			advice = "let those span fewer frames, or " + advice
		}
		return fmt.Errorf("frames in this order, with chunks of %v and shards of %v, need %.0f MiB of memory, over the %w of %.1f MiB: %s",
			s.levels[0].chunk, shard, math.Ceil(least/(1<<20)), zarrerr.ErrLimit, memory/(1<<20), advice)
	}
	workers := int(max(min(min(memory/4, memory-waiting-paired)/worker, float64(runtime.GOMAXPROCS(0))), 1))
	s.workers, s.encoders = budget.NewLimit(int64(workers)), budget.NewPool(workers)
	// The collector lets the heap grow to twice what is in use, so half is left to it where the layout allows.
	aside := float64(workers)*worker + paired
	s.memory.bound, s.memory.limit = bound, int64(max(waiting, memory/2-aside))
	s.memory.backlogLimit = max(int64(memory*heapShare-aside)-s.memory.limit, 0)
	return nil
}

// collect runs the collector where buffers take over half of the bound, so that garbage would pass it first.
// A program that holds much more keeps the room for garbage that its own memory earns.
func (a *account) collect() {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(samples)
	live, all, bound := float64(samples[0].Value.Uint64()), float64(samples[1].Value.Uint64()), float64(a.bound)
	if all-live > max(bound*heapShare-live, bound/16, live-bound) {
		runtime.GC()
	}
}
