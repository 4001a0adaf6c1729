package scan

import (
	"context"
	"runtime"
	"sync/atomic"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/budget"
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
	measured     atomic.Bool // it is no longer a guess
	chunkLen     int64       // the elements of the view in one chunk, at most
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
	r.measured.Store(v.Type().Size() > 0)
	r.chunkLen = int64(nd.Volume(r.tiling.Cell(r.tiling.Chunks)))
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
		return fit([]*Reader{r}, pieces[i], memory, r.tiling.Blocks, func(a attempt) error {
			return r.job.Memory.With(ctx, a.bytes, func() error {
				values, release := element.Scratch(r.Type(), a.Len())
				defer release()
				if err := r.read(ctx, a, values); err != nil {
					return err
				}
				use(Tile{Box: a.Box, Values: values})
				r.count(a.Len())
				return nil
			})
		})
	})
}
