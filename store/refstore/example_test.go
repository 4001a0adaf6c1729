package refstore_test

import (
	"context"
	"io"
	"log"
	"os"
	"testing/fstest"

	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/fsstore"
	"github.com/zarr/zarr/store/refstore"
)

func Example() {
	ctx := context.Background()
	folder := fsstore.New(fstest.MapFS{
		"sst.nc":    {Data: []byte("header|first|second")},
		"refs.json": {Data: []byte(`{"version": 1, "refs": {"sst/0": ["sst.nc", 7, 5], "sst/1": ["sst.nc", 13, 6]}}`)},
	})
	s, err := refstore.Open(ctx, folder, "refs.json")
	if err != nil {
		log.Fatal(err)
	}
	chunk, err := s.Get(ctx, "sst/1", store.GetOptions{})
	if err != nil {
		log.Fatal(err)
	}
	defer chunk.Body.Close()
	if _, err := io.Copy(os.Stdout, chunk.Body); err != nil {
		log.Fatal(err)
	}
	// Output: second
}

func ExampleOpenParquet() {
	ctx := context.Background()
	s, err := refstore.OpenParquet(ctx, fsstore.New(os.DirFS("testdata")), "fastparquet.parq")
	if err != nil {
		log.Fatal(err)
	}
	// Of the array's partitions, this reads only the one with that chunk.
	chunk, err := s.Get(ctx, "g/v/2.4", store.GetOptions{})
	if err != nil {
		log.Fatal(err)
	}
	defer chunk.Body.Close()
	if _, err := io.Copy(os.Stdout, chunk.Body); err != nil {
		log.Fatal(err)
	}
	// Output: last
}
