package zfp_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/codecs/zfp"
	"github.com/zarr/zarr/internal/testkit/bytestest"
)

const (
	bare       = "zfp"
	zfpy       = "numcodecs.zfpy"
	reversible = `{"mode":"reversible"}`
)

// streams returns what testdata/streams.py wrote.
func streams(t testing.TB) (byName map[string][]byte) {
	t.Helper()
	data, err := os.ReadFile("testdata/streams.json")
	if err == nil {
		err = json.Unmarshal(data, &byName)
	}
	if err != nil {
		t.Fatal(err)
	}
	return byName
}

func le[T any](values ...T) []byte {
	data, err := binary.Append(nil, binary.LittleEndian, values)
	if err != nil {
		panic(err)
	}
	return data
}

func ramp() (data []byte) {
	for i := range 30 {
		data = append(data, le(float32(i))...)
	}
	return data
}

// values describes a chunk in v3, and inV2 its bytes.
func values(typeName string, shape ...int64) codec.Spec {
	t, err := dtype.Parse(typeName)
	if err != nil {
		panic(err)
	}
	return codec.Spec{Type: t, Shape: shape}
}

func inV2(in codec.Spec) codec.Spec { return in.Bytes(in.Len()*int64(in.Type.Size()), true) }

func decode(name, config string, in codec.Spec, stream []byte) ([]byte, error) {
	c, err := zfp.Codecs[name]([]byte(config), in, bytestest.Env{Reading: true})
	if err != nil {
		return nil, err
	} else if in.Serialized {
		return c.(codec.BytesCodec).Decode(nil, stream)
	}
	dst := bytes.Repeat([]byte{0xa5}, int(in.Len())*in.Type.Size())
	return dst, c.(codec.Serializer).Deserialize(dtype.Values{Bytes: dst}, stream)
}

type reading struct {
	name, config string
	in           codec.Spec
	stream       string
	want         []byte
}

func readings() []reading {
	grid := values("float32", 5, 6)
	return []reading{
		{bare, reversible, grid, "ramp", ramp()},
		{bare, `{"mode":"reversible","rate":3,"later":1}`, grid, "ramp", ramp()},
		{bare, `{"mode":"fixed_accuracy","tolerance":1e-6}`, grid, "ramp within 1e-6", ramp()},
		{bare, `{"mode":"fixed_precision","precision":28}`, grid, "ramp at precision 28", ramp()},
		{bare, `{"mode":"fixed_rate","rate":24}`, grid, "ramp at rate 24", ramp()},
		{bare, `{"mode":"fixed_rate","rate":23.97}`, grid, "ramp at rate 24", ramp()},
		{bare, `{"mode":"fixed_rate","rate":6}`, grid, "ramp at rate 24", ramp()}, // as zarrs writes it
		{bare, `{"mode":"expert","minbits":384,"maxbits":384,"maxprec":64,"minexp":-1074}`, grid, "ramp at rate 24", ramp()},
		{bare, `{"mode":"expert","minbits":0,"maxbits":4294967295,"maxprec":64,"minexp":-2000}`, grid, "ramp", ramp()},
		{bare, `{"mode":"reversible","write_header":true}`, grid, "ramp with header", ramp()},
		{bare, reversible, values("float64"), "seven", le(7.0)},

		{bare, reversible, values("int8", 8), "int32 edges", le[int8](-128, -128, -1, 0, 1, 127, 127, 127)},
		{bare, reversible, values("uint8", 8), "int32 edges", le[uint8](0, 0, 127, 128, 129, 255, 255, 255)},
		{bare, reversible, values("int16", 8), "int32 edges", le[int16](-32768, -32768, -1, 0, 256, 32767, 32767, 32767)},
		{bare, reversible, values("uint16", 8), "int32 edges", le[uint16](0, 0, 32767, 32768, 33024, 65535, 65535, 65535)},
		{bare, reversible, values("int4", 8), "int32 edges", le[int8](-8, -8, -1, 0, 0, 7, 7, 7)},
		{bare, reversible, values("uint2", 8), "int32 edges", le[uint8](0, 0, 1, 2, 2, 3, 3, 3)},
		{bare, reversible, values("datetime64[s]", 3), "int64 edges", le[int64](dtype.NaT, -1, math.MaxInt64)},
		{bare, reversible, values("float16", 4), "fractions", le[uint16](0x3c00, 0x3c02, 0xfc00, 0x3c0c)},
		{bare, reversible, values("bfloat16", 4), "fractions", le[uint16](0x3f80, 0x3f80, 0xc974, 0x3f82)},

		{zfpy, `{}`, grid, "ramp with header", ramp()},
		{zfpy, `{"mode":"any","rate":[],"compression_kwargs":{}}`, grid, "ramp with header", ramp()},
		{zfpy, `{}`, inV2(grid), "ramp with header", ramp()},
		{zfpy, `{}`, values("float32", 5, 1, 6), "ramp with header", ramp()},
		{zfpy, `{}`, values("float32", 1, 2, 3, 1, 5), "flat ramp with header", ramp()},
		{zfpy, `{}`, values("float32", 15).Bytes(120, true), "flat ramp with header", ramp()}, // a filter split complex numbers
		{zfpy, `{}`, rounded(inV2(grid)), "bits of ramp with header", ramp()},
		{zfpy, `{}`, rounded(grid), "bits of ramp with header", ramp()},
	}
}

