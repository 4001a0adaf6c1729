package filters_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/codecs/filters"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/testkit/bytestest"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

// bind chooses the factory by the id in config.
func bind(config string, in codec.Spec, env bytestest.Env) (codec.Codec, error) {
	id, _ := jsondoc.Value(config).Object().Get("id").Text()
	return map[string]codec.Factory{
		"delta": filters.Delta, "fixedscaleoffset": filters.FixedScaleOffset, "quantize": filters.Quantize,
		"bitround": filters.BitRound, "packbits": filters.PackBits, "astype": filters.AsType, "categorize": filters.Categorize,
	}[id]([]byte(config), in, env)
}

// parse reads elements that are spelled like fill values, with spaces between them.
func parse(t dtype.Type, text string) (v dtype.Values) {
	for word := range strings.FieldsSeq(text) {
		one := must(element.ParseFill(t, jsondoc.Value(word), 3, element.Order{}))
		v.Bytes, v.Strings = append(v.Bytes, one.Bytes...), append(v.Strings, one.Strings...)
	}
	return v
}

func spec(t dtype.Type, count int, fill string, v3 bool) codec.Spec {
	in := codec.Spec{Type: t, Shape: []int64{int64(count)}, Fill: parse(t, fill)}
	if v3 {
		return in
	}
	return in.Bytes(int64(count*t.Size()), true)
}

func dirty(size int) []byte { return bytes.Repeat([]byte{0xa5}, size) }

func encode(c codec.Codec, src []byte) ([]byte, error) {
	out := c.Traits().Output
	if out.Serialized {
		return c.(codec.BytesCodec).Encode(dirty(9)[:0], src)
	}
	dst := dirty(int(out.Len()) * out.Type.Size())
	return dst, c.(codec.ArrayCodec).EncodeValues(dtype.Values{Bytes: dst}, dtype.Values{Bytes: src})
}

func decode(c codec.Codec, src []byte, size int) ([]byte, error) {
	dst := dirty(size)
	if c.Traits().Output.Serialized {
		return c.(codec.BytesCodec).Decode(dst[:0], src)
	}
	return dst, c.(codec.ArrayCodec).DecodeValues(dtype.Values{Bytes: dst}, dtype.Values{Bytes: src})
}

func TestMatchesNumcodecs(t *testing.T) {
	for line := range bytes.Lines(must(os.ReadFile("testdata/golden.jsonl"))) {
		var row struct {
			Config                        json.RawMessage
			Type, Values, Stored, Decoded string
			V3                            bool
		}
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatal(err)
		}
		t.Run(string(row.Config), func(t *testing.T) {
			typ, values, stored := must(dtype.Parse(row.Type)), must(hex.DecodeString(row.Values)), must(hex.DecodeString(row.Stored))
			in := spec(typ, len(values)/typ.Size(), "", row.V3)
			in.Fill = element.Make(typ, 1)
			writer, reader := must(bind(string(row.Config), in, bytestest.Env{})), must(bind(string(row.Config), in, bytestest.Env{Reading: true}))
			if got, err := encode(writer, values); err != nil || !bytes.Equal(got, stored) {
				t.Errorf("encoded as %.100x, %v; want %.100x", got, err, stored)
			}
			if got, err := decode(reader, stored, len(values)); err != nil || hex.EncodeToString(got) != row.Decoded {
				t.Errorf("decoded as %.100x, %v; want %.200s", got, err, row.Decoded)
			}
			if hex.EncodeToString(values) != row.Values || hex.EncodeToString(stored) != row.Stored {
				t.Error("a source was changed")
			}
			traits := reader.Traits()
			if traits.EncodeOnly && row.Stored != row.Decoded {
				t.Error("decoding would be left out, but it does something")
			}
			if row.V3 {
				return
			}
			if !traits.Output.Exact || traits.Output.MaxSize != int64(len(stored)) {
				t.Errorf("the output is described as %+v", traits.Output)
			}
			for _, damaged := range [][]byte{nil, stored[1:], append(stored, 0), bytes.Repeat(stored, 2)} {
				if _, err := decode(reader, damaged, len(values)); err == nil && !traits.EncodeOnly {
					t.Errorf("decoded %d bytes in the place of %d", len(damaged), len(stored))
				}
			}
		})
	}
}

