package interop

import (
	"context"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/transfer"
)

func tiffIn(t *testing.T, dir, name string) transfer.Source {
	s := folder(t, dir, "")
	return transfer.Source{Name: name, Open: func(ctx context.Context) (*zarr.Node, error) {
		g, err := transfer.OpenTIFF(ctx, s, name+".tif")
		if err != nil {
			return nil, err
		}
		return &g.Node, nil
	}}
}

func TestOMEZarrPyReadsSlicesWithTheirMask(t *testing.T) {
	t.Parallel()
	const common = `
import sys, numpy as np, tifffile
from ome_zarr import io, reader
volume = np.arange(2 * 32 * 48, dtype="u2").reshape(2, 32, 48)
mask = (volume % 48 > 6).astype("u1") * 200
`
	dir, python := t.TempDir(), peers.Zarr(t)
	peers.Run(t, python, common+`
for name, z, distance in (("a", 0, 3), ("b", 1, 3), ("other", 1, 5)):
    metadata = {"axes": "YX", "PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5, "PhysicalSizeZ": distance}
    tifffile.imwrite(f"{sys.argv[1]}/{name}.tif", volume[z], ome=True, metadata=metadata)
tifffile.imwrite(f"{sys.argv[1]}/mask.tif", mask, photometric="minisblack")
`, dir)
	opts := transfer.Options{Concat: "z", Levels: 2}
	ok(t, transfer.Join(t.Context(), []transfer.Source{tiffIn(t, dir, "a"), tiffIn(t, dir, "b")}, folder(t, dir, "even"), "", opts))
	ok(t, transfer.Join(t.Context(), []transfer.Source{tiffIn(t, dir, "a"), tiffIn(t, dir, "other")}, folder(t, dir, "uneven"), "", opts))
	mask, err := tiffIn(t, dir, "mask").Open(t.Context())
	ok(t, err)
	ok(t, transfer.Copy(t.Context(), mask, folder(t, dir, "even"), "labels/cells", transfer.Options{Levels: transfer.AutoLevels}))
	peers.Run(t, python, common+`
image, _, labels = reader.Reader(io.parse_url(f"{sys.argv[1]}/even"))()
for node in image, labels:
    assert [axis["unit"] for axis in node.metadata["axes"]] == ["micrometer"] * 3
    assert [steps[0]["scale"] for steps in node.metadata["coordinateTransformations"]] == [[3, 0.5, 0.5], [3, 1, 1]]
assert np.array_equal(image.data[0], volume) and np.array_equal(labels.data[0], mask)
assert np.array_equal(labels.data[1], mask[:, 1::2, 1::2])
uneven = next(reader.Reader(io.parse_url(f"{sys.argv[1]}/uneven"))())
assert "unit" not in uneven.metadata["axes"][0] and uneven.metadata["coordinateTransformations"][0][0]["scale"] == [1, 0.5, 0.5]
`, dir)
}

func TestReferencesSayThatTheyHoldATIFFsPixels(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	peers.Run(t, peers.Zarr(t), `
import sys, numpy as np, tifffile
for compression in "lzw", "zlib":
    tifffile.imwrite(f"{sys.argv[1]}/{compression}.tif", np.arange(65536, dtype="u2").reshape(256, 256), compression=compression)
`, dir)
	for name, inline := range map[string]bool{"lzw": true, "zlib": false} {
		plan, err := transfer.NewReferences(t.Context(), []transfer.Source{tiffIn(t, dir, name)}, folder(t, dir, ""), name+".json", transfer.Options{})
		ok(t, err)
		t.Cleanup(plan.Close)
		if notes := strings.Join(plan.Notes(), "\n"); strings.Contains(notes, "chunks stored inline") != inline {
			t.Errorf("%s gives the notes %q", name, notes)
		}
	}
}
