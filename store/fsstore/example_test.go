package fsstore_test

import (
	"context"
	"embed"
	"io"
	"log"
	"os"

	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/fsstore"
)

// Without "all:", the names that start with a dot would be left out.
//
//go:embed all:testdata/data.zarr
var files embed.FS

func Example() {
	s := store.Sub(fsstore.New(files), "testdata/data.zarr")
	obj, err := s.Get(context.Background(), ".zgroup", store.GetOptions{})
	if err != nil {
		log.Fatal(err)
	}
	defer obj.Body.Close()
	if _, err := io.Copy(os.Stdout, obj.Body); err != nil {
		log.Fatal(err)
	}
	// Output: {"zarr_format": 2}
}