func TestValuesThatNumPyWouldLose(t *testing.T) {
	const scaled = `{"id":"fixedscaleoffset","offset":100,"scale":10,"dtype":"<f4","astype":"u1"}`
	for _, tt := range []struct{ config, typ, fill, values, want, wantErr string }{
		{scaled, "f4", "0", "100 125.5", "100 125.5", ""},
		{scaled, "f4", "0", "125.75", "", "125.75 cannot be stored as uint8"},
		{scaled, "f4", "0", "99", "", "99 cannot"},
		{scaled, "f4", "0", `"NaN"`, "", "NaN cannot"},
		{scaled, "f4", `"NaN"`, `"NaN" 101`, "", `the fill value "NaN"`},
		{scaled, "f4", "0", "0 101", "", "the fill value 0"},
		{scaled, "f4", "100.25", "100.25", "", "would read back as 100.2"},
		{scaled, "f4", "0", "100.25", "100.2", ""},
		{`{"id":"fixedscaleoffset","offset":0.25,"scale":1,"dtype":"<f4","astype":"i1"}`, "f4", "0", "0", "0.25", ""},
		{`{"id":"fixedscaleoffset","offset":0,"scale":0.1,"dtype":"u1"}`, "u1", "0", "254", "250", ""},
		{`{"id":"fixedscaleoffset","offset":0,"scale":0.1,"dtype":"u1"}`, "u1", "0", "255", "", "255 cannot"},
		{`{"id":"fixedscaleoffset","offset":-3,"scale":1e-50,"dtype":"<u4","astype":"<f4"}`, "u4", "0", "0 7", "", "7 cannot"},
		{`{"id":"fixedscaleoffset","offset":0,"scale":1,"dtype":"<i8"}`, "i8", "0", "9007199254740993", "", "would read back as 9007199254740992"},
		{`{"id":"fixedscaleoffset","offset":1e5,"scale":1,"dtype":"<f4","astype":"<f2"}`, "f4", "0", "1e5", "", "cannot"},
		{`{"id":"fixedscaleoffset","offset":100,"scale":1,"dtype":"u1"}`, "u1", "0", "0 255", "0 255", ""},
		{`{"id":"fixedscaleoffset","offset":100,"scale":1,"dtype":"u1"}`, "u1", "0", "1", "", "1 cannot"},
		{`{"id":"fixedscaleoffset","offset":0,"scale":100,"dtype":"i1","astype":"<i2"}`, "i1", "0", "-128 127", "-128 127", ""},
		{`{"id":"fixedscaleoffset","offset":0,"scale":100,"dtype":"<f2"}`, "f2", "0", "1000", "", "1000 cannot"},
		{`{"id":"delta","dtype":"<i4","astype":"i1"}`, "i4", "0", "128", "", "128 cannot"},
		{`{"id":"delta","dtype":"<i4","astype":"i1"}`, "i4", "0", "1 200", "", "200 cannot be stored as a difference from 1"},
		{`{"id":"delta","dtype":"<i4","astype":"i1"}`, "i4", "256", "1 256 2", "", "the fill value 256 cannot"},
		{`{"id":"delta","dtype":"<i4","astype":"i1"}`, "i4", "200", "100 200 100", "100 200 100", ""},
		{`{"id":"delta","dtype":"<f4"}`, "f4", "0", `1 "Infinity" "Infinity"`, "", "difference from Infinity"},
		{`{"id":"delta","dtype":"<f4"}`, "f4", "0", "1e20 1", "", "1 cannot be stored as a difference"},
		{`{"id":"delta","dtype":"<f4"}`, "f4", "1e20", "1e20 1e20 1e20 1", "", "difference from the fill value"},
		{`{"id":"delta","dtype":"<f4"}`, "f4", "0", "1 1e-9 2", "1 0 2", ""},
		{`{"id":"delta","dtype":"<f4"}`, "f4", `"NaN"`, `1 "NaN"`, `1 "NaN"`, ""},
		{`{"id":"delta","dtype":"<f4"}`, "f4", `"NaN"`, `1 "NaN" 2`, "", "difference from the fill value NaN"},
		{`{"id":"delta","dtype":"<f4","astype":"i1"}`, "f4", "0", "1 300", "", "300 cannot"},
		{`{"id":"astype","decode_dtype":"<i2","encode_dtype":"u1"}`, "i2", "0", "-1", "", "-1 cannot"},
		{`{"id":"astype","decode_dtype":"<i2","encode_dtype":"?"}`, "i2", "0", "2", "", "2 cannot"},
		{`{"id":"astype","decode_dtype":"<i4","encode_dtype":"<f2"}`, "i4", "0", "65520", "", "65520 cannot"},
		{`{"id":"astype","decode_dtype":"<f8","encode_dtype":"<f4"}`, "f8", "0", "1e39", "", "cannot be stored as float32"},
		{`{"id":"astype","decode_dtype":"<f8","encode_dtype":"<u8"}`, "f8", "0", "18446744073709551616", "", "cannot"},
		{`{"id":"quantize","digits":1,"dtype":"<f4"}`, "f4", "0.1", "0.1 0.11", "0.1 0.125", ""},
		{`{"id":"quantize","digits":1,"dtype":"<f4"}`, "f4", "3e38", "3e38", "3e38", ""},
		{`{"id":"quantize","digits":1,"dtype":"<f4"}`, "f4", `"0x7f800001"`, `"0x7f800001"`, `"0x7f800001"`, ""},
		{`{"id":"quantize","digits":1,"dtype":"<f4"}`, "f4", "0", "3e38", "", "cannot"},
		{`{"id":"bitround","keepbits":1}`, "f4", "-9999", "-9999 -9998", "-9999 -8192", ""},
		{`{"id":"categorize","labels":["a"],"dtype":"<U2"}`, "U2", `"?"`, `"a" "?"`, "", `the fill value "?"`},
		{`{"id":"astype","decode_dtype":"<i2","encode_dtype":"<u2"}`, "i2", "-1", "-1 1", "-1 1", ""},
		{`{"id":"astype","decode_dtype":"<i2","encode_dtype":"u1"}`, "i2", "-1", "-1 1", "", "would read back as 255"},
		{`{"id":"astype","decode_dtype":"<i4","encode_dtype":"<f4"}`, "i4", "0", "2147483647", "", "2147483647 cannot"},
		{`{"id":"astype","decode_dtype":"<f8","encode_dtype":"<f4"}`, "f8", "1e20", "1e20", "", "the fill value"},
		{`{"id":"astype","decode_dtype":"<c16","encode_dtype":"<c8"}`, "c16", "0", "[1,1e39]", "", "cannot be stored as complex64"},
		{`{"id":"quantize","digits":1,"dtype":"<f4","astype":"<f2"}`, "f4", "1e20", "1e20", "", `would read back as "Infinity"`},
		{`{"id":"categorize","labels":["a"],"dtype":"<U2"}`, "U2", `"?"`, `"b"`, "", `"b" is not one of the labels`},
	} {
		for _, v3 := range []bool{false, true} {
			typ := must(dtype.Parse(tt.typ))
			values := parse(typ, tt.values).Bytes
			c := must(bind(tt.config, spec(typ, len(values)/typ.Size(), tt.fill, v3), bytestest.Env{}))
			got, err := encode(c, values)
			if tt.wantErr != "" {
				if err == nil || !strings.Contains(err.Error(), tt.wantErr) {
					t.Errorf("%s on %s gave %v, want %q", tt.config, tt.values, err, tt.wantErr)
				}
				continue
			}
			if err == nil {
				got, err = decode(c, got, len(values))
			}
			if err != nil || !bytes.Equal(got, parse(typ, tt.want).Bytes) {
				t.Errorf("%s on %s gave %x, %v; want %s", tt.config, tt.values, got, err, tt.want)
			}
		}
	}
}

