package transfer_test

import (
	"context"
	"fmt"
	"log"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

func ExampleAppend() {
	ctx := context.Background()
	// day makes a dataset of one day, which counts its time from that day.
	day := func(date string) *zarr.Group {
		s := memstore.New()
		_, err := zarr.CreateArray(ctx, s, "time", zarr.ArraySpec{
			Shape: []int64{1}, DataType: dtype.Int32, DimensionNames: []string{"time"}, Attributes: map[string]any{"units": "days since " + date},
		})
		if err != nil {
			log.Fatal(err)
		}
		group, err := zarr.OpenGroup(ctx, s, "")
		if err != nil {
			log.Fatal(err)
		}
		return group
	}
	dataset, next := day("2024-02-28"), day("2024-02-29")
	sources := []transfer.Source{{Name: "leap day", Open: func(context.Context) (*zarr.Node, error) { return &next.Node, nil }}}
	for range 2 {
		done, err := transfer.Append(ctx, dataset, sources, transfer.AppendOptions{})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%+v\n", done)
	}
	// Output:
	// {Dimension:time Length:2 Added:1 Kept:0 Replaced:0}
	// {Dimension:time Length:2 Added:0 Kept:1 Replaced:0}
}
