package transfer_test

import (
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

func TestAnArrayThatBecomesAnImageKeepsItsMarkOfMissingValues(t *testing.T) {
	src := memstore.New()
	must(zarr.CreateArray(t.Context(), src, "", zarr.ArraySpec{Format: 2, Shape: []int64{4, 4}, DataType: dtype.Int16, Fill: -9999, DimensionNames: []string{"y", "x"}}))
	for _, format := range []int{2, 3} {
		wantAttributes(t, copied(t, src, transfer.Options{Levels: 2, Format: format}), "1", `{"_FillValue":-9999}`)
	}
}
