package dataset_test

import (
	"context"
	"fmt"
	"log"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dataset"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/store/memstore"
)

// One place's series, by date.
func Example() {
	ctx := context.Background()
	s := must(dataset.SelectVariable(ctx, weather(ctx), "t2m", "time=2024-02-28:2024-03,lat=52.5,lon=-13.4"))
	for _, note := range s.Notes {
		fmt.Println(note)
	}
	dates := must(s.Coordinate(ctx, "time")).Dates
	for i, value := range must(s.Values(ctx)) {
		fmt.Printf("%s %.2f %s\n", dates[i], value, s.Units)
	}
	// Output:
	// lat=52.5: the nearest is 50
	// lon=-13.4: the nearest is 350
	// 2024-02-28T12:00:00 273.26 K
	// 2024-03-01T12:00:00 NaN K
	// 2024-03-02T12:00:00 273.38 K
}

func ExampleList() {
	ctx := context.Background()
	fmt.Printf("%+v\n", must(dataset.List(ctx, weather(ctx))))
	// Output: {Data:[t2m] Coordinates:[height lat lon name time] Others:[time_bnds]}
}

func ExampleSelection_Coordinate() {
	ctx := context.Background()
	s := must(dataset.SelectVariable(ctx, weather(ctx), "t2m", "lon=-20:20", zarr.Dim("time", zarr.At(0))))
	fmt.Println(s.Dimensions, s.Shape, must(s.Coordinate(ctx, "lon")).Numbers)
	// Output: [lat lon] [2 3] [-10 0 10]
}

func ExampleSelection_Positions() {
	ctx := context.Background()
	s := must(dataset.SelectVariable(ctx, weather(ctx), "t2m", "time=2024-03-01,lat=50"))
	fmt.Println(must(zarr.Read[int16](ctx, s.Array, s.Positions()...)))
	// Output: [15 16 -32767]
}

func ExampleDate_Time() {
	fmt.Println(dataset.Date{Year: 1917, Month: 10, Day: 25, Calendar: "julian"}.Time())
	_, err := dataset.Date{Year: 2024, Month: 2, Day: 30, Calendar: "360_day"}.Time()
	fmt.Println(err)
	// Output:
	// 1917-11-07 00:00:00 +0000 UTC <nil>
	// 2024-02-30T00:00:00 of the 360_day calendar is no moment that a time.Time holds
}

type attributes = map[string]any

// weather returns four days of packed temperatures, in a calendar without leap years.
func weather(ctx context.Context) *zarr.Group {
	s := memstore.New()
	g := must(zarr.CreateGroup(ctx, s, "", zarr.GroupSpec{}))
	add := func(name string, dimensions []string, shape []int64, attrs attributes, values ...int16) {
		a := must(zarr.CreateArray(ctx, s, name, zarr.ArraySpec{Shape: shape, DataType: dtype.Int16, DimensionNames: dimensions, Attributes: attrs}))
		mustDo(zarr.Write(ctx, a, values))
	}
	add("time", []string{"time"}, []int64{4}, attributes{"units": "hours since 2024-02-27", "calendar": "noleap", "bounds": "time_bnds"}, 12, 36, 60, 84)
	add("time_bnds", []string{"time", "nv"}, []int64{4, 2}, nil, 0, 24, 24, 48, 48, 72, 72, 96)
	add("lat", []string{"lat"}, []int64{2}, attributes{"units": "degrees_north"}, 60, 50)
	add("lon", []string{"lon"}, []int64{3}, attributes{"units": "degrees_east"}, 0, 10, 350)
	add("height", nil, nil, attributes{"units": "m"}, 2)
	add("t2m", []string{"time", "lat", "lon"}, []int64{4, 2, 3},
		attributes{"units": "K", "scale_factor": 0.01, "add_offset": 273.15, "_FillValue": -32767, "coordinates": "height name"},
		0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, -32767, 18, 19, 20, 21, 22, 23)
	name := must(zarr.CreateArray(ctx, s, "name", zarr.ArraySpec{Shape: []int64{2}, DataType: dtype.String, DimensionNames: []string{"lat"}}))
	mustDo(zarr.Write(ctx, name, []string{"Oslo", "Mainz"}))
	return g
}

func must[T any](value T, err error) T {
	mustDo(err)
	return value
}

func mustDo(err error) {
	if err != nil {
		log.Panic(err)
	}
}
