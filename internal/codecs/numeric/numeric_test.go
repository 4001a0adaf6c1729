package numeric_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/buffer"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/codecs/numeric"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/testkit/bytestest"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

// parse reads elements that are spelled like fill values, with spaces between them.
func parse(t dtype.Type, text string) (v dtype.Values) {
	for word := range strings.FieldsSeq(text) {
		v.Bytes = append(v.Bytes, must(element.ParseFill(t, jsondoc.Value(word), 3, element.Order{})).Bytes...)
	}
	return v
}

func bind(factory codec.Factory, config, typ, fill string, shape ...int64) (codec.Codec, error) {
	t := must(dtype.Parse(typ))
	return factory([]byte(config), codec.Spec{Type: t, Shape: shape, Fill: parse(t, fill)}, bytestest.Env{})
}

func dirty(t dtype.Type, count int) dtype.Values {
	return dtype.Values{Bytes: bytes.Repeat([]byte{0xa5}, count*t.Size())}
}

const refused = "refused"

// An example encodes values into stored, and decodes that. A step that is left
// empty is not checked.
type example struct{ config, typ, fill, values, stored, decoded string }

func check(t *testing.T, factory codec.Factory, examples []example) {
	t.Helper()
	for _, e := range examples {
		c := must(bind(factory, e.config, e.typ, e.fill)).(codec.ArrayCodec)
		step := func(do func(dst, src dtype.Values) error, from, to dtype.Type, text, want string) {
			if text == "" || want == "" {
				return
			}
			src := parse(from, text)
			got := dirty(to, element.Len(from, src))
			err := do(got, src)
			if (err != nil) != (want == refused) || err == nil && !bytes.Equal(got.Bytes, parse(to, want).Bytes) {
				t.Errorf("%s on %s %s gave %x, %v; want %s", e.config, from, text, got.Bytes, err, want)
			}
		}
		in, out := must(dtype.Parse(e.typ)), c.Traits().Output.Type
		step(c.EncodeValues, in, out, e.values, e.stored)
		step(c.DecodeValues, out, in, e.stored, e.decoded)
	}
}

func TestBitRound(t *testing.T) {
	const three = `{"keepbits":3}`
	check(t, numeric.BitRound, []example{
		{three, "f4", "0", `0.1 1.2 12.3 123.4 1234.5 "NaN" "-Infinity"`, `0.1015625 1.25 12 120 1280 "NaN" "-Infinity"`, ""},
		{three, "u1", "0", "0 1 10 11 100 123 200 208 209 255", "0 1 10 12 96 128 192 192 224 224", ""},
		{three, "f8", "1.01", "1.0625 1.1875 1.01", "1 1.25 1.01", "1 1.25 1.01"},
		{three, "bfloat16", "0", `1.2 "0x7f81" "0xffff"`, `1.25 "0x7f81" "0xffff"`, ""},
		{three, "f2", "0", "65504", refused, ""},
		{three, "complex64", "[1.2,0.1]", "[1.2,0.1] [1.2,1.2]", "[1.2,0.1] [1.25,1.25]", ""},
		{three, "i1", "99", "-1 -11 127 -127 -128 99", "-1 -12 112 -112 -128 99", ""},
		{three, "u8", "0", "18446744073709551615", "16140901064495857664", ""},
		{three, "m8[s]", "0", `"NaT" -9223372036854775807`, `"NaT" -8070450532247928832`, ""},
		{`{"keepbits":23}`, "f4", "0", "0.1", "0.1", ""},
	})
	in := codec.Spec{Type: dtype.Float32, Fill: parse(dtype.Float32, "0")}
	if traits := must(numeric.BitRound([]byte("{}"), in, bytestest.Env{Reading: true})).Traits(); !traits.EncodeOnly || !traits.Elementwise {
		t.Errorf("a reader gets %+v", traits)
	}
}

func TestScaleOffset(t *testing.T) {
	check(t, numeric.ScaleOffset, []example{
		{`{}`, "float8_e8m0fnu", "1", "4", "4", "4"},
		{`{"offset":1000}`, "u2", "1000", "1000 1255", "0 255", "1000 1255"},
		{`{"offset":1000}`, "u2", "1000", "999", refused, ""},
		{`{"offset":1000}`, "f4", "0.1", "0.1", refused, ""},
		{`{"offset":1000}`, "u2", "1000", "", "65000", refused},
		{`{"offset":-10,"scale":0.1}`, "f8", `"NaN"`, `0 2540 "NaN"`, `1 255 "NaN"`, `0 2540 "NaN"`},
		{`{"scale":2}`, "int4", "0", "-4 3", "-8 6", "-4 3"},
		{`{"scale":2}`, "int4", "0", "4", refused, ""},
		{`{"scale":2}`, "i4", "0", "", "3", refused},
		{`{"scale":-1}`, "i8", "0", "-9223372036854775808", refused, ""},
		{`{"scale":2}`, "u8", "0", "9223372036854775808", refused, ""},
		{`{"offset":-1,"scale":-1}`, "i1", "0", "127", refused, ""},
		{`{"scale":2}`, "f4", "0", "3e38", refused, ""},
		{`{"scale":2}`, "float4_e2m1fn", "0", "4", refused, ""},
	})
}

