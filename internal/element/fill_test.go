package element

import (
	"bytes"
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
)

// The wanted elements are little-endian, in hexadecimal.
var fills = []struct{ typ, fill, want string }{
	// The forms of the specifications.
	{"bool", "true", "01"},
	{"int8", "-128", "80"},
	{"int4", "-8", "f8"},
	{"int64", "9007199254740993", "0100000000002000"},
	{"int64", "-9223372036854775808", "0000000000000080"},
	{"uint64", "18446744073709551615", "ffffffffffffffff"},
	{"float32", "0.1", "cdcccc3d"},
	{"float32", "-0.0", "00000080"},
	{"float32", "16777217", "0000804b"},
	{"float32", "1.00000005960464477539062500001", "0100803f"},
	{"float32", "1e39", "0000807f"},
	{"float32", `"-Infinity"`, "000080ff"},
	{"float32", `"0x7fc00001"`, "0100c07f"},
	{"float32", `"0x7f800001"`, "0100807f"},
	{"float64", `"NaN"`, "000000000000f87f"},
	{"float32", `"NaN"`, "0000c07f"},
	{"float16", `"NaN"`, "007e"},
	{"bfloat16", `"NaN"`, "c07f"},
	{"float8_e3m4", `"NaN"`, "78"},
	{"float8_e4m3", `"NaN"`, "7c"},
	{"float8_e5m2", `"NaN"`, "7e"},
	{"float8_e4m3fn", `"NaN"`, "7f"},
	{"float8_e4m3fnuz", `"NaN"`, "80"},
	{"float8_e4m3b11fnuz", `"NaN"`, "80"},
	{"float8_e5m2fnuz", `"NaN"`, "80"},
	{"float8_e8m0fnu", `"NaN"`, "ff"},
	{"float8_e4m3fnuz", "-0.0", "00"},
	{"float4_e2m1fn", `"0x0f"`, "0f"},
	{"complex64", `["-Infinity", "NaN"]`, "000080ff0000c07f"},
	{"complex_float16", `[1, "0x7e01"]`, "003c017e"},
	{"r16", "[1, 255]", "01ff"},
	{"r16", `"Af8="`, "01ff"},
	{"bytes", "[1, 2, 3]", "010203"},
	{"bytes", `"AQIA"`, "010200"},
	{"string", `"é"`, "c3a9"},
	{"string", `"NaN"`, "4e614e"},
	{"U2", `"\ud83d\ude00"`, "00f6010000000000"},
	{"M8[s]", `"NaT"`, "0000000000000080"},
	{"m8[s]", "-9223372036854775808", "0000000000000080"},
	{"M8[Y]", "50", "3200000000000000"},
	{"struct{a int8; b struct{c bool}}", `{"b": {"c": true}, "a": -1}`, "ff01"},
	{"struct{a int8; b [2]uint8}", `"AQID"`, "010203"},

	// What else occurs.
	{"float64", "NaN", "000000000000f87f"},
	{"float32", "-Infinity", "000080ff"},
	{"float32", `"1.5"`, "0000c03f"},
	{"float8_e8m0fnu", "0", "00"},
	{"int16", `"-9999"`, "f1d8"},
	{"int16", "-9999.0", "f1d8"},
	{"int16", "1e3", "e803"},
	{"int16", "[7]", "0700"},
	{"int64", "-9.223372036854776e+18", "0000000000000080"},
	{"uint8", "true", "01"},
	{"bool", "0", "00"},
	{"bool", "1.0", "01"},
	{"complex64", "1", "0000803f00000000"},
	{"string", "0", ""},
	{"string", "NaN", "6e616e"},
	{"string", "-1", "2d31"},
	{"U1", "0", "00000000"},
	{"S3", "0", "000000"},
	{"S3", `"YQ=="`, "610000"},
	{"S3", `""`, "000000"},
	{"struct{a int8; b int16}", `"AQ=="`, "010000"},
	{"struct{a int8; b [2]uint8}", `[1, [2, 3]]`, "010203"},
	{"float32", "null", "00000000"},
	{"M8[s]", "null", "0000000000000080"},
	{"m8[ms]", "null", "0000000000000080"},
	{"M8[s]", `"1970-01-01T01:01:00+01:00"`, "3c00000000000000"},
	{"M8[Y]", `"2020"`, "3200000000000000"},
	{"[]int16", "[1, 2]", "01000200"},
	{"[]int16", "0", ""},

	// What would be another value.
	{"bool", "2", "!out of range"},
	{"uint8", "256", "!out of range"},
	{"uint8", "-1", "!out of range"},
	{"int4", "8", "!out of range"},
	{"int64", "9223372036854775808", "!out of range"},
	{"uint64", "18446744073709551616", "!out of range"},
	{"int32", "1.5", "!not an integer"},
	{"int32", "1.0000000000000000000001", "!not an integer"},
	{"int32", "1e-999999999", "!not an integer"},
	{"int32", `"NaN"`, "!not an integer"},
	{"int32", "[1, 2]", "!not an integer"},
	{"float32", `"0x7fc0"`, "!32 bits"},
	{"float32", `"none"`, "!not a number"},
	{"float8_e4m3fn", `"Infinity"`, "!out of range"},
	{"float4_e2m1fn", `"NaN"`, "!out of range"},
	{"float4_e2m1fn", "100", "!out of range"},
	{"complex64", "[1, 2, 3]", "!not a number"},
	{"r16", "[1]", "!1 bytes, not 2"},
	{"r16", "[1, 256]", "!list of bytes"},
	{"S1", `"YWI="`, "!2 bytes, not 1"},
	{"S4", `"a?"`, "!not base64"},
	{"U1", `"ab"`, "!too long"},
	{"string", "{}", "!not a string"},
	{"U1", "5", "!not a string"},
	{"M8[D]", `"2020-01-01T12"`, "!between two steps"},
	{"M8[4Y]", `"1971"`, "!between two steps"},
	{"m8[s]", `"2020-01-01"`, "!NaT"},
	{"struct{a int8; b int8}", `{"a": 1, "c": 2}`, `!lacks the field "b"`},
	{"struct{a int8}", `{"a": 1000}`, `!field "a"`},
}

