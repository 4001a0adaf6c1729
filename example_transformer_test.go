package zarr_test

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

// subfolder is a store.Transformer that keeps an array's chunks one folder down.
func subfolder(config []byte, next store.Store, _ store.Array) (store.Store, error) {
	var settings struct{ Name string }
	if err := json.Unmarshal(config, &settings); err != nil || !store.ValidKey(settings.Name) {
		return nil, fmt.Errorf("%s does not name a folder", config)
	}
	return store.Sub(next, settings.Name), nil
}

func ExampleRegistry_storageTransformer() {
	registry := zarr.DefaultRegistry()
	registry.Transformers["example.subfolder"] = subfolder

	ctx, st := context.Background(), memstore.New()
	node, err := zarr.CreateNode(ctx, st, "", []byte(`{
		"zarr_format": 3, "node_type": "array", "shape": [2], "data_type": "uint8", "fill_value": 0,
		"chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [2]}},
		"chunk_key_encoding": {"name": "default"},
		"codecs": [{"name": "bytes"}],
		"storage_transformers": [
			{"name": "example.subfolder", "configuration": {"name": "near"}},
			{"name": "example.subfolder", "configuration": {"name": "far"}}
		]
	}`), zarr.WithRegistry(registry))
	if err != nil {
		fmt.Println(err)
		return
	}
	a, err := node.AsArray()
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(zarr.Write(ctx, a, []uint8{1, 2}))
	for entry, err := range st.List(ctx, "far", store.ListOptions{Recursive: true}) {
		fmt.Println(entry.Key, err)
	}
	// Output:
	// <nil>
	// far/near/c/0 <nil>
}