func TestDeltaCarriesItsSumThroughALongChunk(t *testing.T) {
	values := parse(dtype.Float32, strings.Repeat("1 5 2 ", 700)).Bytes
	c := must(bind(`{"id":"delta","dtype":"<f4"}`, spec(dtype.Float32, 2100, "0", false), bytestest.Env{}))
	stored := must(encode(c, values))
	if !bytes.Equal(stored, parse(dtype.Float32, "1 4 -3 "+strings.Repeat("-1 4 -3 ", 699)).Bytes) {
		t.Error("the differences are wrong")
	}
	if !bytes.Equal(must(decode(c, stored, len(values))), values) {
		t.Error("the sums are wrong")
	}
}

func TestDeltaKeepsTheFillValueAmongFloatsThatRound(t *testing.T) {
	for _, fill := range []string{"0", "-9999"} {
		values := parse(dtype.Float32, strings.Repeat("0.1 77.7 3.3 290.4 "+fill+" ", 100)).Bytes
		c := must(bind(`{"id":"delta","dtype":"<f4"}`, spec(dtype.Float32, 500, fill, false), bytestest.Env{}))
		got := must(decode(c, must(encode(c, values)), len(values)))
		for i := 16; i < len(values); i += 20 {
			if !bytes.Equal(got[i:i+4], values[i:i+4]) {
				t.Fatalf("the fill value %s at byte %d reads back as %x", fill, i, got[i:i+4])
			}
		}
	}
}

