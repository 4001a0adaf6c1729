package ome_test

import (
	"context"
	"fmt"
	"log"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/ome"
	"github.com/zarr/zarr/store/memstore"
)

// A time lapse of two channels is stored frame by frame, and then opened.
func Example() {
	ctx, s := context.Background(), memstore.New()
	stream, err := ome.NewStream[uint16](ctx, s, "embryo", ome.Spec{
		DataType: dtype.Uint16,
		Axes: []ome.Axis{
			{Name: "t", Unit: "second", Spacing: 30}, // without a length, it has no end
			{Name: "c", Length: 2},
			{Name: "z", Length: 3, Unit: "micrometer", Spacing: 2},
			{Name: "y", Length: 200, Unit: "micrometer", Spacing: 0.5},
			{Name: "x", Length: 300, Unit: "micrometer", Spacing: 0.5},
		},
		Channels: []ome.Channel{{Label: "DAPI", Color: "0000FF"}, {Label: "GFP", Color: "00FF00"}},
		Order:    []string{"t", "z", "c"}, // both channels before the focus moves
		Levels:   2,
	})
	if err != nil {
		log.Fatal(err)
	}
	frame := make([]uint16, 200*300)
	for n := range uint16(12) {
		frame[0] = n // the camera fills the same buffer again
		if err := stream.Write(ctx, frame); err != nil {
			log.Fatal(err)
		}
	}
	if err := stream.Close(ctx); err != nil {
		log.Fatal(err)
	}
	fmt.Println(stream.Safe(), "frames are safe")

	image, err := ome.Open(ctx, s, "embryo")
	if err != nil {
		log.Fatal(err)
	}
	for _, level := range image.Levels {
		fmt.Println(level.Array.Shape(), level.Scale)
	}
	corners, err := zarr.Read[uint16](ctx, image.Levels[0].Array, zarr.At(1), zarr.At(1), zarr.All(), zarr.At(0), zarr.At(0))
	fmt.Println(image.Channels[1].Label, corners, err)
	// Output:
	// 12 frames are safe
	// [2 2 3 200 300] [30 1 2 0.5 0.5]
	// [2 2 3 100 150] [30 1 2 1 1]
	// GFP [7 9 11] <nil>
}
