package zarr_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

// ok returns a function that unwraps a result, as in ok(f())(t).
func ok[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return v
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func second[T any](_ T, err error) error { return err }

// mentions fails unless there is an error with all of the given texts.
func mentions(t testing.TB, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Fatalf("got the error %v, want one with %q", err, text)
		}
	}
}

func equal[T comparable](t testing.TB, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %v\nwant %v", got, want)
	}
}

// count returns 1, 2, ... n.
func count(n int) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = int32(i + 1)
	}
	return values
}

func put(t testing.TB, s store.Store, key, text string) {
	t.Helper()
	check(t, s.Put(t.Context(), key, strings.NewReader(text), store.Condition{}))
}

func storeOf(t testing.TB, objects map[string]string) *memstore.Store {
	s := memstore.New()
	for key, text := range objects {
		put(t, s, key, text)
	}
	return s
}

func sameContents(t testing.TB, got, want map[string]string) {
	t.Helper()
	equal(t, slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	for key := range want {
		if got[key] != want[key] {
			t.Fatalf("%s holds %q, want %q", key, got[key], want[key])
		}
	}
}

const (
	littleEndian = `{"name":"bytes","configuration":{"endian":"little"}}`
	zstdCodec    = `{"name":"zstd","configuration":{"level":1,"checksum":true}}`
)

func shardOf(chunk, codecs string) string {
	return fmt.Sprintf(`{"name":"sharding_indexed","configuration":{"chunk_shape":%s,"codecs":[%s],"index_codecs":[%s,{"name":"crc32c"}]}}`, chunk, codecs, littleEndian)
}

// document returns the zarr.json of an int32 array.
func document(shape, chunks, codecs string) string {
	return fmt.Sprintf(`{"zarr_format":3,"node_type":"array","shape":%s,"data_type":"int32",`+
		`"chunk_grid":{"name":"regular","configuration":{"chunk_shape":%s}},"chunk_key_encoding":{"name":"default"},"fill_value":0,"codecs":[%s]}`, shape, chunks, codecs)
}

func create(t testing.TB, s store.Store, path, doc string, opts ...zarr.Option) *zarr.Array {
	t.Helper()
	return ok(ok(zarr.CreateNode(t.Context(), s, path, []byte(doc), opts...))(t).AsArray())(t)
}

// A spy is a store that behaves like a remote one: its bodies are streams and it has no
// locks. It logs its requests, and lets a test step in before each.
type spy struct {
	store.Store
	caps   store.Capabilities
	before func(request string) error

	mu  sync.Mutex
	log []string
}

func spyOn(s store.Store) *spy {
	caps := s.Capabilities()
	caps.Lock, caps.Local = false, false
	return &spy{Store: s, caps: caps}
}

func (s *spy) Capabilities() store.Capabilities { return s.caps }

func (s *spy) note(format string, args ...any) error {
	request := fmt.Sprintf(format, args...)
	s.mu.Lock()
	s.log = append(s.log, request)
	s.mu.Unlock()
	if s.before != nil {
		return s.before(request)
	}
	return nil
}

// take returns the requests since the last call, sorted.
func (s *spy) take() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	log := slices.Sorted(slices.Values(s.log))
	s.log = nil
	return log
}

// takeChunks is take without the requests for documents.
func (s *spy) takeChunks() []string {
	return slices.DeleteFunc(s.take(), func(r string) bool { return !strings.Contains(r, " c/") && !strings.Contains(r, "/c/") })
}

func (s *spy) Get(ctx context.Context, key string, opts store.GetOptions) (*store.Object, error) {
	if err := s.note("get %s %s", key, opts.Range); err != nil {
		return nil, err
	}
	got, err := s.Store.Get(ctx, key, opts)
	if err != nil {
		return nil, err
	}
	defer got.Body.Close()
	data, err := io.ReadAll(got.Body)
	stream := *got
	stream.Body = io.NopCloser(bytes.NewBuffer(data))
	return &stream, err
}

func (s *spy) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	if err := s.note("put %s", key); err != nil {
		return err
	}
	return s.Store.Put(ctx, key, value, cond)
}

func (s *spy) Delete(ctx context.Context, key string, cond store.Condition) error {
	if err := s.note("delete %s", key); err != nil {
		return err
	}
	return s.Store.Delete(ctx, key, cond)
}

func (s *spy) List(ctx context.Context, folder string, opts store.ListOptions) iter.Seq2[store.Entry, error] {
	if err := s.note("list %s", folder); err != nil {
		return func(yield func(store.Entry, error) bool) { yield(store.Entry{}, err) }
	}
	return s.Store.List(ctx, folder, opts)
}
