package zarr_test

import (
	"context"
	"fmt"
	"time"

	"github.com/zarr/zarr"
)

// The samples of a batch go straight to their places in it.
func ExampleReadMany() {
	ctx := context.Background()
	batch := make([]float32, 2*4)
	var samples []zarr.Region[float32]
	for i, row := range []int64{2, 0} {
		samples = append(samples, zarr.Region[float32]{Where: []zarr.Index{zarr.At(row)}, Values: batch[4*i:][:4]})
	}
	mustDo(zarr.ReadMany(ctx, table(ctx), samples))
	fmt.Println(batch)
	// Output: [8 9 10 11 0 1 2 3]
}

func ExampleWriteMany() {
	ctx := context.Background()
	a := table(ctx)
	mustDo(zarr.WriteMany(ctx, a, []zarr.Region[int16]{
		{Where: []zarr.Index{zarr.At(0), zarr.Span(0, 2)}, Values: []int16{-1, -2}},
		{Where: []zarr.Index{zarr.At(0), zarr.At(3)}, Values: []int16{-3}},
	}))
	fmt.Println(must(zarr.Read[int16](ctx, a, zarr.At(0))))
	// Output: [-1 -2 2 -3]
}

// Images and their labels take one bound of memory between them.
func ExampleNewCache() {
	ctx := context.Background()
	cache := zarr.WithSharedCache(zarr.NewCache(256<<20, time.Hour))
	images, labels := table(ctx).With(cache), table(ctx).With(cache)
	fmt.Println(must(zarr.Read[int16](ctx, images, zarr.At(0))), must(zarr.Read[int16](ctx, labels, zarr.At(1))))
	// Output: [0 1 2 3] [4 5 6 7]
}
