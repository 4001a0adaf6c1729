package element

import (
	"bytes"
	"encoding/hex"
	"errors"
	"strings"
	"testing"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
)

var v2Types = []struct{ json, want string }{
	{`"<f4"`, "float32"},
	{`">u1"`, "uint8"},
	{`"<b1"`, "bool"},
	{`">S3"`, "S3"},
	{`">c16"`, "complex128 big"},
	{`">U2"`, "U2 big"},
	{`"|V3"`, "r24"},
	{`">m8[10us]"`, "timedelta64[10us] big"},
	{`"bfloat16"`, "bfloat16"},
	{`"int4"`, "int4"},
	{`[["a", ">i2", [2]], ["b", "|u1"]]`, "struct{a [2]int16; b uint8} big"},
	{`[["a", ">i2"], ["b", [["c", "<f4", 3]]]]`, "struct{a int16; b struct{c [3]float32}} mixed"},
	{`[[["Title", "a"], "|u1"], ["", "|V3"]]`, "struct{a uint8; _pad1 r24}"},
	{`"|O"`, "!Python objects"},
	{`[["a", "|O"]]`, "!not read as part of a struct"},
	{`"<f16"`, "!long double"},
	{`"<i3"`, `!unsupported data type "<i3"`},
	{`""`, "!unsupported"},
	{`"struct{a int8}"`, "!unsupported"},
	{`"<U0"`, "!positive"},
	{`4`, "!a string or a list"},
	{`[]`, "!at least one field"},
	{`[["a"]]`, "!field 0"},
	{`[["a", "<i8", [1000000, 1000000]]]`, "!limit"},
	{strings.Repeat(`[["a",`, 50) + `"|u1"` + strings.Repeat("]]", 50), "!limit"},
}

func TestParseV2(t *testing.T) {
	for _, c := range v2Types {
		typ, order, err := ParseV2(jsonOf(c.json))
		expect(t, c.json, c.want, err, func() string {
			if big, ok := order.Uniform(typ); !ok {
				return typ.String() + " mixed"
			} else if big {
				return typ.String() + " big"
			}
			return typ.String()
		})
	}
	if _, _, err := ParseV2(jsonOf(`"|O"`)); !errors.Is(err, ErrObject) {
		t.Errorf("objects give %v", err)
	}
}

func TestTypesInEachFormat(t *testing.T) {
	for _, c := range []struct{ typ, v2, v3 string }{
		{"bool", `"|b1"`, `"bool"`},
		{"int8", `"|i1"`, `"int8"`},
		{"float16", `"<f2"`, `"float16"`},
		{"complex64", `"<c8"`, `"complex64"`},
		{"float8_e5m2", `"float8_e5m2"`, `"float8_e5m2"`},
		{"string", `"|O"`, `"string"`},
		{"U3", `"<U3"`, `{"name":"fixed_length_utf32","configuration":{"length_bytes":12}}`},
		{"M8[10s]", `"<M8[10s]"`, `{"name":"numpy.datetime64","configuration":{"unit":"s","scale_factor":10}}`},
		{"complex_float16", "!only Zarr v3", `"complex_float16"`},
		{"[]int8", `"|O"`, "!only Zarr v2"},
		{"struct{a struct{b [2]int16}}", `[["a",[["b","<i2",[2]]]]]`, "!only Zarr v2"},
	} {
		typ := typeOf(c.typ)
		v2, err := V2(typ)
		expect(t, c.typ, c.v2, err, func() string { return string(v2) })
		v3, err := V3(typ)
		expect(t, c.typ, c.v3, err, func() string { return string(v3) })
		if back, backErr := ParseV3(v3); err == nil && back != typ {
			t.Errorf("%s reads as %s, %v", v3, back, backErr)
		}
	}
	for _, text := range []string{"null", `"<f4"`, `[["a", "<f4"]]`, `{"name": "vlen_array", "configuration": {"data_type": "int8"}}`} {
		if typ, err := ParseV3(jsonOf(text)); err == nil {
			t.Errorf("v3 took %s for %s", text, typ)
		}
	}
}

func TestSwap(t *testing.T) {
	for _, c := range []struct{ typ, stored, want string }{
		{`"<i2"`, "0102", "0102"},
		{`">i2"`, "0102", "0201"},
		{`">f4"`, "01020304", "04030201"},
		{`">M8[s]"`, "0102030405060708", "0807060504030201"},
		{`">c8"`, "0102030405060708", "0403020108070605"},
		{`">U1"`, "00000061", "61000000"},
		{`[["a", "|u1"], ["b", [["c", ">i2"], ["d", "<i2"]], [2]]]`, "010203040506070809", "010302040507060809"},
	} {
		_, order, _ := ParseV2(jsonOf(c.typ))
		for n := range 10 {
			stored, want := bytes.Repeat(must(hex.DecodeString(c.stored)), n), strings.Repeat(c.want, n)
			copied := make([]byte, len(stored))
			order.Swap(copied, stored)
			order.Swap(stored, stored)
			if hex.EncodeToString(copied) != want || hex.EncodeToString(stored) != want {
				t.Errorf("%s: got %x, and %x in place; want %s", c.typ, copied, stored, want)
			}
		}
	}
}

func FuzzParseV2(f *testing.F) {
	for _, c := range v2Types {
		f.Add(c.json)
	}
	f.Fuzz(func(t *testing.T, text string) {
		v, err := jsondoc.Parse([]byte(text), 256)
		if err != nil {
			return
		}
		typ, order, err := ParseV2(v)
		if err != nil || typ.Size() > 1024 {
			return
		}
		b := make([]byte, 2*typ.Size())
		order.Swap(b, b)
		written, err := V2(typ)
		if err != nil {
			return
		}
		if again, order, err := ParseV2(written); again != typ || !order.IsLittle() || typ == (dtype.Type{}) {
			t.Fatalf("%s is written as %s, which reads as %s, %v", typ, written, again, err)
		}
	})
}
