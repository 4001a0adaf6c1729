package inspect_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/inspect"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// station returns a group with the array "temperature".
func station(ctx context.Context, values ...float32) (store.Store, *zarr.Node) {
	s := memstore.New()
	a, err := zarr.CreateArray(ctx, s, "temperature", zarr.ArraySpec{
		Shape: []int64{4}, ChunkShape: []int64{2}, DataType: dtype.Float32, DimensionNames: []string{"time"},
	})
	check(err)
	check(zarr.Write(ctx, a, values))
	root, err := zarr.OpenNode(ctx, s, "")
	check(err)
	return s, root
}

func ExampleVerify() {
	ctx := context.Background()
	s, _ := station(ctx, 280, 281, 285, 283)
	check(s.Put(ctx, "temperature/c/1", strings.NewReader("not a chunk"), store.Condition{}))

	totals, err := inspect.Verify(ctx, s, "", inspect.VerifyOptions{
		Report: func(f inspect.Finding) { fmt.Println(f.Kind, f.Key) },
	})
	check(err)
	fmt.Println(totals.Chunks, "good,", totals.Errors, "bad")
	// Output:
	// damaged temperature/c/1
	// 1 good, 1 bad
}

func ExampleDiff() {
	ctx := context.Background()
	_, measured := station(ctx, 280, 281, 285, 283)
	_, forecast := station(ctx, 280, 281.25, 282, 283)

	for d, err := range inspect.Diff(ctx, measured, forecast, inspect.DiffOptions{Absolute: 0.5}) {
		check(err)
		fmt.Println(d.Path, d.Lines, d.Examples)
	}
	// Output: temperature [values differ in 1 of 4 elements] [{[2] 285 282}]
}

func ExampleDigests() {
	ctx := context.Background()
	_, root := station(ctx, 280, 281, 285, 283)

	for d, err := range inspect.Digests(ctx, root, inspect.Options{}) {
		check(err)
		fmt.Printf("%.8x %s\n", d.Sum, d.Path)
	}
	// Output: 727d2e28d5170e5e temperature
}

func ExampleSummarize() {
	ctx := context.Background()
	_, root := station(ctx, 280, 281, 285, 283)

	for s, err := range inspect.Summarize(ctx, root, "time=1:", inspect.Options{}) {
		check(err)
		fmt.Println(s.Path, s.Min, s.Max, s.Mean.Float64()-273)
	}
	// Output: temperature 281 285 10
}
