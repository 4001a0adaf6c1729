package icechunkstore_test

import (
	"context"
	"fmt"
	"log"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/store/icechunkstore"
)

func Example() {
	ctx := context.Background()
	folder, err := filestore.Open("testdata/v2")
	if err != nil {
		log.Fatal(err)
	}
	repository, err := icechunkstore.Open(ctx, folder, icechunkstore.At("v1.0"))
	if err != nil {
		log.Fatal(err)
	}
	for commit, err := range repository.Log(ctx) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(commit.Message)
	}
	sst, err := zarr.OpenArray(ctx, repository, "sst")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(zarr.Read[int16](ctx, sst, zarr.At(0)))
	// Output:
	// First day
	// Repository initialized
	// [0 1 2 3 4 5 6 7 8 9] <nil>
}
