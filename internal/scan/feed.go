package scan

import (
	"context"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
)

// A WriteFunc is such as an array's Write or DryRun.
type WriteFunc func(context.Context, index.Picks, dtype.Values) error

// Feed gives write the view's values for the picked elements of dst, which have its shape and type.
func (r *Reader) Feed(ctx context.Context, dst *core.Array, picks index.Picks, write WriteFunc) error {
	defer r.progress.Finish()
	limit := max(r.job.Memory.Size()/r.tiling.ElementBytes, 1)
	return feed(ctx, dst, picks, limit, r.Read, func(ctx context.Context, picks index.Picks, values dtype.Values) error {
		defer r.count(element.Len(dst.Type, values))
		return write(ctx, picks, values)
	})
}

// Feed gives write the values that a spill holds for the picked elements of dst, in the given memory.
func (s *Spill) Feed(ctx context.Context, dst *core.Array, picks index.Picks, memory int64, write WriteFunc) error {
	read := func(_ context.Context, t Tile) error {
		return move(nd.Whole(picks.Shape()), t.Box, t.Values.Bytes, s.file.ReadAt)
	}
	return feed(ctx, dst, picks, element.Fitting(dst.Type, memory), read, write)
}

// feed goes by tiles that divide no object, so that each is written once. They have at most limit elements, or one object.
func feed(ctx context.Context, dst *core.Array, picks index.Picks, limit int64, read func(context.Context, Tile) error, write WriteFunc) error {
	if err := picks.CheckCount(); err != nil {
		return err
	}
	var buf element.Buffer
	for b := range picks.Blocks(nd.Whole(picks.Shape()), dst.Grid, limit) {
		t := Tile{Box: b, Values: buf.Take(dst.Type, b.Len())}
		if err := read(ctx, t); err != nil {
			return err
		}
		if err := write(ctx, picks.Part(b), t.Values); err != nil {
			return err
		}
	}
	return nil
}
