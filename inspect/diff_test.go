package inspect

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/nd"
	"github.com/zarr/zarr/internal/scan"
	"github.com/zarr/zarr/internal/testkit/proptest"
	"github.com/zarr/zarr/store/memstore"
)

func TestDiffAgreesWithARead(t *testing.T) {
	proptest.Check(t, 150, func(t *proptest.T) {
		shape := randomShape(t)
		a, storeA := randomArray(t, shape)
		b, storeB := randomArray(t, shape)
		x, y := must(zarr.Read[int32](t.Context(), a)), must(zarr.Read[int32](t.Context(), b))
		var want string
		count := 0
		for i := range x {
			if x[i] == y[i] {
				continue
			}
			count++
			if count <= scan.MaxMismatches {
				want += fmt.Sprintf("; %v %d %d", nd.Whole(shape).Position(int64(i)), x[i], y[i])
			}
		}
		if count > 0 {
			want = fmt.Sprintf("values differ in %d of %d elements", count, len(x)) + want
		}
		if got := diffOf(t, open(t, storeA), open(t, storeB), DiffOptions{Options: randomOptions(t)}); got != want {
			t.Errorf("got  %s\nwant %s\n%s\n%s", got, want, a.Document(), b.Document())
		}
	})
}

func TestDiffOfElements(t *testing.T) {
	type record struct {
		X float64
		N int8
	}
	nan, inf := math.NaN(), math.Inf(1)
	for i, c := range []struct {
		a, b  *zarr.Node
		tol   DiffOptions
		equal bool
	}{
		{vector(t, "float64", nan, 0, inf), vector(t, "float64", -nan, math.Copysign(0, -1), inf), DiffOptions{}, true},
		{vector(t, "float64", nan), vector(t, "float64", 1.0), DiffOptions{Absolute: 1e300, Relative: 1e300}, false},
		{vector(t, "float64", 1.0), vector(t, "float64", inf), DiffOptions{Absolute: 0, Relative: 1}, false},
		{vector(t, "float64", -inf), vector(t, "float64", inf), DiffOptions{Absolute: 1e308, Relative: 1e308}, false},
		{vector(t, "float64", 99.0), vector(t, "float64", 100.0), DiffOptions{Absolute: 0, Relative: 0.01}, true},
		{vector(t, "float64", 100.0), vector(t, "float64", 99.0), DiffOptions{Absolute: 0, Relative: 0.01}, false},
		{vector(t, "float64", 0.1), vector[float32](t, "float32", 0.1), DiffOptions{}, false},
		{vector(t, "float64", 0.1), vector[float32](t, "float32", 0.1), DiffOptions{Absolute: 0, Relative: 1e-7}, true},
		{vector[float32](t, "float16", 0.5), vector[float32](t, "bfloat16", 0.5), DiffOptions{}, true},
		{vector[int64](t, "int64", math.MaxInt64), vector[int64](t, "int64", math.MaxInt64-1), DiffOptions{Absolute: 0.5, Relative: 0}, false},
		{vector[int64](t, "int64", math.MinInt64), vector[int64](t, "int64", math.MinInt64+1), DiffOptions{Absolute: 1, Relative: 0}, true},
		{vector[int64](t, "int64", -1), vector[uint64](t, "uint64", math.MaxUint64), DiffOptions{}, false},
		{vector[uint64](t, "uint64", 1<<53+1), vector(t, "float64", float64(1<<53)), DiffOptions{}, false},
		{vector[int8](t, "int8", -3), vector(t, "float64", -3.0), DiffOptions{}, true},
		{vector(t, "complex128", complex(nan, 1)), vector(t, "complex128", complex(-nan, 2)), DiffOptions{}, false},
		{vector(t, "complex128", 3+4i), vector(t, "float64", 0.0), DiffOptions{Absolute: 5, Relative: 0}, true},
		{vector(t, "string", "ab", ""), vector(t, "U3", "ab", ""), DiffOptions{}, true},
		{vector(t, "U2", "ab"), vector(t, "string", "abc"), DiffOptions{}, false},
		{vector(t, "string", "1"), vector[int8](t, "int8", 1), DiffOptions{}, false},
		{vector[int64](t, "datetime64[s]", 2), vector[int64](t, "datetime64[ms]", 2000), DiffOptions{}, true},
		{vector[int64](t, "datetime64[s]", 2), vector[int64](t, "datetime64[ms]", 2), DiffOptions{}, false},
		{vector(t, "struct{x float64; n int8}", record{nan, 1}), vector(t, "struct{n int16; x float64}", record{-nan, 1}), DiffOptions{}, true},
		{vector(t, "struct{x float64; n int8}", record{1, 1}), vector(t, "struct{x float64; n int8}", record{1, 2}), DiffOptions{}, false},
		{vector(t, "[]int32", []int32{1}), vector(t, "[]int32", []int32{1, 0}), DiffOptions{}, false},
	} {
		if got := diffOf(t, c.a, c.b, c.tol); (got == "") != c.equal {
			t.Errorf("case %d: got %q", i, got)
		}
	}
}