func TestChunksAreRead(t *testing.T) {
	all := streams(t)
	for _, r := range readings() {
		stream := all[r.stream]
		if got, err := decode(r.name, r.config, r.in, stream); err != nil || !bytes.Equal(got, r.want) {
			t.Errorf("%s %s, %s of %q: got %x and %v, want %x", r.name, r.config, r.in.Type, r.stream, got, err, r.want)
			continue
		}
		if _, err := decode(r.name, r.config, r.in, stream[:len(stream)-8]); err == nil || !strings.Contains(err.Error(), "truncated") {
			t.Errorf("%s %s: got %v from most of %q", r.name, r.config, err, r.stream)
		}
		c, _ := zfp.Codecs[r.name]([]byte(r.config), r.in, bytestest.Env{})
		if most := c.Traits().Output.MaxSize; most < int64(len(stream)) || most > 10*int64(len(r.want))+256 {
			t.Errorf("%s %s: %q has %d bytes, and the bound is %d", r.name, r.config, r.stream, len(stream), most)
		}
	}
}

func rounded(in codec.Spec) codec.Spec {
	in.Rounded = true
	return in
}

func TestWhatCouldBeMisreadIsRefused(t *testing.T) {
	grid, all := values("float32", 5, 6), streams(t)
	for _, c := range []struct {
		name, config string
		in           codec.Spec
		stream, want string
	}{
		{bare, `{}`, grid, "ramp", `"mode" is missing`},
		{bare, `{"mode":4}`, grid, "ramp", "one of reversible"},
		{bare, `{"mode":"fixed_accuracy"}`, grid, "ramp", `"tolerance" is missing`},
		{bare, `{"mode":"fixed_precision","precision":-1}`, grid, "ramp", `"precision" is -1`},
		{bare, `{"mode":"fixed_rate","rate":1e300}`, grid, "ramp", `"rate" is 1e300`},
		{bare, `{"mode":"fixed_rate","rate":20}`, grid, "ramp at rate 24", "found 192 bytes where its rate gives 160"},
		{bare, `{"mode":"fixed_precision","precision":2}`, grid, "ramp at precision 28", "after its last block"},
		{bare, `{"mode":"expert","minbits":1,"maxbits":9,"maxprec":9}`, grid, "ramp", `"minexp" is missing`},
		{bare, `{"mode":"expert","minbits":9,"maxbits":1,"maxprec":9,"minexp":0}`, grid, "ramp", "at least 9 and at most 1"},
		{bare, `{"mode":"expert","minbits":1,"maxbits":9,"maxprec":0,"minexp":0}`, grid, "ramp", "precision is 0"},
		{bare, reversible, values("float32", 1, 1, 1, 5, 6), "ramp", "at most 4 dimensions"},
		{bare, reversible, values("complex64", 5, 3), "ramp", "not complex64"},
		{bare, reversible, values("uint32", 8), "int32 edges", "but the chunk's type is unsigned"},
		{bare, reversible, values("uint64", 3), "int64 edges", "but the chunk's type is unsigned"},
		{bare, reversible, values("bool", 8), "int32 edges", "not bool"},
		{bare, reversible, inV2(grid), "ramp", "array-to-bytes codec before it"},

		{zfpy, `{}`, grid, "ramp", "no zfp header"},
		{zfpy, `{}`, values("float32", 6, 5), "ramp with header", "has the shape [5 6], but the chunk has [6 5]"},
		{zfpy, `{}`, values("float32", 29), "flat ramp with header", "has the shape [30]"},
		{zfpy, `{}`, grid, "bits of ramp with header", "has the type int32, but the chunk has float32"},
		{zfpy, `{}`, inV2(grid), "bits of ramp with header", "has the type int32, but the chunk has float32"},
		{zfpy, `{}`, inV2(values("int32", 5, 6)), "ramp with header", "has the type float32, but the chunk has int32"},
		{zfpy, `{}`, inV2(values("float64", 5, 6)), "ramp with header", "has the type float32"},
		{zfpy, `{}`, grid.Bytes(120, false), "ramp with header", "cannot follow a compressor"},
	} {
		if _, err := decode(c.name, c.config, c.in, all[c.stream]); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: got %v, want an error with %q", c.name, c.config, err, c.want)
		}
	}
}

