package zarr_test

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/filestore"
	"github.com/zarr/zarr/store/memstore"
)

func bothFormats(t *testing.T, test func(t *testing.T, format int)) {
	for _, format := range []int{2, 3} {
		t.Run(fmt.Sprint("v", format), func(t *testing.T) { test(t, format) })
	}
}

func pairs(format int) zarr.ArraySpec {
	return zarr.ArraySpec{Shape: []int64{5}, ChunkShape: []int64{2}, DataType: dtype.Int32, Fill: 0, Format: format}
}

// dataset returns a store with the array g/a of 1 to 5, and copies in both groups.
func dataset(t *testing.T, format int) *memstore.Store {
	ctx, s := t.Context(), memstore.New()
	check(t, zarr.Write(ctx, ok(zarr.CreateArray(ctx, s, "g/a", pairs(format)))(t), count(5)))
	for _, path := range []string{"g", ""} {
		check(t, ok(zarr.OpenGroup(ctx, s, path))(t).Consolidate(ctx))
	}
	return s
}

func throughRoot(t *testing.T, s store.Store, opts ...zarr.Option) *zarr.Array {
	t.Helper()
	return ok(ok(zarr.OpenGroup(t.Context(), s, "", opts...))(t).OpenArray(t.Context(), "g/a"))(t)
}

func TestAConsolidatedCopyNeedsNoListing(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		s := spyOn(dataset(t, format))
		s.caps.List = false
		equal(t, throughRoot(t, s).Shape(), []int64{5})
		equal(t, s.take(), map[int][]string{2: {"get .zmetadata 0-", "get zarr.json 0-"}, 3: {"get zarr.json 0-"}}[format])

		g := ok(zarr.OpenGroup(t.Context(), s, "", zarr.WithConsolidated(zarr.ConsolidatedIgnore)))(t)
		ok(g.OpenArray(t.Context(), "g/a"))(t)
		var failure error
		for _, failure = range g.Members(t.Context()) {
			break
		}
		mentions(t, failure, "Group.Consolidate")
	})
}

func TestChangesKeepEveryCopyCurrent(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		ctx, s := t.Context(), dataset(t, format)
		held := ok(zarr.OpenGroup(ctx, s, ""))(t)
		a := ok(held.OpenArray(ctx, "g/a"))(t)
		for name, change := range map[string]func() error{
			"attributes": func() error { return a.UpdateAttributes(ctx, map[string]any{"unit": "K"}) },
			"group":      func() error { return held.UpdateAttributes(ctx, map[string]any{"title": "t"}) },
			"resize":     func() error { return a.Resize(ctx, 9) },
			"append":     func() error { return second(zarr.Append(ctx, a, 0, count(1))) },
			"create":     func() error { return second(zarr.CreateArray(ctx, s, "g/h/b", pairs(0))) },
			"delete": func() error {
				return errors.Join(second(zarr.CreateArray(ctx, s, "g/x/y", pairs(0))), zarr.Delete(ctx, s, "g/x"))
			},
		} {
			if err := change(); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			rebuilt := storeOf(t, testkit.Contents(t, s))
			for _, path := range []string{"g", ""} {
				check(t, ok(zarr.OpenGroup(ctx, rebuilt, path))(t).Consolidate(ctx))
			}
			sameContents(t, testkit.Contents(t, s), testkit.Contents(t, rebuilt))
		}
		equal(t, ok(held.OpenArray(ctx, "g/a"))(t).Shape(), a.Shape())
		check(t, held.Refresh(ctx))
		equal(t, members(t, ok(held.OpenGroup(ctx, "g"))(t)), []string{"g/a", "g/h"})
	})
}

func TestAStaleCopyIsNeverFill(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		for name, replace := range map[string]func(*zarr.ArraySpec){
			"deleted":   nil,
			"rechunked": func(spec *zarr.ArraySpec) { spec.ChunkShape[0] = 5 },
			"retyped":   func(spec *zarr.ArraySpec) { spec.DataType = dtype.Int64 },
			"shrunk":    func(spec *zarr.ArraySpec) { spec.Shape[0] = 2 },
		} {
			t.Run(name, func(t *testing.T) {
				// The wrapper hides the groups above, as they are hidden from other tools.
				ctx, s := t.Context(), dataset(t, format)
				folder, spec := struct{ store.Store }{store.Sub(s, "g/a")}, pairs(format)
				check(t, zarr.Delete(ctx, folder, ""))
				if replace != nil {
					replace(&spec)
					check(t, zarr.Write(ctx, ok(zarr.CreateArray(ctx, folder, "", spec))(t), count(int(spec.Shape[0]))))
				}
				a := throughRoot(t, s)
				if _, err := zarr.Read[int32](ctx, a); !errors.Is(err, zarr.ErrStale) {
					t.Fatalf("got %v, want ErrStale", err)
				}
				err := zarr.Write(ctx, a, []int32{-1}, zarr.At(1))
				if name == "deleted" || name == "retyped" {
					mentions(t, err, "stale", "Group.Consolidate")
					return
				}
				check(t, err)
				equal(t, ok(zarr.Read[int64](ctx, ok(zarr.OpenArray(ctx, folder, ""))(t), zarr.Span(0, 2)))(t), []int64{1, -1})
			})
		}
	})
}

