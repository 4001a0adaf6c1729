package engine_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/engine"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

// newArray returns an array of int32 that makes one request at a time. It has no stale
// check, so it asks for no document.
func newArray(t testing.TB, s store.Store, shape, chunks []int64, codecs ...string) *engine.Array {
	t.Helper()
	doc := fmt.Sprintf(`{"zarr_format":3,"node_type":"array","shape":%s,"data_type":"int32","fill_value":%d,`+
		`"chunk_grid":{"name":"regular","configuration":{"chunk_shape":%s}},"chunk_key_encoding":{"name":"default"},"codecs":[%s]}`,
		toJSON(shape), fill, toJSON(chunks), strings.Join(codecs, ","))
	t.Log(doc)
	env := layout.Env{Store: s, Codecs: zarr.DefaultRegistry().Codecs, MaxRank: 8, MaxShardDepth: 8, MaxChunk: 1 << 30, MaxDocument: 1 << 20}
	l := layout.Bind(env, "", &meta.Node{Format: 3, Array: true, Doc: jsondoc.Value(doc).Object()})
	check(t, l.WriteError())
	return &engine.Array{Store: s, Shape: l.Shape, Grid: l.Grid, Key: l.Keys.Key, Chain: l.Chain, Budget: budget.New(1, 1, 0)}
}

const fill = 7

// Codecs.
const (
	plain       = `{"name":"bytes","configuration":{"endian":"little"}}`
	bigEndian   = `{"name":"bytes","configuration":{"endian":"big"}}`
	checksum    = `{"name":"crc32c"}`
	zstd        = `{"name":"zstd","configuration":{"level":1,"checksum":false}}`
	elementwise = `{"name":"scale_offset","configuration":{"offset":3}}`
	delta       = `{"name":"numcodecs.delta","configuration":{"dtype":"<i4"}}`
)

// shard has an index of 16 bytes for each cell, at its "start" or "end".
func shard(cell []int64, indexAt string, codecs ...string) string {
	return fmt.Sprintf(`{"name":"sharding_indexed","configuration":{"chunk_shape":%s,"codecs":[%s],"index_codecs":[%s],"index_location":%q}}`,
		toJSON(cell), strings.Join(codecs, ","), plain, indexAt)
}

func transpose(order ...int) string {
	return fmt.Sprintf(`{"name":"transpose","configuration":{"order":%s}}`, toJSON(order))
}

func toJSON(x any) []byte {
	text, _ := json.Marshal(x)
	return text
}

func valuesOf(numbers []int32) dtype.Values { return dtype.Values{Bytes: buffer.Bytes(numbers)} }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A bucket is a store like a remote one, whose bodies are streams. It logs its requests.
type bucket struct {
	store.Store
	caps store.Capabilities

	// before, if set, is called once ahead of the request that is its key.
	before map[string]func()
	// after, if set, changes each answer to a Get.
	after func(*store.Object)

	mu  sync.Mutex
	log []string
}

func newBucket() *bucket {
	return &bucket{Store: memstore.New(), caps: store.Capabilities{Write: true, List: true, ConditionalPut: true, ConditionalDelete: true}}
}

func (b *bucket) Capabilities() store.Capabilities { return b.caps }

func (b *bucket) note(request string, cond store.Condition) {
	switch {
	case cond.Absent:
		request += " if absent"
	case cond.Version != "":
		request += " if unchanged"
	}
	b.mu.Lock()
	b.log = append(b.log, request)
	rival := b.before[request]
	delete(b.before, request)
	b.mu.Unlock()
	if rival != nil {
		rival()
	}
}

func (b *bucket) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	request := "get " + key
	if opts.Range != (store.Range{}) {
		request += " bytes " + opts.Range.String()
	}
	b.note(request, store.Condition{Version: opts.Version})
	opts.AcceptWhole = false
	got, err := b.Store.Get(ctx, key, opts)
	if err == nil {
		got.Body = struct{ io.ReadCloser }{got.Body}
		if b.after != nil {
			b.after(got)
		}
	}
	return got, err
}

func (b *bucket) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	b.note("put "+key, cond)
	return b.Store.Put(ctx, key, value, cond)
}

func (b *bucket) Delete(ctx context.Context, key string, cond store.Condition) error {
	b.note("delete "+key, cond)
	return b.Store.Delete(ctx, key, cond)
}
