package zipstore_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/zipstore"
)

func Example() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "plate.zip")

	// The archive appears once it is closed.
	w, err := zipstore.Create(ctx, path)
	if err != nil {
		log.Fatal(err)
	}
	if err := w.Put(ctx, "A/c/0", strings.NewReader("chunk"), store.Condition{}); err != nil {
		log.Fatal(err)
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}

	s, err := zipstore.OpenFile(ctx, path)
	if err != nil {
		log.Fatal(err)
	}
	for entry, err := range s.List(ctx, "", store.ListOptions{Recursive: true}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(entry.Key, entry.Size)
	}
	// Output: A/c/0 5
}