func TestAFilterForAnotherTypeMayNotRound(t *testing.T) {
	values, in := parse(dtype.Float64, "0.1 0.7").Bytes, spec(dtype.Float64, 2, "0", false)
	if _, err := encode(must(bind(`{"id":"quantize","digits":1,"dtype":"<f4"}`, in, bytestest.Env{})), values); err == nil {
		t.Error("the halves of a float64 were rounded")
	}
	c := must(bind(`{"id":"astype","decode_dtype":"<u2","encode_dtype":"<u4"}`, in, bytestest.Env{}))
	if got := must(decode(c, must(encode(c, values)), len(values))); !bytes.Equal(got, values) {
		t.Errorf("got %x", got)
	}
}

func TestTraits(t *testing.T) {
	for _, tt := range []struct {
		config, fill            string
		v3                      bool
		typ                     string
		elementwise, encodeOnly bool
	}{
		{`{"id":"delta","astype":"<f2"}`, "0", true, "float16", false, false},
		{`{"id":"fixedscaleoffset","offset":0,"scale":2,"astype":"<i2"}`, "0", true, "int16", true, false},
		{`{"id":"fixedscaleoffset","offset":0,"scale":2,"astype":"<i2"}`, `"NaN"`, true, "int16", false, false},
		{`{"id":"astype","encode_dtype":"<f2"}`, "0.5", true, "float16", true, false},
		{`{"id":"astype","encode_dtype":"<f2"}`, "0.1", true, "float16", false, false},
		{`{"id":"quantize"}`, "0.1", true, "float32", true, true},
		{`{"id":"bitround"}`, "0.1", true, "float32", true, true},
		{`{"id":"bitround"}`, "0", false, "float32", false, true},
		{`{"id":"quantize","dtype":"<f4"}`, "0", false, "float32", false, true},
		{`{"id":"quantize","dtype":"<f4","astype":"<f2"}`, "0", false, "float16", false, false},
		{`{"id":"delta","dtype":"<f4","astype":">f2"}`, "0", false, "r16", false, false},
	} {
		got := must(bind(tt.config, spec(dtype.Float32, 4, tt.fill, tt.v3), bytestest.Env{Reading: true})).Traits()
		if got.Output.Type.String() != tt.typ || got.Elementwise != tt.elementwise || got.EncodeOnly != tt.encodeOnly {
			t.Errorf("%s with fill %s: %s, %+v", tt.config, tt.fill, got.Output.Type, got)
		}
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for _, tt := range []struct{ config, typ, want string }{
		{`{"id":"delta"}`, "i4", `"dtype" is missing`},
		{`{"id":"delta","dtype":"|O"}`, "i4", `"dtype"`},
		{`{"id":"delta","dtype":"<i4","astype":"S2"}`, "i4", `"astype"`},
		{`{"id":"delta","dtype":"<i8"}`, "i4", "12 bytes"},
		{`{"id":"fixedscaleoffset","dtype":"<i4","scale":1}`, "i4", `"offset" is missing`},
		{`{"id":"fixedscaleoffset","dtype":"<i4","scale":0,"offset":0}`, "i4", `"scale"`},
		{`{"id":"quantize","dtype":"<i4","digits":1}`, "i4", `"dtype"`},
		{`{"id":"quantize","dtype":"<f4"}`, "f4", `"digits"`},
		{`{"id":"bitround","keepbits":-1}`, "f4", `"keepbits"`},
		{`{"id":"bitround","keepbits":1}`, "r32", "little-endian floats"},
		{`{"id":"packbits"}`, "i4", "bools"},
		{`{"id":"astype","decode_dtype":"<M8[s]","encode_dtype":"<M8[D]"}`, "M8[s]", "not supported"},
		{`{"id":"categorize","labels":[1],"dtype":"<U1"}`, "U1", `"labels"`},
		{`{"id":"categorize","labels":[],"dtype":"<U1","astype":"S1"}`, "U1", `"astype"`},
	} {
		typ := must(dtype.Parse(tt.typ))
		in := spec(typ, 3, "", false)
		in.Fill = element.Make(typ, 1)
		if _, err := bind(tt.config, in, bytestest.Env{}); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s gave %v, want %q", tt.config, err, tt.want)
		}
	}
	if _, err := bind(`{"id":"delta","dtype":"<i4"}`, spec(dtype.Float32, 1, "0", true), bytestest.Env{}); err == nil {
		t.Error("took floats for integers")
	}
	const wide = `{"id":"astype","decode_dtype":"u1","encode_dtype":"<u8"}`
	if _, err := bind(wide, spec(dtype.Uint8, 100, "0", false), bytestest.Env{Limit: 100}); !errors.Is(err, fault.ErrLimit) {
		t.Errorf("widening past the limit gave %v", err)
	}
}

