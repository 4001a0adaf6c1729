package dtype_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/zarr/zarr/dtype"
)

func parse(t *testing.T, text string) dtype.Type {
	t.Helper()
	typ, err := dtype.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return typ
}

func configured(name, settings string) string {
	return `{"name":"` + name + `","configuration":{` + settings + `}}`
}

// The first spelling of each is that of String.
var types = []struct {
	kind       dtype.Kind
	size, bits int
	json       string
	spellings  []string
}{
	{dtype.KindBool, 1, 1, `"bool"`, []string{"bool", "|b1", "?"}},
	{dtype.KindInt, 1, 2, `"int2"`, []string{"int2"}},
	{dtype.KindUint, 1, 4, `"uint4"`, []string{"uint4"}},
	{dtype.KindUint, 1, 8, `"uint8"`, []string{"uint8", "u1", "<u1", ">u1", "|u1"}},
	{dtype.KindInt, 8, 64, `"int64"`, []string{"int64", ">i8", "int", " int64\r\n", `{"name": "int64"}`, configured("int64", "")}},
	{dtype.KindFloat, 1, 6, `"float6_e3m2fn"`, []string{"float6_e3m2fn"}},
	{dtype.KindFloat, 2, 16, `"bfloat16"`, []string{"bfloat16"}},
	{dtype.KindFloat, 4, 32, `"float32"`, []string{"float32", "<f4", "=f4", "single"}},
	{dtype.KindComplex, 16, 128, `"complex128"`, []string{"complex128", "c16", "complex_float64"}},
	{dtype.KindComplex, 2, 8, `"complex_float4_e2m1fn"`, []string{"complex_float4_e2m1fn"}},
	{dtype.KindString, 0, 0, `"string"`, []string{"string", "str", "T"}},
	{dtype.KindBytes, 0, 0, `"bytes"`, []string{"bytes", "variable_length_bytes"}},
	{dtype.KindRaw, 3, 24, configured("raw_bytes", `"length_bytes":3`), []string{"r24", `"r24"`, "|V3"}},
	{dtype.KindFixedBytes, 6, 48, configured("null_terminated_bytes", `"length_bytes":6`), []string{"S6", "|S6"}},
	{dtype.KindFixedString, 48, 384, configured("fixed_length_utf32", `"length_bytes":48`), []string{"U12", ">U12"}},
	{dtype.KindDatetime, 8, 64, configured("numpy.datetime64", `"unit":"us","scale_factor":10`),
		[]string{"datetime64[10us]", "<M8[10us]", configured("numpy.datetime64", `"unit":"μs","scale_factor":"10"`)}},
	{dtype.KindTimedelta, 8, 64, configured("numpy.timedelta64", `"unit":"generic","scale_factor":1`), []string{"timedelta64", "m8"}},
	{dtype.KindList, 0, 0, configured("vlen_array", `"data_type":"int32"`), []string{"[]int32", "[]i4"}},
	{dtype.KindStruct, 5, 40, configured("struct", `"fields":[{"name":"id","data_type":"int32"},{"name":"a b","data_type":"bool"}]`), []string{
		`struct{id int32; "a b" bool}`,
		`struct { id i4, "a b" ? }`,
		`[["id", ">i4"], ["a b", "|b1"]]`,
		configured("structured", `"fields": [["id", "int32"], ["a b", "bool"]]`),
	}},
	{dtype.KindStruct, 12, 96, configured("struct", `"fields":[{"name":"m","data_type":"int16","shape":[2,3]}]`),
		[]string{"struct{m [2][3]int16}", `[["m", "<i2", [2, 3]]]`}},
}

func TestEverySpellingGivesOneType(t *testing.T) {
	for _, c := range types {
		typ := parse(t, c.json)
		written, err := json.Marshal(typ)
		if typ.String() != c.spellings[0] || string(written) != c.json || err != nil {
			t.Errorf("%s is written as %s and %s, %v", c.json, typ, written, err)
		}
		if typ.Kind() != c.kind || typ.Size() != c.size || typ.Bits() != c.bits {
			t.Errorf("%s has kind %d, %d bytes and %d bits", typ, typ.Kind(), typ.Size(), typ.Bits())
		}
		for _, text := range c.spellings {
			if got := parse(t, text); got != typ {
				t.Errorf("%s is %s, want %s", text, got, typ)
			}
		}
	}
}

func TestWhatIsNotKnownIsUnsupported(t *testing.T) {
	for _, text := range []string{"float128", "int3", "<f16", "complex_int8", "complex_complex64", "O", "struct{a x}",
		configured("optional", `"name":"uint8"`), configured("int8", `"scale":2`)} {
		if _, err := dtype.Parse(text); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%s gives %v", text, err)
		}
	}
}

func TestBadTypes(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "expected a name",
		"int8 int8":                          "expected the end",
		"r12":                                "multiple of 8",
		"S0":                                 "positive",
		"U99999999999999999999":              "limit",
		"r99999999999999999999":              "limit",
		"M8[days]":                           "unit of time",
		"M8[s":                               "unit of time",
		"M8[0s]":                             "scale factor",
		"[]string":                           "fixed size",
		"struct{}":                           "at least one field",
		"struct{a int8":                      "expected",
		"struct{a string}":                   "fixed size",
		"struct{a int8; a int8}":             "repeated",
		"struct{a [0]int8}":                  "not positive",
		"struct{a [65536][65536]int8}":       "limit",
		"struct{a S60000000; b S60000000}":   "limit",
		strings.Repeat("struct{a ", 100):     "limit",
		strings.Repeat("[", 1000):            "limit",
		`{"configuration": {}}`:              "a name",
		`[["a", "<f4", "big"]]`:              "shape",
		configured("struct", ""):             "list",
		configured("numpy.datetime64", ""):   "needs a unit",
		configured("fixed_length_utf32", ""): "length_bytes",

		configured("fixed_length_utf32", `"length_bytes":6`):                    "multiple of 4",
		configured("raw_bytes", `"length_bytes":4294967297`):                    "limit",
		configured("numpy.timedelta64", `"unit":"s","scale_factor":4294967297`): "32-bit",
	} {
		if typ, err := dtype.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s gives %s, %v; want %q", text, typ, err, want)
		}
	}
}

func TestTheZeroType(t *testing.T) {
	var zero dtype.Type
	if _, err := json.Marshal(zero); err == nil || zero.Kind() != dtype.KindInvalid || zero.Size() != 0 || zero.Fields() != nil {
		t.Errorf("it passes for %s", zero)
	}
}

func TestATypeCannotBeChangedThroughItsFields(t *testing.T) {
	given := []dtype.Field{{Name: "a", Type: dtype.Int16, Shape: []int{2}, Offset: 9}, {Name: "b", Type: dtype.Bool}}
	typ, _ := dtype.Struct(given...)
	given[0].Shape[0] = 7
	typ.Fields()[0].Shape[0] = 7
	want := []dtype.Field{{Name: "a", Type: dtype.Int16, Shape: []int{2}}, {Name: "b", Type: dtype.Bool, Offset: 4}}
	if got := typ.Fields(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range types {
		f.Add(c.json)
		for _, text := range c.spellings {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		typ, err := dtype.Parse(text)
		if err != nil {
			return
		}
		written, err := json.Marshal(typ)
		if err != nil || parse(t, string(written)) != typ || parse(t, typ.String()) != typ {
			t.Fatalf("%s does not come back from its name or from %s, %v", typ, written, err)
		}
	})
}
