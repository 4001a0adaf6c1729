package npy

import (
	"bufio"
	"context"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/store"
)

// Open presents the file at key as a v2 array of one uncompressed chunk, so that any part
// of it costs only its bytes.
func Open(ctx context.Context, s store.Store, key string) (store.Store, error) {
	f, _, err := foreign.OpenFile(ctx, s, key)
	if err != nil {
		return nil, err
	}
	got, err := f.Structure().Get(ctx, key, store.GetOptions{Range: store.Range{Length: 1 << 20}})
	if err != nil {
		return nil, err
	}
	defer got.Body.Close()
	h, err := ReadHeader(bufio.NewReader(got.Body))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	if found := got.Size - h.Offset; found != h.Size {
		return nil, fmt.Errorf("%s has %d bytes of values where its header promises %d", key, found, h.Size)
	}
	order := "C"
	if h.Fortran {
		order = "F"
	}
	shape := append([]int64{}, h.Shape...)
	doc := jsondoc.Of(map[string]any{
		"zarr_format": 2, "shape": shape, "chunks": shape, "dtype": h.Descr, "order": order, "dimension_separator": ".",
	})
	values := foreign.Rows{Offset: h.Offset, Shape: shape, ChunkShape: nd.Greatest(shape, slices.Repeat([]int64{1}, len(shape)))}
	if elements := int64(nd.Whole(shape).Len()); elements > 0 {
		values.ElementSize = h.Size / elements
	}
	root := &foreign.Node{Document: doc, V2: true, Rank: len(shape), Chunks: foreign.Known[foreign.Chunks](values, nil)}
	return foreign.Present(foreign.Kind{Name: "a .npy file", ValuesOnly: true}, f, root), nil
}
