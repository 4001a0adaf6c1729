package inspect_test

import (
	"context"
	"fmt"
	"log"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/inspect"
	"github.com/zarr/zarr/store/memstore"
)

// The statistics of February, from packed temperatures of which one is missing.
func ExampleSummarize_byDate() {
	ctx, s := context.Background(), memstore.New()
	add := func(name string, attributes map[string]any, values ...int16) {
		spec := zarr.ArraySpec{Shape: []int64{4}, DataType: dtype.Int16, DimensionNames: []string{"time"}, Attributes: attributes}
		array, err := zarr.CreateArray(ctx, s, name, spec)
		if err == nil {
			err = zarr.Write(ctx, array, values)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
	add("time", map[string]any{"units": "days since 2024-01-31", "calendar": "noleap"}, 0, 1, 2, 3)
	add("t2m", map[string]any{"scale_factor": 0.5, "add_offset": 270, "_FillValue": -1}, 40, 3, -1, 7)

	t2m, err := zarr.OpenNode(ctx, s, "t2m")
	if err != nil {
		log.Fatal(err)
	}
	for stats, err := range inspect.Summarize(ctx, t2m, "", inspect.Options{Where: "time=2024-02"}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("mean:", stats.Mean, "missing:", stats.Missing, "of", stats.Count)
	}
	// Output: mean: 272.5 missing: 1 of 3
}
