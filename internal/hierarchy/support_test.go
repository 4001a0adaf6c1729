package hierarchy

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/zarr/zarr/internal/base/budget"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
)

// A tester is a test, or a run of a property.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
	Context() context.Context
}

func check(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func same(t tester, got, want string) {
	t.Helper()
	if got != want {
		t.Fatalf("got  %s\nwant %s", got, want)
	}
}

// A fixture is a tree in memory that makes one request at a time, and logs them.
type fixture struct {
	*Tree
	t      tester
	memory *memstore.Store
	log    []string
}

func newTree(s store.Store, requests int) *Tree {
	return &Tree{Store: s, Warn: func(error) {}, Budget: budget.New(requests, 0, 0), MaxDocument: 1 << 20, MaxDepth: 16, Rewritten: new(sync.Map)}
}

func newFixture(t tester) *fixture {
	f := &fixture{t: t, memory: memstore.New()}
	f.Tree = newTree(hookstore.Wrap(f.memory, func(request string, do func() error) error {
		f.log = append(f.log, strings.TrimSpace(request))
		return do()
	}), 1)
	return f
}

// sample returns a root with the group g, the array g/a and one chunk.
func sample(t tester, format int, consolidated bool) *fixture {
	f := newFixture(t)
	check(t, create(t.Context(), f.Tree, "g/a", array(format, 4)))
	f.put("g/a/0", "chunk")
	if consolidated {
		check(t, f.Consolidate(t.Context(), ""))
	}
	f.Rewritten.Clear()
	f.requests()
	return f
}

// requests returns those since the last call that start with one of the prefixes, or all.
func (f *fixture) requests(prefixes ...string) string {
	log := slices.DeleteFunc(f.log, func(request string) bool {
		return prefixes != nil && !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(request, prefix) })
	})
	f.log = nil
	return strings.Join(log, ", ")
}

func (f *fixture) put(key, text string) {
	check(f.t, f.memory.Put(f.t.Context(), key, strings.NewReader(text), store.Condition{}))
}

func (f *fixture) contents() map[string]string {
	all := map[string]string{}
	for e, err := range f.memory.List(f.t.Context(), "", store.ListOptions{Recursive: true}) {
		check(f.t, err)
		got, err := f.memory.Get(f.t.Context(), e.Key, store.GetOptions{})
		check(f.t, err)
		text, err := io.ReadAll(got.Body)
		check(f.t, err)
		check(f.t, got.Body.Close())
		all[e.Key] = string(text)
	}
	return all
}

func (f *fixture) keys() string { return strings.Join(slices.Sorted(maps.Keys(f.contents())), " ") }

func (f *fixture) open(path string) *Entry {
	f.t.Helper()
	e, err := f.Open(f.t.Context(), path)
	check(f.t, err)
	return e
}

// array returns as much of an array's document as this package looks at.
func array(format, length int) *meta.Node {
	n := meta.Group(format).With("shape", jsondoc.Of([]int{length}))
	n.Array = true
	if format == 3 {
		return n.With("node_type", jsondoc.Of("array"))
	}
	return n
}

func create(ctx context.Context, t *Tree, path string, n *meta.Node) error {
	placement, err := t.CheckPlacement(ctx, path)
	if err != nil {
		return err
	}
	return t.Create(ctx, placement, path, n)
}

func version(format int) string { return fmt.Sprint("v", format) }
