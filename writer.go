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
// Slices wait until they complete a row of shards: in memory up to 256 MiB, or the
// bound of [WithMemory], and otherwise in a temporary file. Elements of variable length
// always wait in memory. A slice that has been accepted waits until it is stored, so
// after an error or a cancellation the same call can be made again. That cannot mend
// [ErrClash] from a shape that another writer has changed, or the refusal of a filter that
// judges a value by its neighbors, such as delta, which comes only when they are stored.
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

// Write takes one or more whole slices, in C order, and does not keep values. If it fails,
// it has accepted none of them, except those in rows of shards that it completed and
// stored first: [Writer.Position] tells where to go on.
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

// Position returns the position of the next slice. Those before it have been accepted.
func (w *Writer[T]) Position() int64 { return w.w.Position() }

// Flush stores the slices that wait, so that readers see them. Their shards are written
// again when more slices follow.
func (w *Writer[T]) Flush(ctx context.Context) error { return w.w.Flush(ctx) }

// Close stores the slices that still wait. If that fails the writer stays open and keeps
// them. Once it has succeeded, calling it again does nothing.
func (w *Writer[T]) Close(ctx context.Context) error { return w.w.Close(ctx) }
