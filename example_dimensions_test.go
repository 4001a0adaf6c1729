package zarr_test

import (
	"context"
	"fmt"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/store/memstore"
)

func ExampleArray_SetDimensionNames() {
	ctx := context.Background()
	a := must(zarr.CreateArray(ctx, memstore.New(), "", zarr.ArraySpec{Shape: []int64{180, 360}, DataType: dtype.Float32}))

	mustDo(a.SetDimensionNames(ctx, "lat", "lon"))
	fmt.Println(a.DimensionNames())
	// Output: [lat lon]
}
