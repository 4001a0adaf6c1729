package extend_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// An array is one of a test's dataset. Its values are given as they are stored.
type array struct {
	dimensions string // as in "time=2 x=3"
	values     []float64
	attributes string     // members of a JSON object
	dtype      dtype.Type // float64 if zero
	spec       zarr.ArraySpec
}

type dataset map[string]array

// with returns the dataset with another array, or for a zero one without it.
func (d dataset) with(path string, a array) dataset {
	d = maps.Clone(d)
	if d[path] = a; a.values == nil {
		delete(d, path)
	}
	return d
}

// store writes the dataset, with chunks of 3 along time and 2 along other dimensions.
func (d dataset) store(t testing.TB, format int) store.Store {
	s := memstore.New()
	for path, a := range d {
		spec := a.spec
		spec.Format, spec.DataType, spec.Shape = format, cmp.Or(a.dtype, dtype.Float64), []int64{}
		spec.Compressors = []codec.Config{} // zstd's pooled decoders cannot enter a bubble of synctest
		for field := range strings.FieldsSeq(a.dimensions) {
			name, length, _ := strings.Cut(field, "=")
			spec.DimensionNames = append(spec.DimensionNames, name)
			spec.Shape = append(spec.Shape, must(json.Number(length).Int64()))
			spec.ChunkShape = append(spec.ChunkShape, map[bool]int64{true: 3, false: 2}[name == "time"])
		}
		testkit.Must(t, json.Unmarshal([]byte("{"+a.attributes+"}"), &spec.Attributes))
		created := must(zarr.CreateArray(t.Context(), s, path, spec))
		values, wide := element.Make(spec.DataType, len(a.values)), dtype.Values{}
		for _, x := range a.values {
			wide.Bytes = append(wide.Bytes, must(element.Scalar(dtype.Float64, x)).Bytes...)
		}
		testkit.Must(t, element.Convert(spec.DataType, values, dtype.Float64, wide))
		testkit.Must(t, created.WriteValues(t.Context(), values))
	}
	return s
}

// consolidated is store, with consolidated metadata.
func (d dataset) consolidated(t testing.TB, format int) store.Store {
	s := d.store(t, format)
	testkit.Must(t, must(zarr.OpenGroup(t.Context(), s, "")).Consolidate(t.Context()))
	return s
}

// days is a dataset for the given days, whose values tell which they belong to.
func days(numbers ...float64) dataset {
	var field, across, bounds []float64
	for _, day := range numbers {
		field, bounds = append(field, day*10, day*10+1, day*10+2), append(bounds, day, day+1)
	}
	for x := range 3 {
		for _, day := range numbers {
			across = append(across, -day*10-float64(x))
		}
	}
	time := fmt.Sprint("time=", len(numbers))
	return dataset{
		"time":   {dimensions: time, values: numbers, attributes: `"units": "days since 2000-01-01", "bounds": "edges"`},
		"edges":  {dimensions: time + " two=2", values: bounds},
		"x":      {dimensions: "x=3", values: []float64{5, 6, 7}},
		"v":      {dimensions: time + " x=3", values: field, attributes: `"units": "K", "actual_range": [0, 1]`},
		"deep/w": {dimensions: "x=3 " + time, values: across},
	}
}

func source(name string, s store.Store, path string) transfer.Source {
	return transfer.Source{Name: name, Open: func(ctx context.Context) (*zarr.Node, error) { return zarr.OpenNode(ctx, s, path) }}
}

// add appends sources, which are called a, b and so on, and returns the notes too.
func add(ctx context.Context, dst store.Store, opts transfer.AppendOptions, sources ...store.Store) (_ transfer.Appended, notes string, _ error) {
	group, err := zarr.OpenGroup(ctx, dst, "", zarr.WithConcurrency(1), zarr.WithWarnings(func(err error) { notes += err.Error() + "\n" }))
	if err != nil {
		return transfer.Appended{}, "", err
	}
	var named []transfer.Source
	for i, s := range sources {
		named = append(named, source(string(rune('a'+i)), s, ""))
	}
	done, err := transfer.Append(ctx, group, named, opts)
	return done, notes, err
}

func mustAdd(t testing.TB, dst store.Store, sources ...store.Store) transfer.Appended {
	t.Helper()
	done, _, err := add(t.Context(), dst, transfer.AppendOptions{}, sources...)
	testkit.Must(t, err)
	return done
}

// differs says how a reader finds a store other than a dataset, or returns "".
func (d dataset) differs(ctx context.Context, s store.Store, mode zarr.ConsolidatedMode) string {
	for _, path := range slices.Sorted(maps.Keys(d)) {
		a := must(zarr.OpenArray(ctx, s, path, zarr.WithConsolidated(mode)))
		if got, want := fmt.Sprint(must(zarr.Read[float64](ctx, a))), fmt.Sprint(d[path].values); got != want {
			return fmt.Sprintf("%s has %s, not %s", path, got, want)
		}
	}
	return ""
}

// expect checks both the consolidated metadata and the arrays' own documents.
func (d dataset) expect(t testing.TB, s store.Store) {
	t.Helper()
	for _, mode := range []zarr.ConsolidatedMode{zarr.ConsolidatedRequire, zarr.ConsolidatedIgnore} {
		if why := d.differs(t.Context(), s, mode); why != "" {
			t.Fatal(why)
		}
	}
}

// A bucket has conditional puts, but no locks and no conditional deletes.
type bucket struct{ store.Store }

func (bucket) Capabilities() store.Capabilities {
	return store.Capabilities{Write: true, List: true, ConditionalPut: true}
}
