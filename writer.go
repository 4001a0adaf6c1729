package zarr

import (
	"context"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/jobs/appender"
)

// A Writer takes slices along an array's first axis as they come, as frames do from a
// camera, and writes each shard once. It grows the array when they pass its end. It
// is not safe for concurrent use.
//
// Slices wait until they complete a row of shards. With all that it has encoded, a Writer
// holds at most 256 MiB, or the bound of [WithMemory]: a row of more than half of that waits
// in a temporary file, and a large shard is put together in another. Only what a codec takes
// as a whole, such as one chunk, is held even if it is too large, and so are elements of
// variable length.
//
// A slice that has been accepted waits until it is stored, so after an error or a
// cancellation the same call can be made again. That cannot mend [ErrClash] from a shape
// that another writer has changed, or the refusal of a filter that judges a value by its
// neighbors, such as delta, which comes only when they are stored.
type Writer[T any] struct{ w *appender.Writer }

// NewWriter returns a writer whose first slice has the position start. To append, that is a.Shape()[0].
// If another writer has appended since, the error matches [ErrClash], and a has the new shape.
// T is as for [Append], so it is byte only for an array whose elements have one byte.
func NewWriter[T any](ctx context.Context, a *Array, start int64) (*Writer[T], error) {
	w, err := appender.New(ctx, a.core(), start)
	if err == nil {
		_, err = countedFromGo[T](w.Type(), nil)
	}
	if err != nil {
		return nil, err
	}
	return &Writer[T]{w}, nil
}

// Write takes one or more whole slices, in C order, and does not keep values. A slice of
// three or more axes may also come as whole planes, which are its last two axes.
//
// If Write fails, it has accepted none of the values, except those in rows of shards that it
// completed and stored first. [Writer.Position] has then moved, and tells where to go on.
func (w *Writer[T]) Write(ctx context.Context, values []T) error {
	src, err := fromGo(w.w.Type(), values)
	if err != nil {
		return err
	}
	return w.w.Write(ctx, src)
}

// WriteValues is [Writer.Write] for elements that are at hand as bytes, whatever T is.
func (w *Writer[T]) WriteValues(ctx context.Context, values dtype.Values) error {
	src, err := checked(w.w.Type(), values)
	if err != nil {
		return err
	}
	return w.w.Write(ctx, src)
}

// Position returns the position of the first slice that is not complete. Those before it have been accepted.
func (w *Writer[T]) Position() int64 { return w.w.Position() }

// Flush stores the complete slices that wait, so that readers see them. Their shards are
// written again when more slices follow.
func (w *Writer[T]) Flush(ctx context.Context) error { return w.w.Flush(ctx) }

// Close stores the slices that still wait. If that fails, or the last one lacks planes, it
// returns an error, and the writer stays open and keeps what is not stored. Once it has
// succeeded, calling it again does nothing.
func (w *Writer[T]) Close(ctx context.Context) error { return w.w.Close(ctx) }
