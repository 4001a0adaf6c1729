package zarr

import (
	"context"

	"github.com/zarr/zarr/internal/core"
)

// A Writer takes slices along an array's first axis as they come, as frames do from a
// camera, and writes each shard once. It grows the array when they pass its end. It
// is not safe for concurrent use.
//
// Slices wait until they complete a row of shards: in memory up to 256 MiB, or the
// bound of [WithMemory], and otherwise in a temporary file. Elements of variable length
// always wait in memory.
type Writer[T any] struct{ w *core.Writer }

// NewWriter returns a writer whose first slice has the position start. To append, that is a.Shape()[0].
func NewWriter[T any](ctx context.Context, a *Array, start int64) (*Writer[T], error) {
	w, err := a.core().NewWriter(ctx, start)
	if err == nil {
		_, err = fromGo[T](w.Type(), nil)
	}
	if err != nil {
		return nil, err
	}
	return &Writer[T]{w}, nil
}

// Write takes one or more whole slices, in C order, and does not keep values. Once
// storing has failed, every later call fails.
func (w *Writer[T]) Write(ctx context.Context, values []T) error {
	src, err := fromGo(w.w.Type(), values)
	if err != nil {
		return err
	}
	return w.w.Write(ctx, src)
}

// Close stores the slices that still wait. Calling it again does nothing.
func (w *Writer[T]) Close(ctx context.Context) error { return w.w.Close(ctx) }
