package zarr_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/store/memstore"
)

func must[T any](v T, err error) T {
	mustDo(err)
	return v
}

func mustDo(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// table returns an array of 3 times and 4 places, with the values 0 to 11.
func table(ctx context.Context) *zarr.Array {
	a := must(zarr.CreateArray(ctx, memstore.New(), "", zarr.ArraySpec{
		Shape: []int64{3, 4}, ChunkShape: []int64{2, 2}, DataType: dtype.Int16, DimensionNames: []string{"time", "place"},
	}))
	mustDo(zarr.Write(ctx, a, []int16{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}))
	return a
}

func Example() {
	ctx := context.Background()
	dir := must(os.MkdirTemp("", "weather"))
	defer os.RemoveAll(dir)
	st := must(filestore.Open(dir))

	a := must(zarr.CreateArray(ctx, st, "temperature", zarr.ArraySpec{
		Shape: []int64{365, 180, 360}, DataType: dtype.Float32, Fill: "NaN",
	}))
	mustDo(zarr.Write(ctx, a, []float32{281.5, 282}, zarr.At(0), zarr.At(90), zarr.Span(10, 12)))

	a = must(zarr.OpenArray(ctx, st, "temperature"))
	fmt.Println(a.Shape(), a.DataType())
	fmt.Println(must(zarr.Read[float32](ctx, a, zarr.At(0), zarr.At(90), zarr.Span(9, 12))))
	// Output:
	// [365 180 360] float32
	// [NaN 281.5 282]
}

func ExampleCreateArray() {
	ctx := context.Background()
	a := must(zarr.CreateArray(ctx, memstore.New(), "image", zarr.ArraySpec{
		Shape:          []int64{1000, 2048, 2048},
		DataType:       dtype.Uint16,
		ChunkShape:     []int64{1, 256, 256},
		ShardShape:     []int64{10, 2048, 2048},
		Compressors:    []codec.Config{codec.Blosc("zstd", 3, codec.BitShuffle)},
		DimensionNames: []string{"z", "y", "x"},
		Attributes:     map[string]any{"stain": "DAPI"},
	}))
	fmt.Println(a.ChunkShape(), a.ShardShape(), a.Attributes())
	// Output: [1 256 256] [10 2048 2048] map[stain:DAPI]
}

func ExampleIndex() {
	ctx := context.Background()
	a := table(ctx)
	for _, where := range [][]zarr.Index{
		{zarr.At(-1)},
		{zarr.Span(0, 2), zarr.Slice(zarr.None, zarr.None, -2)},
		{zarr.Rest(), zarr.List(3, 0)},
		{zarr.Points([]int64{0, 2}, []int64{1, 3})},
		{zarr.Dim("place", zarr.Mask([]bool{false, false, true, false}))},
	} {
		fmt.Println(must(a.SelectionShape(where...)), must(zarr.Read[int16](ctx, a, where...)))
	}
	// Output:
	// [4] [8 9 10 11]
	// [2 2] [3 1 7 5]
	// [3 2] [3 0 7 4 11 8]
	// [2] [1 11]
	// [3 1] [2 6 10]
}

func ExampleReadInto() {
	ctx := context.Background()
	a := table(ctx)
	row := make([]float64, 4) // every int16 is a float64 too
	for i := range a.Shape()[0] {
		mustDo(zarr.ReadInto(ctx, a, row, zarr.At(i)))
		fmt.Println(row)
	}
	// Output:
	// [0 1 2 3]
	// [4 5 6 7]
	// [8 9 10 11]
}

func ExampleArray_ReadValues() {
	ctx := context.Background()
	a := table(ctx)
	values := must(a.ReadValues(ctx, zarr.At(1), zarr.Span(0, 2)))
	fmt.Printf("%s % x\n", a.DataType(), values.Bytes)
	// Output: int16 04 00 05 00
}

func ExampleArray_With() {
	ctx := context.Background()
	cached := table(ctx).With(zarr.WithCache(64<<20, time.Minute))
	for place := range int64(2) { // the second read makes no request
		fmt.Println(must(zarr.Read[int16](ctx, cached, zarr.All(), zarr.At(place))))
	}
	// Output:
	// [0 4 8]
	// [1 5 9]
}

func ExampleArray_Locate() {
	ctx := context.Background()
	a := must(zarr.CreateArray(ctx, memstore.New(), "a", zarr.ArraySpec{
		Shape: []int64{8}, ChunkShape: []int64{2}, ShardShape: []int64{4}, DataType: dtype.Uint8, Compressors: []codec.Config{},
	}))
	mustDo(zarr.Write(ctx, a, []uint8{1, 2, 3, 4, 5, 6, 7, 8}))
	c := must(a.Locate(ctx, 7))
	fmt.Println(c.Key, c.Offset, c.Length)
	// Output: a/c/1 2 2
}

func ExampleArray_Chunks() {
	ctx := context.Background()
	a := must(zarr.CreateArray(ctx, memstore.New(), "", zarr.ArraySpec{
		Shape: []int64{1e9, 1e9}, ChunkShape: []int64{100, 100}, DataType: dtype.Bool,
	}))
	mustDo(zarr.Write(ctx, a, []bool{true}, zarr.At(123456), zarr.At(7)))
	for c, err := range a.Chunks(ctx) {
		mustDo(err)
		fmt.Println(c.Origin, c.Shape, c.Key)
	}
	// Output: [123400 0] [100 100] c/1234/0
}

func ExampleArray_Resize() {
	ctx := context.Background()
	a := table(ctx)
	mustDo(a.Resize(ctx, 1, 2))
	mustDo(a.Resize(ctx, 2, 3))
	fmt.Println(must(zarr.Read[int16](ctx, a)))
	// Output: [0 1 0 0 0 0]
}

func ExampleAppend() {
	ctx := context.Background()
	a := table(ctx)
	start := must(zarr.Append(ctx, a, 0, []int16{12, 13, 14, 15}))
	fmt.Println(start, a.Shape())
	// Output: 3 [4 4]
}

func ExampleWriter() {
	ctx := context.Background()
	a := must(zarr.CreateArray(ctx, memstore.New(), "frames", zarr.ArraySpec{
		Shape: []int64{0, 64, 64}, ChunkShape: []int64{1, 64, 64}, ShardShape: []int64{16, 64, 64}, DataType: dtype.Uint16,
	}))
	w := must(zarr.NewWriter[uint16](ctx, a, a.Shape()[0]))
	frame := make([]uint16, 64*64)
	for i := range 40 {
		frame[0] = uint16(i)
		mustDo(w.Write(ctx, frame))
	}
	mustDo(w.Close(ctx))
	fmt.Println(a.Shape())
	// Output: [40 64 64]
}

func ExampleGroup() {
	ctx, st := context.Background(), memstore.New()
	root := must(zarr.CreateGroup(ctx, st, "", zarr.GroupSpec{Attributes: map[string]any{"title": "Two fields"}}))
	for _, name := range []string{"rain", "wind"} {
		must(zarr.CreateArray(ctx, st, name, zarr.ArraySpec{Shape: []int64{24}, DataType: dtype.Float32}))
	}
	mustDo(root.Consolidate(ctx))
	mustDo(must(root.OpenArray(ctx, "rain")).UpdateAttributes(ctx, map[string]any{"units": "mm"}))

	for node, err := range must(zarr.OpenGroup(ctx, st, "")).Members(ctx) { // one request
		mustDo(err)
		fmt.Println(node.Path(), node.Attributes())
	}
	// Output:
	// rain map[units:mm]
	// wind map[]
}

func ExampleUnsupportedError() {
	_, err := zarr.CreateArray(context.Background(), memstore.New(), "", zarr.ArraySpec{
		Shape: []int64{10}, DataType: dtype.Int8, Compressors: []codec.Config{{Name: "example.squeeze"}},
	})
	if unknown, ok := errors.AsType[*zarr.UnsupportedError](err); ok {
		fmt.Println(unknown.Kind, unknown.Name, unknown.Pointer)
	}
	// Output: codec example.squeeze /codecs/1
}
