package location_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/zarr/zarr/location"
)

// The store and the path are what opening an array or a group takes.
func Example() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)

	loc, err := location.Open(context.Background(), filepath.Join(folder, "era5.zarr/surface/temperature"), location.FindRoot())
	if err != nil {
		log.Fatal(err)
	}
	defer loc.Close()
	fmt.Println(loc.Path, loc.Store.Capabilities().Write)
	// Output: surface/temperature true
}