func TestARequiredCopyIsTrusted(t *testing.T) {
	ctx, s := t.Context(), spyOn(dataset(t, 3))
	check(t, s.Delete(ctx, "g/a/c/0", store.Condition{}))
	trusting := throughRoot(t, s, zarr.WithConsolidated(zarr.ConsolidatedRequire))
	s.take()
	equal(t, ok(zarr.Read[int32](ctx, trusting, zarr.At(0)))(t), []int32{0})
	equal(t, s.take(), []string{"get g/a/c/0 0-"})
}

func TestACopyNeedsNoOwnDocumentsWhileEveryChunkIsThere(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		ctx, s := t.Context(), dataset(t, format)
		for _, key := range []string{"g/a/zarr.json", "g/a/.zarray"} {
			check(t, s.Delete(ctx, key, store.Condition{}))
		}
		for _, s := range []store.Store{s, spyOn(s)} {
			equal(t, ok(zarr.Read[int32](ctx, throughRoot(t, s)))(t), count(5))
		}
	})
}

func TestAChangeReachesTheGroupsAboveItsStore(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		ctx, dir := t.Context(), t.TempDir()
		files := ok(filestore.Open(dir, filestore.NoSync()))(t)
		for key, text := range testkit.Contents(t, dataset(t, format)) {
			put(t, files, key, text)
		}
		memory := dataset(t, format)
		for root, folder := range map[store.Store]store.Store{files: ok(filestore.Open(dir + "/g/a"))(t), memory: store.Sub(memory, "g/a")} {
			a, require := ok(zarr.OpenArray(ctx, folder, ""))(t), zarr.WithConsolidated(zarr.ConsolidatedRequire)
			ok(zarr.Append(ctx, a, 0, []int32{6}))(t)
			check(t, a.UpdateAttributes(ctx, map[string]any{"unit": "K"}))
			seen := throughRoot(t, root, require)
			equal(t, ok(zarr.Read[int32](ctx, seen))(t), count(6))
			equal(t, []any{seen.Attributes()["unit"]}, []any{"K"})
			check(t, zarr.Delete(ctx, folder, ""))
			equal(t, members(t, ok(zarr.OpenGroup(ctx, root, "g", require))(t)), nil)
		}
	})
}

func TestAnUnusableCopy(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		ctx, s := t.Context(), dataset(t, format)
		if format == 2 {
			put(t, s, ".zmetadata", "{cut short")
		} else {
			put(t, s, "zarr.json", strings.Replace(testkit.Contents(t, s)["zarr.json"], "inline", "elsewhere", 1))
		}
		var warning error
		equal(t, members(t, ok(zarr.OpenGroup(ctx, s, "", zarr.WithWarnings(func(err error) { warning = err })))(t)), []string{"g"})
		mentions(t, warning, "unusable")
		require := zarr.WithConsolidated(zarr.ConsolidatedRequire)
		mentions(t, second(zarr.OpenGroup(ctx, s, "", require)), "unusable")

		check(t, ok(zarr.OpenGroup(ctx, s, ""))(t).Consolidate(ctx))
		check(t, ok(zarr.OpenGroup(ctx, s, "", require))(t).RemoveConsolidated(ctx))
		mentions(t, second(zarr.OpenGroup(ctx, s, "", require)), "Group.Consolidate")
	})
}

func TestOneBadMemberHidesNoOther(t *testing.T) {
	s := memstore.New()
	create(t, s, "a", good)
	create(t, s, "c", good)
	put(t, s, "b/zarr.json", "{")
	var seen []string
	for n, err := range ok(zarr.OpenGroup(t.Context(), s, ""))(t).Members(t.Context()) {
		var damage *zarr.CorruptError
		if errors.As(err, &damage) {
			seen = append(seen, damage.Key)
		} else {
			seen = append(seen, n.Path())
		}
	}
	equal(t, seen, []string{"a", "b/zarr.json", "c"})
	if _, err := zarr.OpenArray(t.Context(), s, "d"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an absent array gives %v", err)
	}
}
