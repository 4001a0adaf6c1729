package transfer_test

import (
	"context"
	"fmt"
	"log"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/transfer"
)

func ExampleOpenNetCDF() {
	ctx := context.Background()
	folder, err := filestore.Open("testdata")
	if err != nil {
		log.Fatal(err)
	}
	file, err := transfer.OpenNetCDF(ctx, folder, "station.nc")
	if err != nil {
		log.Fatal(err)
	}
	temperature, err := file.OpenArray(ctx, "temperature")
	if err != nil {
		log.Fatal(err)
	}
	values, err := zarr.Read[float32](ctx, temperature)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(temperature.DimensionNames(), values, temperature.Attributes()["units"])
	// Output: [time] [11.5 12 9.25] degC
}
