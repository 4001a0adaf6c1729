package refstore_test

import (
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/store/refstore"
	"github.com/zarr/zarr/transfer"
)

func TestACopyOfASelectionAsksOnlyForItsPartitions(t *testing.T) {
	holder := hookstore.Wrap(testkit.Holding(t, map[string]string{"refs/.zmetadata": `{"record_size": 1000, "metadata": {
		".zgroup": {"zarr_format": 2}, "v/.zattrs": {"_ARRAY_DIMENSIONS": ["x"]},
		"v/.zarray": {"zarr_format": 2, "shape": [100000], "chunks": [1], "dtype": "<i2", "fill_value": 7, "order": "C", "compressor": null, "filters": null}}}`,
	}), func(request string, do func() error) error {
		if strings.Contains(request, "refs/v") && request != "get refs/v/refs.3.parq" {
			t.Errorf("it asks for %s", request)
		}
		return do()
	})
	s, err := refstore.OpenParquet(t.Context(), holder, "refs")
	testkit.Must(t, err)
	root, err := zarr.OpenNode(t.Context(), s, "")
	testkit.Must(t, err)
	testkit.Must(t, transfer.Copy(t.Context(), root, memstore.New(), "", transfer.Options{Select: "x=3100:3900"}))
}