func TestScaleOffsetMatchesZarrPython(t *testing.T) {
	for line := range bytes.Lines(must(os.ReadFile("testdata/golden.jsonl"))) {
		var row struct {
			Config                        json.RawMessage
			Type, Values, Stored, Decoded string
		}
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatal(err)
		}
		c := must(bind(numeric.ScaleOffset, string(row.Config), row.Type, "0")).(codec.ArrayCodec)
		values := dtype.Values{Bytes: must(hex.DecodeString(row.Values))}
		stored := dirty(dtype.Uint8, len(values.Bytes))
		if err := c.EncodeValues(stored, values); err != nil || hex.EncodeToString(stored.Bytes) != row.Stored {
			t.Errorf("%s: encoded as %x, %v; want %s", row.Type, stored.Bytes, err, row.Stored)
		}
		if err := c.DecodeValues(values, stored); err != nil || hex.EncodeToString(values.Bytes) != row.Decoded {
			t.Errorf("%s: decoded as %x, %v; want %s", row.Type, values.Bytes, err, row.Decoded)
		}
	}
}

func TestCastValue(t *testing.T) {
	to := func(typ, more string) string { return `{"data_type":"` + typ + `"` + more + "}" }
	const clamp, wrap = `,"out_of_range":"clamp"`, `,"out_of_range":"wrap"`
	examples := []example{
		{to("int8", ""), "f8", "0", "128", refused, ""},
		{to("int8", ""), "f8", "0", "127.5", refused, ""},
		{to("int8", clamp), "f8", "0", "128 -1e300 1e300", "127 -128 127", "127 -128 127"},
		{to("int8", clamp), "f8", "0", `"Infinity"`, refused, ""},
		{to("int8", wrap), "f8", "0", "128", "-128", ""},
		{to("int8", wrap), "f8", "0", `"NaN"`, refused, ""},
		{to("int16", wrap), "i4", "0", "32768 32769 -32769", "-32768 -32767 32767", ""},
		{to("int4", wrap), "u1", "0", "8 17", "-8 1", ""},
		{to("uint64", wrap), "f8", "0", "-1 18446744073709555712", "18446744073709551615 4096", ""},
		{to("uint64", clamp), "i8", "0", "-1 9223372036854775807", "0 9223372036854775807", ""},
		{to("uint8", ""), "f4", "0", "-0.4", "0", ""},
		{to("int16", ""), "u1", "0", "", "-1", refused},
		{to("float16", ""), "f8", "0", `-0.0 "NaN" "Infinity" 65519`, `-0.0 "NaN" "Infinity" 65504`, `-0.0 "NaN" "Infinity" 65504`},
		{to("float16", ""), "f8", "0", "65520", refused, ""},
		{to("float16", clamp), "i4", "0", "-65520", refused, ""},
		{to("float16", clamp), "i4", "0", "", `"-Infinity"`, refused},
		{to("float16", clamp), "f4", "0", "-65520", `"-Infinity"`, `"-Infinity"`},
		{to("float32", ""), "i4", "0", "2147483647", refused, ""},
		{to("int8", `,"scalar_map":{"encode":[["NaN",-128]],"decode":[[-128,"NaN"]]}`), "f4", "0", `"NaN" -127`, "-128 -127", `"NaN" -127`},
		{to("int8", `,"scalar_map":{"encode":[["NaN",-128]],"decode":[[-128,"NaN"]]}`), "f4", "0", "-127.9", refused, ""},
		{to("float4_e2m1fn", clamp), "f4", "0", "100 -100", "6 -6", "6 -6"},
		{to("float4_e2m1fn", clamp), "f4", "0", `"NaN"`, refused, ""},
		{to("float8_e5m2fnuz", clamp), "f4", "0", `"Infinity"`, refused, ""},
		{to("float32", `,"rounding":"towards-positive"`), "i8", "0", "1152921504606846977", "1152921642045800448", "1152921642045800448"},
		{
			to("uint8", wrap+`,"rounding":"towards-zero","scalar_map":{"encode":[["NaN",0],["+Infinity",0],["-Infinity",0]]}`),
			"f8", "0", `"NaN" "Infinity" "-Infinity" 257.9 -1.5`, "0 0 0 1 255", "",
		},
		{
			to("uint8", `,"scalar_map":{"encode":[["NaN",0],[0,7],[0,8]],"decode":[[0,"NaN"]]}`),
			"f4", `"NaN"`, `"0xffc00001" -0.0 3`, "0 7 3", `"NaN" 7 3`,
		},
	}
	for rounding, want := range map[string]string{
		"nearest-even": "2 4 -2 2 -3", "nearest-away": "3 4 -3 2 -3", "towards-zero": "2 3 -2 2 -2",
		"towards-positive": "3 4 -2 3 -2", "towards-negative": "2 3 -3 2 -3",
	} {
		for _, typ := range []string{"int8", "float4_e2m1fn"} {
			examples = append(examples, example{to(typ, `,"rounding":"`+rounding+`"`), "f8", "0", "2.5 3.5 -2.5 2.1 -2.9", want, want})
		}
	}
	check(t, numeric.CastValue, examples)
}

