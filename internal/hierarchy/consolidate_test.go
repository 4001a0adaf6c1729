package hierarchy

import (
	"context"
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/testkit/hookstore"
)

func TestConsolidateWritesOneDocumentWithAllNodes(t *testing.T) {
	for format, want := range map[int]string{
		2: `{"metadata":{".zgroup":{"zarr_format":2},"g/.zgroup":{"zarr_format":2},"g/a/.zarray":{"zarr_format":2,"shape":[4]}},"zarr_consolidated_format":1}`,
		3: `{"zarr_format":3,"node_type":"group","consolidated_metadata":{"kind":"inline","must_understand":false,"metadata":{` +
			`"g":{"zarr_format":3,"node_type":"group","consolidated_metadata":{"kind":"inline","must_understand":false,"metadata":{}}},` +
			`"g/a":{"zarr_format":3,"node_type":"array","shape":[4]}}}}`,
	} {
		f := sample(t, format, false)
		before := f.contents()
		key := consolidatedKey("", format)
		check(t, f.Consolidate(t.Context(), ""))
		same(t, f.requests("put"), "put "+key)
		same(t, string(jsondoc.Value(f.contents()[key]).Compact()), want)

		check(t, f.Consolidate(t.Context(), ""))
		same(t, f.requests("put"), "")

		check(t, f.RemoveConsolidated(t.Context(), ""))
		if !maps.Equal(f.contents(), before) {
			t.Errorf("removing it leaves %v", f.contents())
		}
	}
}

func TestARefreshReadsOnlyTheNodeAndThoseAboveIt(t *testing.T) {
	f := sample(t, 3, true)
	check(t, f.Put(t.Context(), "g/b", array(3, 1)))
	f.requests()
	check(t, f.Refresh(t.Context(), "g/b", 3, false))
	same(t, f.requests(), "get g/zarr.json, "+ // which has no consolidated metadata
		"get zarr.json, get g/zarr.json, get g/b/zarr.json, put zarr.json, "+
		"get g/zarr.json, get g/b/zarr.json") // in case a rival has changed them back
}

func resize(ctx context.Context, t *Tree, e *Entry, length int) error {
	_, err := t.Update(ctx, e, func(n *meta.Node) (*meta.Node, error) { return n.With("shape", jsondoc.Of([]int{length})), nil })
	return err
}

func TestARivalWhoRestoresTheListedStateIsNotLost(t *testing.T) {
	for _, format := range []int{2, 3} {
		f := sample(t, format, true)
		before := f.contents()
		e := f.open("g/a")
		raced := hookstore.Once(f.memory, "put "+consolidatedKey("", format), func() { check(t, resize(t.Context(), f.Tree, e, 4)) })
		check(t, resize(t.Context(), newTree(raced, 1), e, 9))
		if !maps.Equal(f.contents(), before) {
			t.Errorf("got %v", f.contents())
		}
	}
}

func TestMaintainedMetadataEqualsThatBuiltAnew(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		check(t, seed.Set("1"))
	}
	rapid.Check(t, func(t *rapid.T) {
		format := rapid.IntRange(2, 3).Draw(t, "format")
		f := sample(t, format, true)
		t.Repeat(map[string]func(*rapid.T){
			"change": func(t *rapid.T) { changeSomething(t.Context(), t, f, format) },
			"batch": func(t *rapid.T) {
				check(t, Batch(t.Context(), func(ctx context.Context) error {
					for range rapid.IntRange(1, 5).Draw(t, "changes") {
						changeSomething(ctx, t, f, format)
					}
					return nil
				}))
			},
			"": func(t *rapid.T) { checkAllCurrent(t, f, format) },
		})
	})
}

// changeSomething draws a path, and a change that suits what is there.
func changeSomething(ctx context.Context, t *rapid.T, f *fixture, format int) {
	path := strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "g", "g-"}), 0, 3).Draw(t, "names"), "/")
	n, err := f.OwnDocuments(ctx, path, 0)
	check(t, err)
	e := &Entry{Path: path, Node: n}
	number := rapid.IntRange(0, 3).Draw(t, "number")
	switch kind := rapid.IntRange(0, 2).Draw(t, "kind"); {
	case n == nil:
		if placement, err := f.CheckPlacement(ctx, path); err == nil { // or it lies in an array
			check(t, f.Create(ctx, placement, path, []*meta.Node{array(format, number), meta.Group(format)}[kind%2]))
		}
	case kind == 0 && path != "":
		check(t, f.Delete(ctx, path))
	case kind == 1 && n.Array:
		check(t, resize(ctx, f.Tree, e, number))
	case kind == 1:
		check(t, f.Consolidate(ctx, path))
	default:
		_, err := f.EditAttributes(ctx, e, func(attrs jsondoc.Object) jsondoc.Object { return attrs.With("n", jsondoc.Of(number)) })
		check(t, err)
		check(t, f.Refresh(ctx, path, format, false))
	}
}

func checkAllCurrent(t *rapid.T, f *fixture, format int) {
	for _, key := range slices.Sorted(maps.Keys(f.contents())) {
		group, _ := meta.Split(key)
		if key != consolidatedKey(group, format) {
			continue
		}
		stored, err := f.Document(t.Context(), key)
		check(t, err)
		if format == 3 {
			stored = stored.Object().Get("consolidated_metadata")
		}
		if stored != nil {
			built, err := f.BuildConsolidated(t.Context(), group, format)
			check(t, err)
			same(t, string(stored.Compact()), string(built.Value().Compact()))
		}
	}
}
