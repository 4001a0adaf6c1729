package zarr_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

func plane(format int, names ...string) zarr.ArraySpec {
	return zarr.ArraySpec{Shape: []int64{2, 3}, DataType: dtype.Int32, Format: format, DimensionNames: names}
}

func TestDimensionNamesAreStoredAsAtCreation(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		ctx, s := t.Context(), memstore.New()
		a := ok(zarr.CreateArray(ctx, s, "", plane(format, "a", "b")))(t)
		for _, names := range map[int][][]string{2: {{"y", "x"}}, 3: {{"y", "x"}, {"", "x"}, {"", ""}}}[format] {
			check(t, a.SetDimensionNames(ctx, names...))
			created := memstore.New()
			equal(t, a.DimensionNames(), ok(zarr.CreateArray(ctx, created, "", plane(format, names...)))(t).DimensionNames())
			sameContents(t, testkit.Contents(t, s), testkit.Contents(t, created))
		}
		check(t, a.SetDimensionNames(ctx, "", ""))
		equal(t, ok(zarr.OpenArray(ctx, s, ""))(t).DimensionNames(), nil)
		check(t, ok(zarr.CreateArray(ctx, memstore.New(), "", zarr.ArraySpec{DataType: dtype.Int32, Format: format}))(t).SetDimensionNames(ctx))
	})
}

func TestDimensionNamesDisturbNobody(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		ctx, s := t.Context(), dataset(t, format)
		others := []*zarr.Array{throughRoot(t, s), ok(zarr.OpenArray(ctx, s, "g/a"))(t)}
		raced := hookstore.Once(s, map[int]string{2: "put g/a/.zattrs", 3: "put g/a/zarr.json"}[format], func() {
			check(t, ok(zarr.OpenArray(ctx, s, "g/a"))(t).UpdateAttributes(ctx, map[string]any{"unit": "K"}))
		})
		check(t, throughRoot(t, raced).SetDimensionNames(ctx, "time"))
		isCurrent(t, s, "g", "")
		for _, other := range others {
			equal(t, ok(zarr.Read[int32](ctx, other, zarr.Span(0, 5)))(t), count(5))
			check(t, zarr.Write(ctx, other, count(1), zarr.At(0)))
			ok(zarr.Append(ctx, other, 0, count(1)))(t)
		}
		seen := throughRoot(t, s, requireConsolidated)
		equal(t, []any{seen.DimensionNames()[0], seen.Attributes()["unit"]}, []any{"time", "K"})
	})
}

func TestDimensionNamesReachBothVersions(t *testing.T) {
	ctx, s := t.Context(), inBothVersions(t)
	a := throughRoot(t, s)
	check(t, a.SetDimensionNames(ctx, "time"))
	for _, key := range []string{"g/a/zarr.json", "g/a/.zattrs", ".zmetadata", "zarr.json"} {
		if !strings.Contains(testkit.Contents(t, s)[key], `"time"`) {
			t.Errorf("%s lacks the name", key)
		}
	}
	isCurrent(t, s, "g", "")
	check(t, zarr.Write(ctx, throughRoot(t, s), count(5))) // which checks that they agree
}

func TestDimensionNamesReplaceThoseThatAnotherMigrationKept(t *testing.T) {
	spec := plane(3, "a", "b")
	spec.Attributes = map[string]any{"_ARRAY_DIMENSIONS": []string{"a", "b"}}
	a := ok(zarr.CreateArray(t.Context(), memstore.New(), "", spec))(t)
	check(t, a.SetDimensionNames(t.Context(), "y", "x"))
	equal(t, []string{fmt.Sprint(a.Attributes())}, []string{"map[_ARRAY_DIMENSIONS:[y x]]"})
}

func TestDimensionNamesThatAreRefusedChangeNothing(t *testing.T) {
	ctx, s := t.Context(), memstore.New()
	netCDF, filled := plane(2, "a", "b"), plane(2, "a", "b")
	netCDF.Attributes = map[string]any{"_nczarr_array": map[string]any{"dimension_references": []string{"/a", "/b"}}}
	filled.Fill = -1
	stores := map[string]*memstore.Store{"unknown": s}
	for name, spec := range map[string]zarr.ArraySpec{"v2": plane(2), "v3": plane(3), "netCDF": netCDF, "both": filled} {
		stores[name] = memstore.New()
		a := ok(zarr.CreateArray(ctx, stores[name], "", spec))(t)
		if name == "both" {
			ok(transfer.Migrate(ctx, &a.Node, transfer.MigrateOptions{}))(t)
		}
	}
	put(t, s, "zarr.json", strings.Replace(document("[4]", "[2]", littleEndian), "{", `{"extra":{"must_understand":false},`, 1))
	for _, c := range []struct {
		store string
		names []string
		want  string
	}{
		{"v3", nil, "0 dimension names for 2 axes"},
		{"v2", []string{"z", "y", "x"}, "3 dimension names for 2 axes"},
		{"v2", []string{"", "x"}, "only some"},
		{"both", []string{"", "x"}, "v2 documents too"},
		{"both", []string{"", ""}, "_FillValue"},
		{"netCDF", []string{"y", "x"}, "netCDF"},
		{"unknown", []string{"x"}, "extra"},
	} {
		s := stores[c.store]
		before := testkit.Contents(t, s)
		mentions(t, ok(zarr.OpenArray(ctx, s, ""))(t).SetDimensionNames(ctx, c.names...), c.want)
		sameContents(t, testkit.Contents(t, s), before)
	}
}
