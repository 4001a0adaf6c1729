package element

import (
	"math"
	"testing"

	"github.com/zarr/zarr/dtype"
)

func TestConvertIsExactOrFails(t *testing.T) {
	const inexact = "!exactly"
	for _, c := range []struct{ from, value, to, want string }{
		{"int64", "-128", "int8", "-128"},
		{"int64", "128", "int8", inexact},
		{"int8", "-1", "uint64", inexact},
		{"uint64", "9223372036854775808", "int64", inexact},
		{"uint64", "9223372036854775808", "float32", "9.223372e+18"},
		{"uint64", "18446744073709551615", "float64", inexact},
		{"int64", "9007199254740993", "float64", inexact},
		{"int4", "-3", "float64", "-3"},
		{"float64", "-9223372036854775808", "int64", "-9223372036854775808"},
		{"float64", "18446744073709551616", "uint64", inexact},
		{"float64", "0.5", "int32", inexact},
		{"float64", "NaN", "int32", inexact},
		{"float64", "NaN", "float16", `"NaN"`},
		{"float64", "NaN", "float4_e2m1fn", inexact},
		{"float64", "0.1", "float32", inexact},
		{"float64", "1e300", "float32", inexact},
		{"float64", "-Infinity", "float32", `"-Infinity"`},
		{"bool", "true", "float32", "1"},
		{"uint8", "2", "bool", inexact},
		{"float32", "2", "complex128", "[2,0]"},
		{"complex64", "[1, 2]", "complex128", "[1,2]"},
		{"complex128", "[2, 0]", "int8", "2"},
		{"complex128", "[2, 1]", "float64", inexact},
		{"M8[s]", "-1", "M8[ms]", `"1969-12-31T23:59:59.000"`},
		{"M8[ms]", "1500", "M8[s]", inexact},
		{"M8[D]", `"2000-03-01"`, "M8[M]", `"2000-03"`},
		{"M8[D]", `"2000-03-02"`, "M8[M]", inexact},
		{"M8[Y]", `"2300"`, "M8[ns]", inexact},
		{"M8[Y]", `"NaT"`, "M8[ns]", `"NaT"`},
		{"m8[2s]", "-4611686018427387904", "m8[s]", inexact}, // it would be NaT
		{"m8[Y]", "2", "m8[M]", "24"},
		{"m8[M]", "1", "m8[D]", inexact},
		{"m8[W]", "-1", "m8[12h]", "-14"},
		{"m8[s]", "1", "M8[s]", "!cannot convert"},
		{"int64", "1", "M8[s]", "!cannot convert"},
		{"U3", `"né"`, "string", `"né"`},
		{"string", `"né"`, "U2", `"né"`},
		{"string", `"né"`, "S2", "!too long"},
		{"string", `"a\u0000"`, "U5", "!padding"},
		{"bytes", "[255]", "string", "!UTF-8"},
		{"r8", "[1]", "r16", "!cannot convert"},
		{"[]int8", "[1, -2]", "[]float32", "[1,-2]"},
		{"struct{a int8; b [2]int8}", "[1, [2, 3]]", "struct{b [2]int16; a float32}", `{"b":[2,3],"a":1}`},
		{"struct{a int8; _pad1 r8; b int16}", "[1, [9], 2]", "struct{a int8; b int16}", `{"a":1,"b":2}`},
		{"struct{a int8; b int8}", "[1, 2]", "struct{a int8}", "!cannot convert"},
		{"struct{a int8}", "[-1]", "struct{a uint8}", `!field "a"`},
	} {
		from, to := typeOf(c.from), typeOf(c.to)
		got := Make(to, 1)
		err := Convert(to, got, from, elementOf(from, c.value))
		expect(t, c.from+" "+c.value+" to "+c.to, c.want, err, func() string { return string(AppendJSON(nil, to, got, 0)) })
	}
	if Convert(dtype.Int8, Make(dtype.Int8, 1), dtype.Int8, Make(dtype.Int8, 2)) == nil {
		t.Error("converted two elements into one")
	}
}

// Every pattern of a narrow type is tried, and the edges of a wide one.
func TestLosslessTellsWhetherAnyValueWouldChange(t *testing.T) {
	names := []string{"int2", "int4", "int8", "int16", "int32", "int64", "uint2", "uint4", "uint8", "uint16", "uint32", "uint64", "float32", "float64"}
	for _, c := range readGolden(t).Floats {
		names = append(names, c.Type)
	}
	for _, name := range names {
		from := typeOf(name)
		src := Make(from, 256)
		for i := range 256 {
			high, low := uint64(i)<<(8*from.Size()-8), uint64(1)<<(8*from.Size()-8)-1
			store(At(from, src, i), high|low*uint64(i&1))
		}
		if normalize := Normalizer(from); normalize != nil {
			normalize(src.Bytes)
		}
		for _, name := range names {
			to := typeOf(name)
			dst := Make(to, 256)
			kept := Convert(to, dst, from, src) == nil
			before, after := make([]float64, 256), make([]float64, 256)
			if ToFloat64(before, from, src) != nil || ToFloat64(after, to, dst) != nil {
				t.Fatal(from, to)
			}
			for i := range before {
				kept = kept && sameFloat(before[i], after[i])
			}
			if Lossless(to, from) != kept {
				t.Errorf("%s to %s: Lossless says %v", from, to, !kept)
			}
		}
	}
}

func TestToFloat64(t *testing.T) {
	for _, c := range []struct {
		typ, value string
		want       float64
	}{
		{"bool", "true", 1},
		{"uint64", "18446744073709551615", 1 << 64},
		{"m8[s]", "-5", -5},
		{"M8[s]", `"NaT"`, math.NaN()},
	} {
		got := []float64{7}
		if err := ToFloat64(got, typeOf(c.typ), elementOf(typeOf(c.typ), c.value)); err != nil || !sameFloat(got[0], c.want) {
			t.Errorf("%s %s gives %v, %v", c.typ, c.value, got, err)
		}
	}
	if ToFloat64(nil, dtype.Complex64, Values{}) == nil {
		t.Error("took complex numbers")
	}
}
