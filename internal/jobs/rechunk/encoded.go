package rechunk

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/scan"
	"github.com/zarr/zarr/store"
)

// checkDecodes reads the values of b, whose bytes are about to be copied as they are. A link
// in a stranger's store would otherwise carry any file of the user's out with the copy.
func (r *run) checkDecodes(ctx context.Context, w *worker, b nd.Box) error {
	for part := range b.Split(nd.Regular(r.checked)) {
		if err := r.readSource(ctx, frame{Box: part}, w.other.Take(r.To.Type, part.Len())); err != nil {
			return err
		}
	}
	return nil
}

// moveChunks puts encoded chunks into other objects.
func (r *run) moveChunks(ctx context.Context, tasks []nd.Box, around nd.Box) error {
	chunk, grid := r.source.cell, nd.Regular(r.source.cell)
	// corners selects the first element of each chunk of b, with its place among those of around.
	corners := func(b nd.Box, origin func(axis int) int64) nd.Selection {
		sel := b.Cells(grid).Within(around.Cells(grid))
		for i := range sel.Dims {
			sel.Dims[i].Start, sel.Dims[i].Step = origin(i)+b.Origin[i], chunk[i]
		}
		return sel
	}
	chunks, err := r.array.Core.ReadEncoded(ctx, corners(around, func(axis int) int64 { return r.tiling.Picks[axis].Start }))
	if err != nil {
		return err
	}
	return r.to.Budget().Each(ctx, len(tasks), func(i int) error {
		return r.to.WriteEncoded(ctx, corners(tasks[i], func(int) int64 { return 0 }), chunks)
	})
}

// moveObject copies the object that holds b as it is.
func (r *run) moveObject(ctx context.Context, b nd.Box) error {
	source, from, err := r.from.(scan.Locator).Locate(ctx, b)
	if err != nil {
		return err
	}
	to := b.Cells(r.grid).Origin
	got, err := source.GetObject(ctx, from)
	if err != nil {
		return err
	} else if got == nil {
		return r.to.PutObject(ctx, to, nil)
	}
	defer got.Body.Close()
	value, done, err := r.hold(ctx, got)
	if err != nil {
		return fmt.Errorf("read %s: %w", source.Key(source.Keys.Key(from)), err)
	}
	defer done()
	return r.to.PutObject(ctx, to, value)
}

// hold makes an object one that can be read again: in memory, or in a temporary file if
// it is too large for that.
func (r *run) hold(ctx context.Context, got *store.Object) (_ store.Value, done func(), err error) {
	if float64(got.Length) <= r.room/2 {
		if err := r.holding.Take(ctx, got.Length); err != nil {
			return nil, nil, err
		}
		data := buffer.Get(int(got.Length))
		done = func() {
			buffer.Put(data)
			r.holding.Give(got.Length)
		}
		if _, err := io.ReadFull(got.Body, data); err != nil {
			done()
			return nil, nil, err
		}
		return bytes.NewReader(data), done, nil
	}
	return scan.OnDisk(got, r.TempDir)
}
