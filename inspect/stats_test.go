package inspect

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/internal/testkit/proptest"
)

func (s Summary) String() string {
	if s.Parts != nil {
		return fmt.Sprint(s.Parts)
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s %s %s %d", s.Name, s.Min, s.Max, s.Mean, s.NaNs))
}

func TestStatsOfEachType(t *testing.T) {
	type record struct {
		ID   int16
		Name string
	}
	nan, inf := math.NaN(), math.Inf(1)
	for want, n := range map[string]*zarr.Node{
		"false true 0.75 0":         vector(t, "bool", true, false, true, true),
		"-128 127 -1 0":             vector[int8](t, "int8", -128, 127, -2),
		"-8 7 -0.5 0":               vector[int8](t, "int4", -8, 7),
		"0 65535 32767.5 0":         vector[uint16](t, "uint16", 65535, 0),
		"1 4294967295 2147483648 0": vector[uint32](t, "uint32", math.MaxUint32, 1),
		"-9223372036854775808 9223372036854775807 1 0":                       vector[int64](t, "int64", math.MinInt64, math.MaxInt64, 4),
		"18446744073709551613 18446744073709551615 1.8446744073709552e+19 0": vector[uint64](t, "uint64", math.MaxUint64, math.MaxUint64-2),
		"-1e+100 1e+100 0.5 0":                     vector(t, "float64", 1e100, 1, -1e100, 1),
		"1.7e+308 1.7e+308 1.7e+308 0":             vector(t, "float64", 1.7e308, 1.7e308, 1.7e308),
		`1 "Infinity" "Infinity" 1`:                vector(t, "float64", 1, inf, nan),
		`"-Infinity" "Infinity" "NaN" 0`:           vector(t, "float64", inf, 0, -inf),
		"3":                                        vector(t, "float64", nan, nan, nan),
		"0.1 0.5 0.30000000074505806 1":            vector(t, "float32", float32(nan), 0.1, 0.5),
		"-2 0.5 -0.75 0":                           vector[float32](t, "float16", 0.5, -2),
		`"1970-01-02" "1970-01-05" "1970-01-04" 1`: vector[int64](t, "datetime64[D]", dtype.NaT, 4, 1),
		`"" "é"  0`:                                vector(t, "string", "b", "é", "", "a"),
		`"a" "Ā"  0`:                               vector(t, "U2", "Ā", "b", "a"),
		"[real 1 3 2 0 imag -1 -1 -1 1]":           vector(t, "complex128", 1-1i, complex(3, nan)),
		`[id 1 4 2.5 0 name "x" "y"  0]`:           vector(t, "struct{id int16; name U1}", record{4, "x"}, record{1, "y"}),
		"[items 1 6 3 0]":                          vector(t, "[]int32", []int32{1, 2}, nil, []int32{6}),
	} {
		if got := statsOf(t, n, Options{}).String(); got != want {
			t.Errorf("%s: got %s, want %s", core.Of(n).Layout().Type, got, want)
		}
	}
}

func TestStatsAgreeWithARead(t *testing.T) {
	proptest.Check(t, 150, func(t *proptest.T) {
		shape := randomShape(t)
		stored, s := randomArray(t, shape)
		var terms []string
		for _, length := range shape[:t.IntN(len(shape)+1)] {
			at := t.Int64N(length)
			terms = append(terms, []string{
				fmt.Sprint(at),
				fmt.Sprintf("%d::%d", at, 1+t.Int64N(4)),
				fmt.Sprintf("%d::%d", at, -1-t.Int64N(4)),
				fmt.Sprintf("[%d,%d,%[1]d]", at, t.Int64N(length)),
			}[t.IntN(4)])
		}
		n := open(t, s)
		a := must(core.Of(n).Readable())
		picks, count, err := a.Select(must(index.Parse(strings.Join(terms, ","))))
		check(err)
		values := make([]int32, count)
		check(a.Read(t.Context(), picks, dtype.Values{Bytes: buffer.Bytes(values)}))
		var sum float64
		for _, v := range values {
			sum += float64(v)
		}
		o := randomOptions(t)
		o.Raw = true // the fill value of a v2 array without axes is a mark
		got := statsOf(t, n, o, terms...)
		if want := fmt.Sprint(slices.Min(values), slices.Max(values), count); fmt.Sprintf("%s %s %d", got.Min, got.Max, got.Count) != want ||
			must(strconv.ParseFloat(string(got.Mean), 64)) != sum/float64(count) {
			t.Errorf("got %v of %d, want %s and the sum %v", got.Summary, got.Count, want, sum)
		}
		s.unlisted = false
		if terms == nil {
			var chunks int64
			for _, err := range must(zarr.OpenArray(t.Context(), s, "")).Chunks(t.Context()) {
				check(err)
				chunks++
			}
			if got.StoredChunks != chunks {
				t.Errorf("%s has %d chunks, not %d", stored.Document(), chunks, got.StoredChunks)
			}
		}
	})
}

func TestStatsOfASparseArray(t *testing.T) {
	s := huge(t, 100, 10_000, 2, -7)
	got := statsOf(t, open(t, s), Options{})
	if text := fmt.Sprint(got.Summary, got.Count, got.StoredChunks); text != "-7 2 2 0 1000000000000000000000000 1" || s.gets.Load() > 20 {
		t.Errorf("got %s in %d requests", text, s.gets.Load())
	}
}
