package interop

import (
	"context"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/transfer"
)

func TestOMEZarrPyReadsAJoinOfItsImages(t *testing.T) {
	t.Parallel()
	const common = `
import sys, numpy as np, zarr
from ome_zarr import format, io, reader, writer
versions = {"old": format.FormatV04(), "new": format.FormatV05()}
volume = np.arange(3 * 2 * 32 * 48, dtype="u2").reshape(3, 2, 32, 48)
`
	dir, python := t.TempDir(), peers.Zarr(t)
	peers.Run(t, python, common+`
for name, fmt in versions.items():
    for z in range(2):
        group = zarr.open_group(f"{sys.argv[1]}/{name}{z}", zarr_format=fmt.zarr_format)
        writer.write_multiscale([volume[:, z], volume[:, z, ::2, ::2]], group, fmt=fmt, axes="cyx")
`, dir)
	for _, name := range []string{"old", "new"} {
		var slices []transfer.Source
		for _, z := range []string{"0", "1"} {
			open := func(ctx context.Context) (*zarr.Node, error) { return zarr.OpenNode(ctx, folder(t, dir, name+z), "") }
			slices = append(slices, transfer.Source{Name: z, Open: open})
		}
		ok(t, transfer.Join(t.Context(), slices, folder(t, dir, name), "", transfer.Options{Concat: "z"}))
	}
	peers.Run(t, python, common+`
for name in versions:
    image = next(reader.Reader(io.parse_url(f"{sys.argv[1]}/{name}"))())
    assert [axis["name"] for axis in image.metadata["axes"]] == list("czyx")
    assert [steps[0]["scale"] for steps in image.metadata["coordinateTransformations"]] == [[1, 1, 1, 1], [1, 1, 2, 2]]
    assert np.array_equal(image.data[0], volume) and np.array_equal(image.data[1], volume[..., ::2, ::2])
`, dir)
}
