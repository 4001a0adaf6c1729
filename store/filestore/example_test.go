package filestore_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/filestore"
)

// Of two writers that start from one version, only the first succeeds.
func Example() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)

	s, err := filestore.Open(folder)
	if err != nil {
		log.Fatal(err)
	}
	if err := s.Put(ctx, "c/0", strings.NewReader("first"), store.Condition{}); err != nil {
		log.Fatal(err)
	}
	seen, err := s.Get(ctx, "c/0", store.GetOptions{})
	if err != nil {
		log.Fatal(err)
	}
	seen.Body.Close()

	for _, value := range []string{"second", "third"} {
		err := s.Put(ctx, "c/0", strings.NewReader(value), store.Condition{Version: seen.Version})
		fmt.Println(value, "must start over:", errors.Is(err, store.ErrChanged))
	}
	// Output:
	// second must start over: false
	// third must start over: true
}
