package npy

import (
	"bufio"
	"context"
	"fmt"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/store"
)

// Open presents the file at key as a v2 array of one uncompressed chunk, so that any part
// of it costs only its bytes.
func Open(ctx context.Context, s store.Store, key string) (store.Store, error) {
	got, err := s.Get(ctx, key, store.GetOptions{Range: store.Range{Length: 1 << 20}})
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
	values, err := reference.Span(key, h.Offset, h.Size)
	if err != nil {
		return nil, err
	}
	order := "C"
	if h.Fortran {
		order = "F"
	}
	shape := append([]int64{}, h.Shape...)
	doc := jsondoc.Of(map[string]any{
		"zarr_format": 2, "shape": shape, "chunks": shape, "dtype": h.Descr, "order": order, "dimension_separator": ".",
	})
	targets := map[string]reference.Target{
		meta.V2Array:                            reference.Inline(string(doc)),
		layout.V2Key(make([]int64, len(shape))): values,
	}
	return foreign.Present(foreign.Kind{Name: "a .npy file", ValuesOnly: true}, s, key, targets), nil
}