func TestTheFillValueIsEncodedToo(t *testing.T) {
	for _, tt := range []struct {
		factory            codec.Factory
		config, fill, want string
		elementwise        bool
	}{
		{numeric.ScaleOffset, `{"offset":1,"scale":2}`, "3", "4", true},
		{numeric.ScaleOffset, `{"offset":1e10}`, "3", "-1e10", false},
		{numeric.CastValue, `{"data_type":"int8","scalar_map":{"encode":[["NaN",-1]],"decode":[[-1,"NaN"]]}}`, `"NaN"`, "-1", true},
		{numeric.CastValue, `{"data_type":"int8"}`, "-0.0", "0", false},
	} {
		got := must(bind(tt.factory, tt.config, "f4", tt.fill)).Traits()
		if !bytes.Equal(got.Output.Fill.Bytes, parse(got.Output.Type, tt.want).Bytes) || got.Elementwise != tt.elementwise {
			t.Errorf("%s with fill %s: %+v", tt.config, tt.fill, got)
		}
	}
}

func TestPackBits(t *testing.T) {
	for _, e := range []example{
		{`{}`, "bool", "false", "true false true true false false false false true", "0d01", ""},
		{`{"padding_encoding":"first_byte"}`, "int2", "0", "-2 -1 1", "021e", ""},
		{`{"padding_encoding":"last_byte"}`, "uint4", "0", "1 15 2", "f10204", ""},
		{`{"padding_encoding":"end_byte","end_bit":0}`, "i1", "0", "0 -1", "0206", ""},
		{`{}`, "float6_e2m3fn", "0", "1 -1", "080a", ""},
		{`{}`, "complex_float4_e2m1fn", "[0,0]", "[1,-6]", "f2", ""},
		{`{"first_bit":4,"last_bit":11}`, "i2", "0", "-16 2047", "ff7f", "-16 2032"},
		{`{"first_bit":16,"last_bit":null}`, "f4", "0", "-1.5", "c0bf", ""},
		{`{"last_bit":3}`, "u1", "255", "255 1", refused, ""},
		{`{"first_bit":4}`, "u1", "255", "255", refused, ""},
		{`{"first_bit":4}`, "u1", "0", "255", "0f", "240"},
		{`{"first_bit":23}`, "f4", "0", `"NaN"`, refused, ""},
		{`{"last_bit":3}`, "u1", "0", "16", refused, ""},
		{`{"last_bit":3}`, "i1", "0", "8", refused, ""},
	} {
		typ := must(dtype.Parse(e.typ))
		values := parse(typ, e.values)
		count := element.Len(typ, values)
		c := must(bind(numeric.PackBits, e.config, e.typ, e.fill, int64(count))).(codec.Serializer)
		stored, err := c.Serialize(nil, values)
		if (err != nil) != (e.stored == refused) || err == nil && hex.EncodeToString(stored) != e.stored {
			t.Errorf("%s on %s gave %x, %v; want %s", e.config, e.values, stored, err, e.stored)
		}
		if err != nil {
			continue
		}
		if e.decoded != "" {
			values = parse(typ, e.decoded)
		}
		got := dirty(typ, count)
		if err := c.Deserialize(got, stored); err != nil || !bytes.Equal(got.Bytes, values.Bytes) {
			t.Errorf("%s decoded %s as %x, %v", e.config, e.stored, got.Bytes, err)
		}
		if c.Deserialize(got, stored[1:]) == nil || c.Deserialize(got, append(stored, 0)) == nil {
			t.Errorf("%s decoded a chunk of the wrong size", e.config)
		}
		if strings.Contains(e.config, "padding") && c.Deserialize(got, bytes.Repeat([]byte{9}, len(stored))) == nil {
			t.Errorf("%s decoded the wrong padding", e.config)
		}
	}
}

