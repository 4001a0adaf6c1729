package zarr_test

import (
	"context"
	"fmt"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/store/memstore"
)

// A volume of any size goes through memory a block at a time.
func ExampleBlocks() {
	ctx := context.Background()
	counts := table(ctx)

	halves := must(zarr.CreateArray(ctx, memstore.New(), "", counts.Like(dtype.Float32)))
	for b, err := range zarr.Blocks[float32](ctx, counts) {
		mustDo(err)
		for i := range b.Values {
			b.Values[i] /= 2
		}
		mustDo(zarr.Write(ctx, halves, b.Values, b.Where()...))
	}

	fmt.Println(must(zarr.Read[float32](ctx, halves, zarr.At(0))))
	// Output: [0 0.5 1 1.5]
}

func ExampleArray_Like() {
	ctx := context.Background()
	spec := table(ctx).Like(dtype.Bool)
	spec.Attributes = map[string]any{"long_name": "above the threshold"}

	mask := must(zarr.CreateArray(ctx, memstore.New(), "", spec))
	fmt.Println(mask.DataType(), mask.Shape(), mask.ChunkShape(), mask.DimensionNames())
	// Output: bool [3 4] [2 2] [time place]
}

func ExampleParseSelection() {
	ctx := context.Background()
	where := must(zarr.ParseSelection("time=-1,place=::2"))
	fmt.Println(must(zarr.Read[int16](ctx, table(ctx), where...)))
	// Output: [8 10]
}
