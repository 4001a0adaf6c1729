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
// It goes by tiles that divide no object, so that each is written once.
func (r *Reader) Feed(ctx context.Context, dst *core.Array, picks index.Picks, write WriteFunc) error {
	defer r.progress.Finish()
	if err := picks.CheckCount(); err != nil {
		return err
	}
	var buf element.Buffer
	for b := range picks.Blocks(nd.Whole(picks.Shape()), dst.Grid, max(r.job.Memory.Size()/r.tiling.ElementBytes, 1)) {
		t := Tile{Box: b, Values: buf.Take(dst.Type, b.Len())}
		if err := r.Read(ctx, t); err != nil {
			return err
		}
		if err := write(ctx, picks.Part(b), t.Values); err != nil {
			return err
		}
		r.count(b.Len())
	}
	return nil
}