func TestParseFill(t *testing.T) {
	for _, c := range fills {
		for _, format := range []int{2, 3} {
			typ := typeOf(c.typ)
			got, err := ParseFill(typ, jsonOf(c.fill), format, Order{})
			expect(t, c.typ+" "+c.fill, c.want, err, func() string { return hexOf(typ, got) })
			if err != nil && !strings.Contains(err.Error(), "fill_value") {
				t.Errorf("%q does not name the field", err)
			}
		}
	}
}

func TestOnlyAPackedStructFillHasTheStoredByteOrder(t *testing.T) {
	for _, c := range []struct{ typ, fill, want string }{
		{`[["a", ">i2"], ["b", "<i2"]]`, `"AAECAA=="`, "01000200"},
		{`[["a", ">i2"], ["b", "<i2"]]`, `{"a": 1, "b": 2}`, "01000200"},
		{`">f4"`, `"0x3f800000"`, "0000803f"},
		{`">U1"`, `"a"`, "61000000"},
	} {
		typ, order, _ := ParseV2(jsonOf(c.typ))
		got, err := ParseFill(typ, jsonOf(c.fill), 2, order)
		expect(t, c.typ+" "+c.fill, c.want, err, func() string { return hexOf(typ, got) })
	}
}

func TestFormatFill(t *testing.T) {
	for _, c := range []struct{ typ, v3, v2 string }{
		{"bool", "false", "false"},
		{"uint64", "18446744073709551615", "18446744073709551615"},
		{"float64", "1.0", "1.0"},
		{"float64", "-0.0", "-0.0"},
		{"float64", "1e+20", "1e+20"},
		{"float32", "0.10000000149011612", "0.10000000149011612"},
		{"float32", `"-Infinity"`, `"-Infinity"`},
		{"float32", `"0xffc00000"`, `"NaN"`},
		{"complex64", `[1.5,"NaN"]`, `[1.5,"NaN"]`},
		{"M8[ns]", "-9223372036854775808", "-9223372036854775808"},
		{"S3", `"YQ=="`, `"YQAA"`},
		{"r16", `"AQA="`, `"AQA="`},
		{"U3", `"<é"`, `"<é"`},
		{"bytes", `"AQI="`, `"AQI="`},
		{"struct{a int8; b S2}", `{"a":1,"b":"YQ=="}`, `"AWEA"`},
	} {
		typ := typeOf(c.typ)
		for format, want := range map[int]string{2: c.v2, 3: c.v3} {
			got, err := FormatFill(typ, elementOf(typ, c.v3), format)
			expect(t, c.typ, want, err, func() string { return string(got) })
		}
	}
	if _, err := FormatFill(dtype.String, Values{Strings: []string{"\xff"}}, 3); err == nil {
		t.Error("wrote text that JSON cannot hold")
	}
}

