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

// dailyMaps returns a v2 array with a chunk for each day.
func dailyMaps(ctx context.Context) *zarr.Node {
	a, err := zarr.CreateArray(ctx, memstore.New(), "", zarr.ArraySpec{
		Shape: []int64{365, 40, 80}, ChunkShape: []int64{1, 40, 80}, DataType: dtype.Float32,
		DimensionNames: []string{"time", "lat", "lon"}, Format: 2,
	})
	if err == nil {
		err = zarr.Write(ctx, a, make([]float32, 40*80), zarr.At(0))
	}
	if err != nil {
		log.Fatal(err)
	}
	return &a.Node
}

func ExampleCopy() {
	ctx, dst := context.Background(), memstore.New()
	err := transfer.Copy(ctx, dailyMaps(ctx), dst, "series", transfer.Options{
		Format: 3,
		Chunks: transfer.Shape{Names: []string{"time", "lat", "lon"}, Lengths: []int64{-1, 10, 10}},
		Shards: transfer.Shape{Auto: true},
	})
	if err != nil {
		log.Fatal(err)
	}
	a, err := zarr.OpenArray(ctx, dst, "series")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(a.ChunkShape(), a.ShardShape())
	// Output: [365 10 10] [365 40 80]
}

func ExampleJoin() {
	ctx, dst := context.Background(), memstore.New()
	var years []transfer.Source
	for _, name := range []string{"2022", "2023"} {
		year := dailyMaps(ctx)
		years = append(years, transfer.Source{Name: name, Open: func(context.Context) (*zarr.Node, error) { return year, nil }})
	}
	if err := transfer.Join(ctx, years, dst, "", transfer.Options{Concat: "time"}); err != nil {
		log.Fatal(err)
	}
	a, err := zarr.OpenArray(ctx, dst, "")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(a.Shape())
	// Output: [730 40 80]
}

func ExamplePlan() {
	ctx := context.Background()
	plan, err := transfer.NewPlan(ctx, dailyMaps(ctx), memstore.New(), "", transfer.Options{
		Chunks: transfer.Shape{Lengths: []int64{-1, 10, 10}},
	})
	if err != nil {
		log.Fatal(err)
	}
	if err := plan.Begin(ctx); err != nil {
		log.Fatal(err)
	}
	for k := range 2 {
		// Each of these could run on another machine, which makes the same plan.
		from, to := plan.Share(k, 2)
		fmt.Println(from, to, plan.Run(ctx, from, to))
	}
	fmt.Println(plan.Publish(ctx))
	// Output:
	// 0 16 <nil>
	// 16 32 <nil>
	// <nil>
}

func ExampleMigrate() {
	ctx := context.Background()
	done, err := transfer.Migrate(ctx, dailyMaps(ctx), transfer.MigrateOptions{RemoveV2: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(done.Written, done.Removed)
	// Output: [zarr.json] [.zarray .zattrs]
}
