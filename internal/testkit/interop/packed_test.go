package interop

import (
	"path/filepath"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/store/filestore"
)

func TestPackedArraysWhoseFillValueDoesNotFitAreExchanged(t *testing.T) {
	const each = `import sys, warnings, numcodecs, numpy as np, zarr
warnings.simplefilter("ignore")
values = 1001 + np.arange(9.0).reshape(3, 3)
for name, fill in {"zero": 0, "null": None, "nan": np.nan}.items():
    path = sys.argv[1] + "/" + name
`
	ctx, dir := t.Context(), t.TempDir()
	peers.Run(t, peers.Zarr(t), each+`    packed = numcodecs.FixedScaleOffset(offset=1000, scale=10, dtype="<f8", astype="u1")
    zarr.create_array(path, shape=(3, 3), chunks=(2, 2), dtype="<f8", fill_value=fill, filters=[packed], zarr_format=2)[:] = values`, dir)
	for _, name := range []string{"zero", "null", "nan"} {
		a := need(zarr.OpenArray(ctx, need(filestore.Open(filepath.Join(dir, name))).in(t), "")).in(t)
		values := need(zarr.Read[float64](ctx, a)).in(t)
		equal(t, name, values, []float64{1001, 1002, 1003, 1004, 1005, 1006, 1007, 1008, 1009})
		for i := range values {
			values[i] += 0.5
		}
		ok(t, zarr.Write(ctx, a, values))
	}
	peers.Run(t, peers.Zarr(t), each+`    assert (zarr.open_array(path)[:] == values + 0.5).all(), name`, dir)
}
