package transfer_test

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

// must panics on an error, which fails the test that it is in.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var wantError = testkit.WantError

func node(t testing.TB, s store.Store, path string) *zarr.Node {
	return must(zarr.OpenNode(t.Context(), s, path))
}

func values(t testing.TB, s store.Store, path string) dtype.Values {
	return must(must(zarr.OpenArray(t.Context(), s, path)).ReadValues(t.Context()))
}

func sameValues(t testing.TB, got, want dtype.Values) {
	t.Helper()
	if !bytes.Equal(got.Bytes, want.Bytes) || !slices.Equal(got.Strings, want.Strings) {
		t.Fatalf("got the values %.200v, want %.200v", got, want)
	}
}

// counting creates an int32 array whose elements count from 1.
func counting(t testing.TB, s store.Store, path string, spec zarr.ArraySpec) *zarr.Array {
	spec.DataType = dtype.Int32
	a, n := must(zarr.CreateArray(t.Context(), s, path, spec)), int64(1)
	for _, length := range spec.Shape {
		n *= length
	}
	v := make([]int32, n)
	for i := range v {
		v[i] = int32(i + 1)
	}
	check(t, zarr.Write(t.Context(), a, v))
	return a
}

// copied copies the root of src to a new store.
func copied(t testing.TB, src store.Store, opts transfer.Options) store.Store {
	t.Helper()
	dst := memstore.New()
	check(t, transfer.Copy(t.Context(), node(t, src, ""), dst, "", opts))
	return dst
}

func lengths(n ...int64) transfer.Shape { return transfer.Shape{Lengths: n} }

func keys(t testing.TB, s store.Store) string {
	return strings.Join(slices.Sorted(maps.Keys(testkit.Contents(t, s))), " ")
}

func sameBytes(t testing.TB, got, want store.Store) {
	t.Helper()
	if keys(t, got) != keys(t, want) {
		t.Fatalf("got the keys\n%.600s\nwant\n%.600s", keys(t, got), keys(t, want))
	}
	wanted := testkit.Contents(t, want)
	for key, text := range testkit.Contents(t, got) {
		if text != wanted[key] {
			t.Fatalf("%s holds\n%.2000q\nwant\n%.2000q", key, text, wanted[key])
		}
	}
}

func put(t testing.TB, s store.Store, key, text string) {
	check(t, s.Put(t.Context(), key, strings.NewReader(text), store.Condition{}))
}

// member returns a member of a document, as compact JSON.
func member(t testing.TB, s store.Store, key, name string) string {
	return string(must(jsondoc.Parse([]byte(testkit.Contents(t, s)[key]), 64)).Object().Get(name).Compact())
}

var errCut = errors.New("the connection is cut")

// A watched store counts requests, and fails all changes after some if cutAfter is not negative.
type watched struct {
	store.Store
	mu         sync.Mutex
	cutAfter   int
	gets, puts map[string]int
}

func watch(s store.Store, cutAfter int) *watched {
	return &watched{Store: s, cutAfter: cutAfter, gets: map[string]int{}, puts: map[string]int{}}
}

func (w *watched) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	w.mu.Lock()
	w.gets[key]++
	w.mu.Unlock()
	return w.Store.Get(ctx, key, opts)
}

func (w *watched) change(do func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.cutAfter == 0 {
		return errCut
	}
	w.cutAfter--
	return do()
}

func (w *watched) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	return w.change(func() error {
		w.puts[key]++
		return w.Store.Put(ctx, key, value, cond)
	})
}

func (w *watched) Delete(ctx context.Context, key string, cond store.Condition) error {
	return w.change(func() error { return w.Store.Delete(ctx, key, cond) })
}

// chunkRequests adds up the requests for keys of chunks.
func chunkRequests(requests map[string]int) (n int) {
	for key, count := range requests {
		if strings.HasPrefix(key, "c/") || strings.Contains(key, "/c/") {
			n += count
		}
	}
	return n
}

// unlisted is a store that cannot list, like a web server.
type unlisted struct{ store.Store }

func (u unlisted) Capabilities() store.Capabilities { return store.Capabilities{} }
