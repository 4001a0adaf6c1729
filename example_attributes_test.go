package zarr_test

import (
	"context"
	"fmt"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/store/memstore"
)

func ExampleNode_DecodeAttributes() {
	g := must(zarr.CreateGroup(context.Background(), memstore.New(), "", zarr.GroupSpec{
		Attributes: map[string]any{"title": "Run 7", "seed": uint64(1<<64 - 1), "valid_range": []any{0, "Infinity"}},
	}))

	var run struct {
		Title string     `json:"title"`
		Seed  uint64     `json:"seed"`
		Valid [2]float64 `json:"valid_range"`
	}
	mustDo(g.DecodeAttributes(&run))
	fmt.Printf("%+v\n", run)
	// Output: {Title:Run 7 Seed:18446744073709551615 Valid:[0 +Inf]}
}
