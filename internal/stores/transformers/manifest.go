// Package transformers holds the built-in storage transformers,
// "chunk-manifest-json" and "concat-parts". It imports no concrete store.
package transformers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/base/lock"
	"github.com/zarr/zarr/internal/codecs/settings"
	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// ChunkManifest is the store.Transformer called "chunk-manifest-json". It finds
// each chunk in another file, by way of a manifest that it reads on first use.
// The store is read-only, and takes the place of the one that it is given.
func ChunkManifest(config []byte, _ store.Store, array store.Array) (store.Store, error) {
	r := settings.Read(config)
	r.Require("manifest")
	name := r.Text("manifest", "")
	if err := r.Err(); err != nil {
		return nil, err
	}
	key, err := reference.Join("", name)
	if err != nil {
		// The name is left out, since it may be a URL with a token.
		return nil, errors.New(`"manifest" has to be a relative path below the array's folder`)
	}
	if array.Resolve == nil {
		below := reference.Below(array.Folder)
		array.Resolve = func(ctx context.Context, ref string) (store.Store, string, error) { return below(ctx, "", ref) }
	}
	return &manifest{array: array, key: key}, nil
}

type manifest struct {
	storekit.ReadOnly
	array store.Array
	key   string

	table   atomic.Pointer[reference.Table]
	loading lock.Table
}

func (m *manifest) Capabilities() store.Capabilities {
	if table := m.table.Load(); table != nil {
		return table.Capabilities()
	}
	return storekit.Inside(m.array.Folder)
}

func (m *manifest) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	table, err := m.load(ctx)
	if err != nil {
		return nil, storekit.Error("get", key, err)
	}
	return table.Get(ctx, key, opts)
}

func (m *manifest) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		table, err := m.load(ctx)
		if err != nil {
			yield(store.Entry{}, storekit.Error("list", storekit.Prefix(folder), err))
			return
		}
		table.List(ctx, folder, opts)(yield)
	}
}

// load reads the manifest once. A failure is not kept, since it may pass.
func (m *manifest) load(ctx context.Context) (*reference.Table, error) {
	if table := m.table.Load(); table != nil {
		return table, nil
	}
	unlock, err := m.loading.Lock(ctx, m.key)
	if err != nil {
		return nil, ctx.Err() // err is the context's cause, which could pass for "not found"
	}
	defer unlock()
	if table := m.table.Load(); table != nil {
		return table, nil
	}
	doc, err := reference.Load(ctx, m.array.Folder, m.key, cmp.Or(m.array.MaxDocument, reference.MaxDocument), reference.MaxJSONDepth)
	if err != nil {
		return nil, fmt.Errorf("the chunk manifest: %w", reference.Required(err))
	}
	targets := make(map[string]reference.Target, len(doc))
	for _, member := range doc {
		key, err := m.chunkKey(member.Name)
		if err == nil {
			targets[key], err = manifestTarget(member.Value.Object())
		}
		if err != nil {
			return nil, fmt.Errorf("the chunk manifest %s, entry %.100q: %w", m.key, member.Name, err)
		}
	}
	table := reference.NewTable(reference.Map(targets), m.array.Resolve, m.array.Folder)
	m.table.Store(table)
	return table, nil
}

// chunkKey turns dotted coordinates into a key. To pass over an entry that names
// no chunk would read its data as fill.
func (m *manifest) chunkKey(name string) (string, error) {
	if name == "0" || name == "" || name == "c" {
		// Writers disagree on what the one chunk of a scalar is called.
		if key, ok := m.keyOf(nil); ok {
			return key, nil
		}
	}
	var coords []int64
	for text := range strings.SplitSeq(name, ".") {
		n, err := strconv.ParseUint(text, 10, 63)
		if err != nil || len(coords) == maxCoords {
			return "", errCoords
		}
		coords = append(coords, int64(n))
	}
	if key, ok := m.keyOf(coords); ok {
		return key, nil
	}
	return "", errCoords
}

// maxCoords is far above any rank, and keeps a long name from becoming a large allocation.
const maxCoords = 1 << 16

var errCoords = errors.New("not the dotted coordinates of a chunk of this array")

func (m *manifest) keyOf(coords []int64) (string, bool) {
	key := m.array.Key(coords)
	back, ok := m.array.Coords(key)
	return key, ok && len(back) == len(coords)
}

func manifestTarget(entry jsondoc.Object) (reference.Target, error) {
	path, _ := entry.Get("path").Text()
	offset, hasOffset := entry.Get("offset").Int()
	length, hasLength := entry.Get("length").Int()
	if path == "" || !hasOffset || !hasLength {
		return reference.Target{}, errors.New(`it needs a "path", and integers for "offset" and "length"`)
	}
	return reference.Span(path, offset, length)
}