func TestOnlyTheReversibleModeIsLossless(t *testing.T) {
	for _, c := range []struct {
		name, config string
		t            dtype.Type
		want         codec.Effect
	}{
		{bare, reversible, dtype.Float32, codec.Lossless},
		{bare, reversible, dtype.Uint32, codec.Lossy},
		{bare, `{"mode":"fixed_accuracy","tolerance":0}`, dtype.Float32, codec.Lossy},
		{zfpy, `{}`, dtype.Float32, codec.Lossless},
		{zfpy, `{"mode":5}`, dtype.Float32, codec.Lossless},
		{zfpy, `{"mode":4,"tolerance":-1,"rate":8}`, dtype.Float32, codec.Lossless},
		{zfpy, `{"tolerance":0}`, dtype.Float32, codec.Lossy},
		{zfpy, `{"mode":2,"tolerance":-1,"rate":8}`, dtype.Float32, codec.Lossy},
		{zfpy, `{"mode":"other"}`, dtype.Float32, codec.Lossy},
	} {
		if d := zfp.Codecs[c.name].Describer()([]byte(c.config), c.t, 3); d.Effect != c.want || !d.ReadOnly {
			t.Errorf("%s %s of %s: got %+v", c.name, c.config, c.t, d)
		}
	}
}

// FuzzChunk checks that any settings and any stream give an error or a whole chunk.
func FuzzChunk(f *testing.F) {
	all := streams(f)
	for _, r := range readings() {
		var shape []byte
		for _, n := range r.in.Shape {
			shape = append(shape, byte(n-1))
		}
		f.Add(r.name == zfpy, r.in.Serialized, r.config, r.in.Type.String(), shape, all[r.stream])
	}
	f.Fuzz(func(t *testing.T, headed, v2 bool, config, typeName string, shape, stream []byte) {
		_, badConfig := jsondoc.Parse([]byte(config), 8)
		elements, badType := dtype.Parse(typeName)
		if badConfig != nil || badType != nil || elements.Size() > 16 || len(shape) > 6 {
			return
		}
		in := codec.Spec{Type: elements}
		for _, n := range shape {
			in.Shape = append(in.Shape, int64(n)+1)
		}
		if in.Len() > 1<<14 {
			return
		}
		name := bare
		if headed {
			name = zfpy
		}
		if v2 {
			in = inV2(in)
		}
		if got, err := decode(name, config, in, stream); err == nil && int64(len(got)) != inV2(in).MaxSize {
			t.Errorf("got %d bytes for %v of %s", len(got), in.Shape, in.Type)
		}
	})
}

func TestNothingIsEncoded(t *testing.T) {
	grid := values("float32", 5, 6)
	for _, r := range []reading{{name: bare, in: grid}, {name: zfpy, in: grid}, {name: zfpy, in: inV2(grid)}} {
		c, err := zfp.Codecs[r.name]([]byte(reversible), r.in, bytestest.Env{})
		switch c := c.(type) {
		case codec.Serializer:
			_, err = c.Serialize(nil, dtype.Values{Bytes: ramp()})
		case codec.BytesCodec:
			_, err = c.Encode(nil, ramp())
		}
		if err == nil || !strings.Contains(err.Error(), "not written") {
			t.Errorf("%s: got %v", r.name, err)
		}
	}
}
