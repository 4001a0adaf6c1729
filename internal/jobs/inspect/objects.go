package inspect

import (
	"context"
	"errors"
	"strings"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd/index"
)

// checkObjects decodes all that an array stores.
func (v *verifier) checkObjects(ctx context.Context, a *core.Array, m *meter) {
	path := strings.TrimSuffix(a.Engine.Path, "/")
	visit := func(ctx context.Context, o core.Object, err error) error {
		switch key := meta.Join(path, o.Key); {
		case err != nil:
			v.failed(ctx, key, err)
		case o.Inside:
			chunks, err := v.decode(ctx, a, o, m)
			if v.failed(ctx, key, err); err != nil {
				chunks = 0
			}
			v.count(func(t *Totals) { t.Chunks, t.Bytes = t.Chunks+chunks, t.Bytes+o.Size })
		case o.IsChunk:
			v.addf(Stray, key, "a chunk outside the shape %s", FormatPosition(a.Shape))
		default:
			v.checkFile(ctx, path, o.Key, a.Node)
		}
		return nil
	}
	err := list(ctx, a, visit)
	if errors.Is(err, errUnlisted) {
		v.count(func(t *Totals) { t.Listed = false })
		err = probe(ctx, a, index.Box(nil, a.Shape), visit)
	}
	v.failed(ctx, path, err)
	if origin := make([]int64, len(a.Shape)); a.StoredKey(origin) != a.Keys.Key(origin) {
		v.addf(Nonstandard, meta.Join(path, a.Node.Name()),
			`the chunks have keys such as %s, but dimension_separator is not "/", so other readers see only fill`, a.StoredKey(origin))
	}
}

// decode reads all of an object, and returns the number of its chunks. That includes what
// lies past the edge of the array, since a read of less may leave compressed blocks out.
func (v *verifier) decode(ctx context.Context, a *core.Array, o core.Object, m *meter) (n int64, err error) {
	cell := a.Grid.Cell(o.Coords)
	object := box{cell.Origin, cell.Shape}
	chunks, err := storedChunks(ctx, a, object)
	if err != nil {
		return 0, err
	}
	for range chunks {
		n++
	}
	return n, v.eachPiece(ctx, a, object, chunks, func(ctx context.Context, piece box) error {
		return v.scan(ctx, a, piece.picks(), func(values dtype.Values) {
			m.add(weight(a.Type, []int64{int64(element.Len(a.Type, values))}))
		})
	})
}
