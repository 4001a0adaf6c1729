package dataset_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dataset"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/store/memstore"
)

func TestALevelHasTheAxesOfItsImage(t *testing.T) {
	ctx, s := t.Context(), memstore.New()
	var attributes map[string]any
	mustDo(json.Unmarshal([]byte(`{"omero": {"channels": [{"label": "DAPI"}, {"label": "GFP"}]}, "multiscales": [{"version": "0.4",
		"axes": [{"name": "c", "type": "channel"}, {"name": "y", "type": "space"}, {"name": "x", "type": "space", "unit": "micrometer"}],
		"coordinateTransformations": [{"type": "scale", "scale": [1, 1, 0.1]}],
		"datasets": [{"path": "0", "coordinateTransformations": [{"type": "scale", "scale": [1, 1, 1]}, {"type": "translation", "translation": [0, 0, 1]}]}]}]}`), &attributes))
	must(zarr.CreateGroup(ctx, s, "", zarr.GroupSpec{Format: 2, Attributes: attributes}))
	level := must(zarr.CreateArray(ctx, s, "0", zarr.ArraySpec{Format: 2, Shape: []int64{2, 3, 8}, DataType: dtype.Uint8}))

	picked := must(dataset.Select(ctx, level, "c=GFP,x=0.2:0.4"))
	if !slices.Equal(picked.Dimensions, []string{"y", "x"}) || !slices.Equal(picked.Shape, []int64{3, 3}) {
		t.Errorf("the selection has the dimensions %q and the shape %v", picked.Dimensions, picked.Shape)
	}
	if x := must(picked.Coordinate(ctx, "x")); !slices.Equal(x.Numbers, []float64{0.2, 0.3, 0.4}) || x.Units != "micrometer" {
		t.Errorf("x is %+v", x)
	}
	if c := must(must(dataset.Select(ctx, level, "")).Coordinate(ctx, "c")); !slices.Equal(c.Texts, []string{"DAPI", "GFP"}) {
		t.Errorf("c is %+v", c)
	}
}
