package inspect

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit/proptest"
	"github.com/zarr/zarr/store/memstore"
)

// with returns the node with more attributes.
func with(t testing.TB, n *zarr.Node, attributes map[string]any) *zarr.Node {
	check(n.UpdateAttributes(t.Context(), attributes))
	return n
}

// packed returns a random array with a mark, which may be its fill value, and what its values mean.
func packed(t *proptest.T, shape []int64) (*zarr.Node, []float64) {
	a, s := randomArray(t, shape)
	mark, scale, offset := int32(t.IntN(3)), []float64{1, 0.5, -2}[t.IntN(3)], float64(t.IntN(2))
	var values []float64
	for _, v := range must(zarr.Read[int32](t.Context(), a)) {
		if values = append(values, float64(v)*scale+offset); v == mark {
			values[len(values)-1] = math.NaN()
		}
	}
	return with(t, open(t, s), map[string]any{"missing_value": mark, "scale_factor": scale, "add_offset": offset}), values
}

func TestStatsOfPackedValuesInAnyLayout(t *testing.T) {
	proptest.Check(t, 100, func(t *proptest.T) {
		n, values := packed(t, append(randomShape(t), 2))
		present := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
		want := []float64{math.NaN(), math.NaN(), math.NaN(), float64(len(values) - len(present))}
		if len(present) > 0 {
			want[0], want[1], want[2] = slices.Min(present), slices.Max(present), 0
			for _, x := range present {
				want[2] += x
			}
			want[2] /= float64(len(present))
		}
		s := statsOf(t, n, randomOptions(t))
		got := []float64{s.Min.Float64(), s.Max.Float64(), s.Mean.Float64(), float64(s.Missing.Int64())}
		if !slices.EqualFunc(got, want, func(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) }) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestStatsOfEachKindOfMark(t *testing.T) {
	type attrs = map[string]any
	nan := math.NaN()
	for want, n := range map[string]*zarr.Node{
		"9007199254740993 9007199254740995 9007199254740994 0 1": with(t, vector[int64](t, "int64", 1<<53, 1<<53+1, 1<<53+3), attrs{"_FillValue": 1 << 53}),
		"1 254 127.5 0 1":                    with(t, vector[int8](t, "int8", 1, -1, -2), attrs{"_FillValue": -1, "_Unsigned": "true"}),
		"1 3 2 1 3":                          with(t, vector(t, "float64", 1, nan, -9, 3, -8), attrs{"missing_value": []int{-9, -8}}),
		"1 1 1 2 2":                          with(t, vector(t, "float64", nan, 1, nan), attrs{"_FillValue": "NaN"}),
		`"b" "c"  0 1`:                       with(t, vector(t, "string", "a", "b", "c"), attrs{"missing_value": "a"}),
		`"-Infinity" -2 "-Infinity" 0 <nil>`: with(t, vector(t, "float64", 1, math.Inf(1)), attrs{"scale_factor": -2}),
		`"2000-02-29T00:00:00" "2000-03-01T00:00:00" "2000-02-30T00:00:00" 0 1`: with(t, vector[int16](t, "int16", 58, -1, 60),
			attrs{"_FillValue": -1, "units": "days since 2000-1-1", "calendar": "360_day"}),
	} {
		s := statsOf(t, n, Options{})
		if got := fmt.Sprint(s.Min, s.Max, s.Mean, s.NaNs, s.Missing); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDiffOfDecodedValuesInAnyLayout(t *testing.T) {
	proptest.Check(t, 100, func(t *proptest.T) {
		shape := append(randomShape(t), 2)
		a, x := packed(t, shape)
		b, y := packed(t, shape)
		var differing, wentMissing, becameData, at int64
		var largest float64
		for i := range x {
			switch d := math.Abs(x[i] - y[i]); {
			case math.IsNaN(x[i]) && math.IsNaN(y[i]):
			case math.IsNaN(x[i]):
				becameData++
			case math.IsNaN(y[i]):
				wentMissing++
			case d > largest:
				largest, at = d, int64(i)
			}
			if math.Abs(x[i]-y[i]) > 1 {
				differing++
			}
		}
		o := DiffOptions{Options: randomOptions(t), Absolute: 1}
		o.Decode = true
		got := "0 0 0"
		var gotLargest Deviation
		if d := must(last(Diff(t.Context(), a, b, o))); d.Elements != nil {
			if got = fmt.Sprint(d.Elements, d.WentMissing, d.BecameData); d.LargestAbsolute != nil {
				gotLargest = *d.LargestAbsolute
			}
		}
		var gotAt int64
		for axis, i := range gotLargest.Position {
			gotAt = gotAt*shape[axis] + i
		}
		if want := fmt.Sprint(differing+wentMissing+becameData, wentMissing, becameData); got != want || gotLargest.Size != largest || gotAt != at {
			t.Errorf("got %s and %v, want %s and %v at %d", got, gotLargest, want, largest, at)
		}
	})
}

func TestConditionsAlongOneDimensionOfAGroup(t *testing.T) {
	s := memstore.New()
	must(zarr.CreateGroup(t.Context(), s, "", zarr.GroupSpec{}))
	for name, values := range map[string][]float64{"lat": {10, 20, 30}, "lon": {1, 2, 3}, "rain": {5, 6, 7}} {
		spec := zarr.ArraySpec{Shape: []int64{3}, DataType: dtype.Float64, DimensionNames: []string{"station"}}
		check(zarr.Write(t.Context(), must(zarr.CreateArray(t.Context(), s, name, spec)), values))
	}
	if rain := statsOf(t, open(t, s), Options{Where: "lat=15:35,lon=0:2"}); rain.Count.Int64() != 1 || rain.Mean.Float64() != 6 {
		t.Errorf("got %d values with the mean %s", rain.Count, rain.Mean)
	}
}

func TestOptionsThatCannotApplyAreRefused(t *testing.T) {
	n, both := vector(t, "float64", 1.0), Options{Raw: true, Decode: true}
	_, stats := last(Summarize(t.Context(), n, "", both))
	_, digests := last(Digests(t.Context(), n, both))
	_, diff := last(Diff(t.Context(), n, n, DiffOptions{Options: both}))
	_, part := last(Diff(t.Context(), n, n, DiffOptions{Options: Options{Where: "x=1"}}))
	_, verify := Verify(t.Context(), memstore.New(), "", VerifyOptions{Options: Options{Decode: true}})
	for i, err := range []error{stats, digests, diff, part, verify} {
		if err == nil || !strings.Contains(err.Error(), "Options.") {
			t.Errorf("case %d: got %v", i, err)
		}
	}
}
