package interop

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/stores/trace"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/store/memstore"
)

// try holds a call's results, so that a test can write need(f()).in(t).
type try[T any] struct {
	value T
	err   error
}

func need[T any](value T, err error) try[T] { return try[T]{value, err} }

func (r try[T]) in(t testing.TB) T {
	t.Helper()
	ok(t, r.err)
	return r.value
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %.400s\nwant %.400s", what, text(got), text(want))
	}
}

// mentions checks that there is an error, and that it has all the words.
func mentions(t testing.TB, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, want an error with %q", err, word)
		}
	}
}

func text(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		return err.Error()
	}
	return string(data)
}

func folder(t testing.TB, path ...string) store.Store {
	t.Helper()
	return need(filestore.Open(filepath.Join(path...), filestore.NoSync())).in(t)
}

// files are the objects of a store, by key.
type files map[string]string

func (f files) store(t testing.TB) store.Store {
	t.Helper()
	s := memstore.New()
	for key, value := range f {
		ok(t, s.Put(t.Context(), key, strings.NewReader(value), store.Condition{}))
	}
	return s
}

func filesOf(t testing.TB, s store.Store) files {
	t.Helper()
	return testkit.Contents(t, s)
}

func writeFile(t testing.TB, content []byte, path ...string) string {
	t.Helper()
	name := filepath.Join(path...)
	ok(t, os.MkdirAll(filepath.Dir(name), 0o755))
	ok(t, os.WriteFile(name, content, 0o644))
	return name
}

func create[T any](t testing.TB, s store.Store, path string, spec zarr.ArraySpec, values []T, where ...zarr.Index) *zarr.Array {
	t.Helper()
	a := need(zarr.CreateArray(t.Context(), s, path, spec)).in(t)
	ok(t, zarr.Write(t.Context(), a, values, where...))
	return a
}

func read[T any](t testing.TB, g *zarr.Group, path string, where ...zarr.Index) []T {
	t.Helper()
	a := need(g.OpenArray(t.Context(), path)).in(t)
	return need(zarr.Read[T](t.Context(), a, where...)).in(t)
}

// tree returns the paths of all nodes below a group.
func tree(t testing.TB, g *zarr.Group) (paths []string) {
	t.Helper()
	for n, err := range g.Members(t.Context()) {
		ok(t, err)
		paths = append(paths, n.Path())
		if !n.IsArray() {
			paths = append(paths, tree(t, need(n.AsGroup()).in(t))...)
		}
	}
	return paths
}

// ramp returns start, start+1 and so on.
func ramp[T int16 | int32 | float32](start, n int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(start + i)
	}
	return values
}

// A requestLog keeps the requests that a store is asked.
type requestLog struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func logged(s store.Store) (store.Store, *requestLog) {
	log := new(requestLog)
	return trace.Wrap(s, log), log
}

func (l *requestLog) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.buf.Write(line)
}

// take returns the requests since the last call, each as a verb and a key.
func (l *requestLog) take() (requests []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for line := range strings.Lines(l.buf.String()) {
		requests = append(requests, strings.TrimSuffix(strings.Join(strings.Fields(line)[:2], " "), ":"))
	}
	l.buf.Reset()
	return requests
}
