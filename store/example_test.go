package store_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"strings"
	"sync/atomic"

	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

func ExampleObserve() {
	ctx := context.Background()
	var moved atomic.Int64 // requests may end at the same time
	s := store.Observe(memstore.New(), func(r store.Request) {
		moved.Add(r.Bytes)
		fmt.Println(r.Op, r.Key, r.Bytes, r.Err)
	})

	if err := s.Put(ctx, "c/0", strings.NewReader("cells|index"), store.Condition{}); err != nil {
		log.Fatal(err)
	}
	index, err := s.Get(ctx, "c/0", store.GetOptions{Range: store.Range{Offset: -5}})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := io.ReadAll(index.Body); err != nil {
		log.Fatal(err)
	}
	index.Body.Close()
	fmt.Println(moved.Load(), "bytes in all")
	// Output:
	// put c/0 11 <nil>
	// get c/0 5 <nil>
	// 16 bytes in all
}
