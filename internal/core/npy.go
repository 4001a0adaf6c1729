package core

import (
	"bufio"
	"context"
	"fmt"
	"iter"
	"math"

	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/foreign/npy"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// OpenNPY opens a .npy file as a read-only v2 array of one uncompressed chunk, so that
// any part of it costs only its bytes. Blocks of it go by [Array.ReadingGrid].
func OpenNPY(ctx context.Context, s store.Store, key string, o Options) (*Node, error) {
	got, err := s.Get(ctx, key, store.GetOptions{Range: store.Range{Length: 1 << 20}})
	if err != nil {
		return nil, err
	}
	defer got.Body.Close()
	h, err := npy.ReadHeader(bufio.NewReader(got.Body))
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
	resolve := func(context.Context, string) (store.Store, string, error) { return s, key, nil }
	o.Limits.ChunkBytes = math.MaxInt64 / 4
	n := NewEnv(npyFile{reference.NewTable(targets, resolve, s), address.Join(s.Capabilities().Address, key)}, o).Stage("", &meta.Node{Format: 2, Array: true, Doc: doc.Object()})
	return n, n.Check()
}

// IsNPY reports whether the node comes from [OpenNPY], so that its layout is no choice of anyone's.
func (n *Node) IsNPY() bool { return n.state.Load().staged && !n.env.Tree.Store.Capabilities().Write }

// An npyFile is the store of one file.
type npyFile struct {
	store.Store
	address string
}

func (f npyFile) Capabilities() store.Capabilities {
	caps := f.Store.Capabilities()
	caps.Address = f.address
	return caps
}

// List asks each object for its version, since there are only two.
func (f npyFile) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		for e, err := range f.Store.List(ctx, folder, opts) {
			if err == nil && !e.Folder {
				var got store.Entry
				got, err = storekit.Stat(ctx, f, e.Key)
				e.Version = got.Version
			}
			if !yield(e, err) || err != nil {
				return
			}
		}
	}
}