func TestDiffOfSparseArrays(t *testing.T) {
	a, b := huge(t, 100, 10_000, 0, 5), huge(t, 64, 128, 0, 6)
	want := "values differ in 1 of 1000000000000000000000000 elements; [500000000000 999999999999] 5 6"
	if got := diffOf(t, open(t, a), open(t, b), DiffOptions{}); got != want || a.gets.Load() > 100 {
		t.Errorf("got %s in %d requests", got, a.gets.Load())
	}
	want = "values differ in 999999999999999999999999 of 1000000000000000000000000 elements; [0 0] 0 1; [0 1] 0 1;"
	if got := diffOf(t, open(t, b), open(t, huge(t, 10, 20, 1, 6)), DiffOptions{}); !strings.HasPrefix(got, want) {
		t.Errorf("got %s", got)
	}
}

func TestDiffOfXarraysConventions(t *testing.T) {
	v2 := func(fill, attrs string) *zarr.Node {
		s := memstore.New()
		put(t, s, ".zarray", `{"zarr_format":2,"shape":[0],"chunks":[1],"dtype":"<f4","fill_value":`+fill+`}`)
		put(t, s, ".zattrs", attrs)
		return open(t, s)
	}
	v3 := func(names, attrs string) *zarr.Node {
		s := memstore.New()
		put(t, s, "zarr.json", `{"zarr_format":3,"node_type":"array","shape":[0],"data_type":"float32","fill_value":0,"codecs":["bytes"],"chunk_key_encoding":"default",
			"chunk_grid":{"name":"regular","configuration":{"chunk_shape":[1]}},"dimension_names":`+names+`,"attributes":`+attrs+`}`)
		return open(t, s)
	}
	const named, nan, minusOne = `{"_ARRAY_DIMENSIONS":["x"]}`, `{"_FillValue":"AAAAAAAA+H8="}`, `{"_FillValue":"AAAAAAAA8L8="}`
	for i, c := range []struct {
		a, b *zarr.Node
		want string
	}{
		{v2(`"NaN"`, named), v3(`["x"]`, nan), ""},
		{v2(`-1`, named), v3(`["x"]`, minusOne), ""},
		{v2(`null`, `{"_FillValue":-1.0}`), v3(`[null]`, minusOne), ""},
		{v2(`null`, named), v3(`["x"]`, named), ""},
		{v2(`null`, named), v3(`null`, named), ""},
		{v2(`0`, `{"a":1.0,"b":[NaN]}`), v3(`null`, `{"b":[ NaN ],"a":1}`), ""},
		{v2(`-1`, named), v3(`["x"]`, nan), `attribute "_FillValue": only in B`},
		{v2(`null`, named), v3(`["x"]`, `{"_FillValue":0}`), `attribute "_FillValue": only in B`},
		{v3(`null`, nan), v3(`null`, `{}`), `attribute "_FillValue": only in A`},
		{v2(`null`, named), v3(`["y"]`, `{}`), `dimension names: ["x"] != ["y"]`},
		{v2(`null`, `{"a":null,"n":9007199254740993}`), v3(`null`, `{"n":9007199254740992}`), `attribute "a": only in A; attribute "n": 9007199254740993 != 9007199254740992`},
	} {
		if got := diffOf(t, c.a, c.b, DiffOptions{}); got != c.want {
			t.Errorf("case %d: got %q, want %q", i, got, c.want)
		}
	}
}
