package transfer_test

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"strings"
	"sync"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

// migrated returns a dataset with documents of both versions.
func migrated(t *testing.T) store.Store {
	s := dataset(t, 2)
	must(transfer.Migrate(t.Context(), node(t, s, ""), transfer.MigrateOptions{}))
	return s
}

// asV2 returns what a program for v2 sees of a store.
func asV2(t *testing.T, s store.Store) store.Store {
	objects, v2 := testkit.Contents(t, s), memstore.New()
	maps.DeleteFunc(objects, func(key, _ string) bool { return path.Base(key) == "zarr.json" })
	fill(t, v2, objects)
	return v2
}

func documents(t *testing.T, s store.Store) store.Store {
	objects, kept := testkit.Contents(t, s), memstore.New()
	maps.DeleteFunc(objects, func(key, _ string) bool { return !meta.IsDocument(key) })
	fill(t, kept, objects)
	return kept
}

func TestAChangeReachesBothVersions(t *testing.T) {
	ctx, both, v2 := t.Context(), dataset(t, 2), dataset(t, 2)
	early := must(zarr.OpenArray(ctx, both, "x"))
	must(transfer.Migrate(ctx, node(t, both, ""), transfer.MigrateOptions{}))
	for s, x := range map[store.Store]*zarr.Array{both: early, v2: must(zarr.OpenArray(ctx, v2, "x"))} {
		a := must(zarr.OpenArray(ctx, s, "air/t"))
		must(zarr.Append(ctx, a, 0, []int32{1, 2, 3, 4}))
		check(t, a.Resize(ctx, 9, 3))
		check(t, a.UpdateAttributes(ctx, map[string]any{"unit": "K"}))
		check(t, node(t, s, "").UpdateAttributes(ctx, map[string]any{"history": "new"}, "title"))
		check(t, zarr.Write(ctx, x, []int32{-1}, zarr.At(0)))
		must(zarr.Append(ctx, x, 0, []int32{5}))
		check(t, zarr.Delete(ctx, s, "time"))
		check(t, must(zarr.OpenGroup(ctx, s, "")).Consolidate(ctx))
	}
	for _, path := range []string{"air/t", "x"} {
		sameValues(t, values(t, asV2(t, both), path), values(t, v2, path))
	}
	must(transfer.Migrate(ctx, node(t, v2, ""), transfer.MigrateOptions{}))
	sameBytes(t, documents(t, both), documents(t, v2))

	wantError(t, early.UpdateAttributes(ctx, map[string]any{"_FillValue": 3}), "_FillValue")
	sameBytes(t, documents(t, both), documents(t, v2))
}

func TestVersionsThatDisagreeAreNeitherChangedNorCopied(t *testing.T) {
	for what, change := range map[string]func(*zarr.Array) error{
		"the shape":     func(a *zarr.Array) error { _, err := zarr.Append(t.Context(), a, 0, []int32{7, 8}); return err },
		"the attribute": func(a *zarr.Array) error { return a.UpdateAttributes(t.Context(), map[string]any{"scale_factor": 2}) },
		"the data type": func(*zarr.Array) error { return nil },
	} {
		ctx, s := t.Context(), migrated(t)
		var warning error
		a := must(zarr.OpenArray(ctx, s, "time", zarr.WithWarnings(func(err error) { warning = err })))
		check(t, zarr.Write(ctx, a, []int32{1}, zarr.At(0)))
		old := asV2(t, s)
		check(t, change(must(zarr.OpenArray(ctx, old, "time"))))
		fill(t, s, testkit.Contents(t, old))
		if what == "the data type" {
			put(t, s, "time/.zarray", strings.Replace(testkit.Contents(t, s)["time/.zarray"], "<i4", ">i4", 1))
		}
		before := testkit.Contents(t, s)

		_, appended := zarr.Append(ctx, a, 0, []int32{9})
		_, removed := transfer.Migrate(ctx, node(t, s, ""), transfer.MigrateOptions{RemoveV2: true})
		must(must(zarr.OpenArray(ctx, s, "time", zarr.WithWarnings(func(err error) { warning = err }))).ReadValues(ctx))
		for _, err := range []error{
			appended, removed, warning, a.Resize(ctx, 1), a.UpdateAttributes(ctx, map[string]any{"k": 1}),
			zarr.Write(ctx, a, []int32{9}, zarr.At(0)), transfer.Copy(ctx, node(t, s, ""), memstore.New(), "", transfer.Options{}),
		} {
			wantError(t, err, "disagree in "+what)
		}
		if !maps.Equal(testkit.Contents(t, s), before) {
			t.Fatalf("something was changed: %s", keys(t, s))
		}

		// The way out that the message gives.
		check(t, s.Delete(ctx, "time/zarr.json", store.Condition{}))
		want := values(t, s, "time")
		must(transfer.Migrate(ctx, node(t, s, ""), transfer.MigrateOptions{RemoveV2: true}))
		sameValues(t, values(t, copied(t, s, transfer.Options{}), "time"), want)
	}
}

