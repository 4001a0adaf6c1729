package memstore_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"strings"
	"testing"

	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/store/storetest"
)

func TestConformance(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store { return memstore.New() })
}

func TestConformanceOfAFolder(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store { return store.Sub(memstore.New(), "some/folder") })
}

func Example() {
	ctx := context.Background()
	s := memstore.New()
	if err := s.Put(ctx, "c/0", strings.NewReader("cells|index"), store.Condition{Absent: true}); err != nil {
		log.Fatal(err)
	}

	tail, err := s.Get(ctx, "c/0", store.GetOptions{Range: store.Range{Offset: -5}})
	if err != nil {
		log.Fatal(err)
	}
	defer tail.Body.Close()
	data, err := io.ReadAll(tail.Body)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s, from byte %d of %d\n", data, tail.Offset, tail.Size)
	// Output: index, from byte 6 of 11
}
