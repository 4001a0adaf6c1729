package zarr_test

import (
	"context"
	"fmt"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/store/memstore"
)

func ExampleGroup_Walk() {
	ctx, st := context.Background(), memstore.New()
	for _, path := range []string{"ocean/salinity", "air/temperature", "air/wind/speed"} {
		must(zarr.CreateArray(ctx, st, path, zarr.ArraySpec{Shape: []int64{24}, DataType: dtype.Float32}))
	}

	for node, err := range must(zarr.OpenGroup(ctx, st, "")).Walk(ctx) {
		mustDo(err)
		fmt.Println(node.Path(), node.IsArray())
	}
	// Output:
	// air false
	// air/temperature true
	// air/wind false
	// air/wind/speed true
	// ocean false
	// ocean/salinity true
}