func TestDefaultFill(t *testing.T) {
	for name, want := range map[string]string{"float32": "0", "string": "", "M8[s]": "NaT", "m8": "NaT"} {
		if got := AppendText(nil, typeOf(name), DefaultFill(typeOf(name)), 0); string(got) != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestScalar(t *testing.T) {
	type point struct {
		X int
		Y [2]float64
	}
	for _, c := range []struct {
		typ  string
		x    any
		want string
	}{
		{"bool", true, "01"},
		{"uint8", 255.0, "ff"},
		{"uint8", 256, "!no such value"},
		{"int8", 0.5, "!no such value"},
		{"int8", true, "!use int8"},
		{"int8", nil, "!use int8"},
		{"float16", 0.1, "662e"},
		{"float16", 1e6, "!no such value"},
		{"float64", math.NaN(), "000000000000f87f"},
		{"float32", "-Infinity", "000080ff"},
		{"float32", 1i, "!no such value"},
		{"complex64", 1i, "000000000000803f"},
		{"M8[s]", time.Unix(2, 0), "0200000000000000"},
		{"M8[s]", time.Time{}, "0000000000000080"},
		{"M8[s]", time.Unix(2, 1), "!exactly"},
		{"m8[s]", time.Minute, "3c00000000000000"},
		{"m8[s]", 5, "0500000000000000"},
		{"S3", "ab", "616200"},
		{"r16", [2]byte{1, 2}, "0102"},
		{"r16", []byte{1}, "!takes 2 bytes"},
		{"string", 0, "!use string"},
		{"[]int16", []int{1, 2}, "01000200"},
		{"struct{x int8; y [2]uint8}", point{1, [2]float64{2, 3}}, "010203"},
		{"struct{x int8; y [2]uint8}", map[string]any{"x": 1, "y": []any{2, 3}}, "010203"},
		{"struct{x int8}", map[string]int{"x": 1, "y": 2}, "!fields that the type lacks"},
		{"int16", Values{Bytes: []byte{1, 2}}, "0102"},
		{"int16", Values{Bytes: []byte{1, 2, 3}}, "!not one element"},
	} {
		typ := typeOf(c.typ)
		got, err := Scalar(typ, c.x)
		expect(t, c.typ, c.want, err, func() string { return hexOf(typ, got) })
	}
}

// FuzzFill checks that whatever is accepted can be printed, and is written without loss.
func FuzzFill(f *testing.F) {
	for _, c := range fills {
		f.Add(c.typ, c.fill)
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		typ, typeErr := dtype.Parse(name)
		v, err := jsondoc.Parse([]byte(text), 64)
		if typeErr != nil || err != nil || max(typ.Size(), typ.Elem().Size()) > 1024 {
			return
		}
		fill, err := ParseFill(typ, v, 3, BigEndian(typ))
		if err != nil {
			return
		}
		AppendText(nil, typ, fill, 0)
		if printed := AppendJSON(nil, typ, fill, 0); !json.Valid(printed) {
			t.Fatalf("printed as %s", printed)
		}
		written, err := FormatFill(typ, fill, 3)
		if err != nil { // packed bytes can hold text that is not Unicode
			return
		}
		again, err := ParseFill(typ, written, 3, Order{})
		if err != nil || !json.Valid(written) || !bytes.Equal(At(typ, fill, 0), At(typ, again, 0)) {
			t.Fatalf("%x is written as %s, which reads as %v, %v", At(typ, fill, 0), written, again, err)
		}
	})
}