func TestWrongPaddingIsAnError(t *testing.T) {
	for _, v3 := range []bool{false, true} {
		c := must(bind(`{"id":"packbits"}`, spec(dtype.Bool, 3, "false", v3), bytestest.Env{}))
		if _, err := decode(c, []byte{4, 0}, 3); err == nil {
			t.Error("decoded 4 bools as 3")
		}
	}
}

func TestCategorizeSerializesObjects(t *testing.T) {
	const config = `{"id":"categorize","labels":["a","é"],"dtype":"|O","astype":">u2"}`
	c := must(bind(config, spec(dtype.String, 3, `""`, true), bytestest.Env{})).(codec.Serializer)
	values, stored := parse(dtype.String, `"é" "" "a"`), []byte{0, 2, 0, 0, 0, 1}
	if got, err := c.Serialize(nil, values); err != nil || !bytes.Equal(got, stored) {
		t.Errorf("encoded as %x, %v", got, err)
	}
	got := element.Make(dtype.String, 3)
	if err := c.Deserialize(got, stored); err != nil || !slices.Equal(got.Strings, values.Strings) {
		t.Errorf("decoded as %q, %v", got.Strings, err)
	}
	if _, err := c.Serialize(nil, parse(dtype.String, `"b" "" ""`)); err == nil {
		t.Error("stored text that is no label")
	}
	if c.Deserialize(got, stored[1:]) == nil || c.Deserialize(got, []byte{5: 3}) == nil {
		t.Error("decoded a damaged chunk")
	}
}