func TestChangesOfBothVersionsTakeTurns(t *testing.T) {
	ctx, s := t.Context(), migrated(t)
	var all sync.WaitGroup
	for i := range 4 {
		a := must(zarr.OpenArray(ctx, s, "time"))
		all.Go(func() {
			for range 10 {
				_, err := zarr.Append(ctx, a, 0, []int32{9})
				if err = errors.Join(err, zarr.Write(ctx, a, []int32{1}, zarr.At(0)), a.UpdateAttributes(ctx, map[string]any{fmt.Sprint(i): i})); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	for _, s := range []store.Store{s, asV2(t, s)} {
		if a := must(zarr.OpenArray(ctx, s, "time")); a.Shape()[0] != 46 || len(a.Attributes()) < 4 {
			t.Errorf("v%d has the shape %v and the attributes %v", a.Format(), a.Shape(), a.Attributes())
		}
	}
}

func TestAMemberThatAV2ProgramHasReplacedIsNotReadByTheOldCopy(t *testing.T) {
	ctx, s, floats := t.Context(), migrated(t), memstore.New()
	a := must(zarr.CreateArray(ctx, floats, "", zarr.ArraySpec{Format: 2, Shape: []int64{4}, ChunkShape: []int64{3}, DataType: dtype.Float32}))
	check(t, zarr.Write(ctx, a, []float32{1, 2, 3, 4}))
	check(t, s.Delete(ctx, "x/zarr.json", store.Condition{}))
	fill(t, store.Sub(s, "x"), testkit.Contents(t, floats))
	for _, s := range []store.Store{s, unlisted{s}} {
		if v, err := must(must(zarr.OpenGroup(ctx, s, "")).OpenArray(ctx, "x")).ReadValues(ctx, zarr.At(0)); !errors.Is(err, zarr.ErrStale) {
			t.Errorf("got %v and %v", v, err)
		}
		dst := copied(t, s, transfer.Options{})
		if got := must(zarr.Read[float32](ctx, must(zarr.OpenArray(ctx, dst, "x")))); fmt.Sprint(got) != "[1 2 3 4]" {
			t.Errorf("the copy holds %v", got)
		}
	}
}

func TestAMemberThatAV2ProgramHasAddedAsksForAMigration(t *testing.T) {
	ctx, s := t.Context(), migrated(t)
	fill(t, store.Sub(s, "new"), testkit.Contents(t, small(t, 2, 3)))
	wantError(t, transfer.Copy(ctx, node(t, s, ""), memstore.New(), "", transfer.Options{}), "migrate it again")
	must(transfer.Migrate(ctx, node(t, s, ""), transfer.MigrateOptions{}))
	sameValues(t, values(t, copied(t, s, transfer.Options{}), "new"), values(t, s, "new"))
}

func TestWhatOnlyV2SaysOfDimensionsAndMissingValuesIsNotRemoved(t *testing.T) {
	const named = `{"_ARRAY_DIMENSIONS": ["time"]}`
	for _, c := range []struct{ before, after, want string }{
		{`{}`, `{"_FillValue": -9999}`, `the attribute "_FillValue"`},
		{`{"_FillValue": 1}`, `{}`, `the attribute "_FillValue"`},
		{`{}`, named, "the dimension names"},
		{named, `{"_ARRAY_DIMENSIONS": ["step"]}`, "the dimension names"},
		{named, `{"_ARRAY_DIMENSIONS": ["time"], "_FillValue": 3}`, `the attribute "_FillValue"`},
	} {
		s := small(t, 2, 3)
		put(t, s, ".zattrs", c.before)
		check(t, migrate(t, s, "", transfer.MigrateOptions{}))
		put(t, s, ".zattrs", c.after)
		wantError(t, migrate(t, s, "", transfer.MigrateOptions{RemoveV2: true}), "disagree in "+c.want)
		put(t, s, ".zattrs", c.before)
		check(t, migrate(t, s, "", transfer.MigrateOptions{RemoveV2: true}))
	}
}
