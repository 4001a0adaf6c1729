package zarr_test

import (
	"context"
	"fmt"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/store/memstore"
)

func ExampleBatch() {
	ctx, st := context.Background(), memstore.New()
	mustDo(must(zarr.CreateGroup(ctx, st, "", zarr.GroupSpec{})).Consolidate(ctx))

	// The consolidated metadata is rewritten once, and not 500 times.
	mustDo(zarr.Batch(ctx, func(ctx context.Context) error {
		for i := range 500 {
			spec := zarr.ArraySpec{Shape: []int64{24}, DataType: dtype.Float32}
			if _, err := zarr.CreateArray(ctx, st, fmt.Sprint("stations/", i), spec); err != nil {
				return err
			}
		}
		return nil
	}))

	root := must(zarr.OpenGroup(ctx, st, "", zarr.WithConsolidated(zarr.ConsolidatedRequire)))
	fmt.Println(must(root.OpenArray(ctx, "stations/499")).Shape())
	// Output: [24]
}
