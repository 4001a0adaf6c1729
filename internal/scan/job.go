package scan

import (
	"context"
	"errors"
	"iter"
	"runtime"
	"sync/atomic"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
)

// ViewsAtOnce is how many views to read side by side, to hide the latency of a store with many small arrays.
const ViewsAtOnce = 8

// A Job is the memory and the progress that the views of one piece of work share.
type Job struct {
	// Memory bounds the values that are held at once, unless one chunk is larger.
	Memory   budget.Limit
	progress progress
}

// NewJob returns a job. report may be nil. It is told, one call at a time, how many bytes of
// values have been dealt with, and out of how many.
func NewJob(memory int64, report func(done, total int64)) *Job {
	return &Job{Memory: budget.NewLimit(memory), progress: progress{report: report}}
}

// tileBytes is the size of the tiles that are read side by side.
func (j *Job) tileBytes() int64 { return j.Memory.Size() / 8 }

// ReadWhole gives use all values of a small view, once there is room for them, for the numbers
// that use may make of them, and for the given bytes of chunks.
func (j *Job) ReadWhole(ctx context.Context, v View, chunks int64, use func(dtype.Values) error) error {
	all := v.Tiling().Box()
	return j.Memory.With(ctx, chunks+bytesOf(all, 16+int64(v.Type().Size())), func() error {
		values := element.Make(v.Type(), all.Len())
		if err := v.Read(ctx, Tile{Box: all, Values: values}); err != nil {
			return err
		}
		return use(values)
	})
}

// A Reader goes through one view, once. It ends by confirming that the source is still the same.
type Reader struct {
	View
	job      *Job
	tiling   Tiling
	progress *Share
	// elementBytes is the memory of an element. For strings it follows what has been read.
	elementBytes atomic.Int64
}

// Reader returns a reader, and adds the view to the job's total.
func (j *Job) Reader(v View) *Reader {
	r := j.reader(v)
	r.progress = j.Expect(r.tiling.Bytes())
	return r
}

func (j *Job) reader(v View) *Reader {
	r := &Reader{View: v, job: j, tiling: v.Tiling()}
	r.elementBytes.Store(r.tiling.ElementBytes)
	return r
}

// finish returns the error of a reader's work, or else confirms the view.
func (r *Reader) finish(ctx context.Context, err error) error {
	r.progress.Finish()
	if err != nil {
		return err
	}
	return r.Confirm(ctx)
}

// count reports that n elements have been dealt with.
func (r *Reader) count(n int) { r.progress.Add(float64(n)*float64(r.tiling.ElementBytes), 0) }

// Stored reads all that is stored, in tiles that may hold fill too. They come to use several at
// once, and last until it returns. Then visit is told of the tiles' object, with the number of its
// chunks and any failure, as it is of all else in the folder. listed is false if only the view's
// own objects were asked for.
func (r *Reader) Stored(ctx context.Context, use func(Tile), visit func(o Object, chunks int64) error) (listed bool, err error) {
	listed, err = eachObject(ctx, r.View, func(ctx context.Context, o Object) error {
		var chunks int64
		if o.Picked && o.Failure == nil {
			chunks, o.Failure = r.readObject(ctx, o, use)
		}
		return visit(o, chunks)
	})
	return listed, r.finish(ctx, err)
}

func (r *Reader) readObject(ctx context.Context, o Object, use func(Tile)) (chunks int64, err error) {
	memory := r.job.tileBytes()
	pieces, chunks, err := r.tiling.pieces(ctx, o, max(memory/r.tiling.ElementBytes, 1))
	if err != nil {
		return 0, err
	}
	return chunks, budget.NewPool(runtime.GOMAXPROCS(0)).Each(ctx, len(pieces), func(i int) error {
		return fit([]*Reader{r}, pieces[i], memory, r.tiling.Blocks, func(b nd.Box, size int64) error {
			return r.job.Memory.With(ctx, bytesOf(b, size), func() error {
				values, release := element.Scratch(r.Type(), b.Len())
				defer release()
				if err := r.read(ctx, b, values, size); err != nil {
					return err
				}
				use(Tile{Box: b, Values: values})
				r.count(b.Len())
				return nil
			})
		})
	})
}

// errTooLarge has a box read again, with more room or in parts.
var errTooLarge = errors.New("the strings are larger than was expected")

func bytesOf(b nd.Box, size int64) int64 { return int64(min(nd.Volume(b.Shape)*float64(size), 1<<60)) }

// read sets the values of a box, whose elements may take the given size. It learns how large strings are.
func (r *Reader) read(ctx context.Context, b nd.Box, values dtype.Values, size int64) error {
	err := r.Read(ctx, Tile{b, values, bytesOf(b, size)})
	expected := r.elementBytes.Load()
	if large := new(core.TooLarge); errors.As(err, &large) {
		r.elementBytes.Store(max(expected, large.ElementBytes*3/2))
		return errTooLarge
	}
	if err == nil && expected > r.tiling.ElementBytes && element.Memory(values) < expected*int64(b.Len())/4 {
		r.elementBytes.Store(max(expected-expected/8, r.tiling.ElementBytes))
	}
	return err
}

// A cutter divides a box into boxes of at most limit elements, as far as it can.
type cutter func(b nd.Box, limit int64) iter.Seq[nd.Box]

// fit calls read for parts of b that take at most the given memory in each reader, unless they
// cannot be cut smaller, and tells it the size of an element. It cuts again where strings turn out large.
func fit(readers []*Reader, b nd.Box, memory int64, cut cutter, read func(b nd.Box, size int64) error) error {
	// Doubling ends the attempts, whatever other reads teach the readers meanwhile.
	for size := int64(0); ; size *= 2 {
		for _, r := range readers {
			size = max(size, r.elementBytes.Load())
		}
		if limit := max(memory/size, 1); !nd.Fits(b.Shape, limit) && first(cut(b, limit)).Len() < b.Len() {
			for part := range cut(b, limit) {
				if err := fit(readers, part, memory, cut, read); err != nil {
					return err
				}
			}
			return nil
		}
		if err := read(b, size); !errors.Is(err, errTooLarge) {
			return err
		}
	}
}

func first(boxes iter.Seq[nd.Box]) (b nd.Box) {
	for b = range boxes {
		break
	}
	return b
}
