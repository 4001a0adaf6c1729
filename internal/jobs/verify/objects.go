package verify

import (
	"context"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/scan"
)

// checkArrays decodes all that the arrays store.
func (v *verifier) checkArrays(ctx context.Context, job *scan.Job) error {
	readers := make([]*scan.Reader, len(v.found))
	for i, a := range v.found {
		// That includes what lies past the edge, since a read of less may leave compressed blocks out.
		padded := make([]int64, len(a.Shape))
		for axis, length := range a.Shape {
			if length > 0 {
				start, last := a.Grid[axis].Cell(a.Grid[axis].Find(length - 1))
				padded[axis] = start + last
			}
		}
		readers[i] = job.Reader(scan.Select(a, index.Box(nil, padded)))
	}
	return budget.NewPool(scan.ViewsAtOnce).Each(ctx, len(readers), func(i int) error {
		v.checkObjects(ctx, v.found[i], readers[i])
		return context.Cause(ctx)
	})
}

func (v *verifier) checkObjects(ctx context.Context, a *core.Array, r *scan.Reader) {
	listed, err := r.Stored(ctx, func(scan.Tile) {}, func(o scan.Object, chunks int64) error {
		switch {
		case o.Picked:
			v.failed(ctx, a.Key(o.Key), o.Failure)
			if o.Failure != nil {
				chunks = 0
			}
			v.count(func(t *Totals) {
				t.Chunks += chunks
				t.Bytes += o.Size
			})
		case o.IsChunk:
			v.addf(Stray, a.Key(o.Key), "a chunk outside the shape %s", nd.Format(a.Shape))
		default:
			v.checkFile(ctx, a.Key(""), o.Key, a.Node)
		}
		return nil
	})
	v.count(func(t *Totals) { t.Listed = t.Listed && listed })
	v.failed(ctx, a.Key(""), err)
	if err != nil && ctx.Err() == nil && a.Parted() {
		v.addf(Unreadable, a.Key(""), "its chunks were checked only up to the first manifest or partition that failed")
	}
	if origin := make([]int64, len(a.Shape)); a.StoredKey(origin) != a.Keys.Key(origin) {
		v.addf(Nonstandard, a.Key(a.Node.Name()),
			`the chunks have keys such as %s, but dimension_separator is not "/", so other readers see only fill`, a.StoredKey(origin))
	}
}