func TestPackBitsAtEveryWidth(t *testing.T) {
	const count = 9
	rng := rand.New(rand.NewPCG(1, 2))
	for first := range 64 {
		for width := 1; first+width <= 64; width++ {
			numbers, want := make([]int64, count), make([]byte, (count*width+7)/8)
			for i := range numbers {
				numbers[i] = int64(rng.Uint64()) >> (64 - width) << first
				for bit := range width {
					at := i*width + bit
					want[at/8] |= byte(numbers[i]>>(first+bit)&1) << (at % 8)
				}
			}
			config := fmt.Sprintf(`{"first_bit":%d,"last_bit":%d}`, first, first+width-1)
			c := must(bind(numeric.PackBits, config, "i8", "0", count)).(codec.Serializer)
			stored, got := must(c.Serialize(nil, dtype.Values{Bytes: buffer.Bytes(numbers)})), dirty(dtype.Int64, count)
			if err := c.Deserialize(got, want); err != nil || !bytes.Equal(stored, want) || !bytes.Equal(got.Bytes, buffer.Bytes(numbers)) {
				t.Fatalf("%s on %d gave %x and %x, %v", config, numbers, stored, got.Bytes, err)
			}
		}
	}
}

func TestReshape(t *testing.T) {
	for shape, want := range map[string][]int64{
		"[[0,1],[2],3]": {5000, 64, 3}, "[-1]": {960000}, "[10,-1,[],[3]]": {10, 32000, 1, 3}, "[[0],5,10,[2,3]]": {100, 5, 10, 192},
		"null": nil, "[]": nil, "[7,-1]": nil, "[-1,-1]": nil, "[0,-1]": nil, "[[1],[0],-1]": nil, "[[1,0],-1]": nil,
		"[[1],-1]": nil, "[[0,2],-1]": nil, "[[4],-1]": nil, "[[-1],-1]": nil, "[4294967296,4294967296,-1]": nil,
	} {
		c, err := bind(numeric.Reshape, `{"shape":`+shape+`}`, "u1", "0", 100, 50, 64, 3)
		if (err != nil) != (want == nil) || err == nil && !slices.Equal(c.Traits().Output.Shape, want) {
			t.Errorf("%s gave %v, %v; want %v", shape, c, err, want)
		}
	}
	check(t, numeric.Reshape, []example{{`{"shape":[1,1]}`, "i2", "0", "7", "7", "7"}})
}

func TestBadSettingsAreRefused(t *testing.T) {
	for _, tt := range []struct {
		factory                 codec.Factory
		config, typ, fill, want string
	}{
		{numeric.BitRound, `{}`, "f4", "0", `"keepbits" is missing`},
		{numeric.BitRound, `{"keepbits":0}`, "i4", "0", `"keepbits"`},
		{numeric.BitRound, `{"keepbits":1}`, "bool", "false", "bool"},
		{numeric.PackBits, `{"first_bit":3,"last_bit":2}`, "u1", "0", `"last_bit"`},
		{numeric.PackBits, `{"last_bit":4}`, "uint4", "0", `"last_bit"`},
		{numeric.PackBits, `{}`, "string", "", "string"},
		{numeric.ScaleOffset, `{"scale":0}`, "f4", "0", `"scale"`},
		{numeric.ScaleOffset, `{"scale":0.5}`, "i4", "0", `"scale"`},
		{numeric.ScaleOffset, `{"offset":"NaN"}`, "f4", "0", `"offset"`},
		{numeric.ScaleOffset, `{"astype":"u1"}`, "f4", "0", `"astype"`},
		{numeric.ScaleOffset, `{"offset":1}`, "u1", "0", "fill value"},
		{numeric.CastValue, `{}`, "f4", "0", `"data_type" is missing`},
		{numeric.CastValue, `{"data_type":"bool"}`, "f4", "0", "bool"},
		{numeric.CastValue, `{"data_type":"int8","more":1}`, "f4", "0", `"more"`},
		{numeric.CastValue, `{"data_type":"int8","rounding":"up"}`, "f4", "0", `"rounding"`},
		{numeric.CastValue, `{"data_type":"float16","out_of_range":"wrap"}`, "f4", "0", `"out_of_range"`},
		{numeric.CastValue, `{"data_type":"int8","scalar_map":{"encode":[[1,300]]}}`, "f4", "0", `"scalar_map"`},
		{numeric.CastValue, `{"data_type":"int8"}`, "f4", `"NaN"`, "fill value"},
		{numeric.CastValue, `{"data_type":"int8"}`, "f4", "0.5", "would come back as 0"},
	} {
		if _, err := bind(tt.factory, tt.config, tt.typ, tt.fill); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s on %s gave %v, want %q", tt.config, tt.typ, err, tt.want)
		}
	}
}
