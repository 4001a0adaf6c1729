package zarr_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit"
	"github.com/zarr/zarr/store/memstore"
)

func TestNoChecksumReachesEveryCompressor(t *testing.T) {
	for name, compressors := range map[string][]codec.Config{
		"the default":    nil,
		"codec.Zstd":     {codec.Zstd(5)},
		"zstd by name":   {{Name: "zstd"}},
		"numcodecs.zstd": {{Name: "numcodecs.zstd"}},
		"blosc":          {codec.Blosc("lz4", 5, codec.ByteShuffle)},
	} {
		for _, none := range []bool{false, true} {
			ctx, s := t.Context(), memstore.New()
			spec := zarr.ArraySpec{Shape: []int64{64}, DataType: dtype.Int32, Compressors: compressors, NoChecksum: none}
			a := ok(zarr.CreateArray(ctx, s, "", spec))(t)
			check(t, zarr.Write(ctx, a, count(64)))
			chunk := testkit.Contents(t, s)["c/0"]
			inFrame := strings.HasPrefix(chunk, "\x28\xb5\x2f\xfd") && chunk[4]&4 != 0
			if has := inFrame || strings.Contains(string(a.Document()), "crc32c"); has == none {
				t.Errorf("%s with NoChecksum %t has the codecs %s", name, none, a.Inspect().WriteCodecs)
			}
		}
	}
}

func TestAFillValueThatOverflowsIsRefused(t *testing.T) {
	for _, c := range []struct {
		typ      string
		tooLarge []any
		largest  any
	}{
		{"float16", []any{99999, -65520.0, "99999", "-1e999"}, 65519},
		{"bfloat16", []any{1e39, "3.4e38"}, "3.38e38"},
		{"float8_e5m2", []any{1e5, "1e5"}, 57344},
		{"float8_e4m3fn", []any{1000, "1000", "Infinity"}, 448},
		{"float32", []any{1e39, "1e39"}, "3.4028235e38"},
		{"float64", []any{"1e309"}, "-Infinity"},
		{"complex64", []any{complex(0, 1e39), "1e39"}, math.Inf(1)},
		{"complex_float16", []any{complex(99999, 0), "99999"}, "65504"},
	} {
		spec := zarr.ArraySpec{Shape: []int64{2}, DataType: ok(dtype.Parse(c.typ))(t)}
		for _, spec.Fill = range c.tooLarge {
			mentions(t, second(zarr.CreateArray(t.Context(), memstore.New(), "", spec)), "fill_value", c.typ)
		}
		spec.Fill = c.largest
		ok(zarr.CreateArray(t.Context(), memstore.New(), "", spec))(t)
	}
}

func TestADocumentWhoseFillValueOverflowsIsReadButNotCreated(t *testing.T) {
	v2 := func(typ, fill string) (string, string) {
		return ".zarray", fmt.Sprintf(`{"zarr_format":2,"shape":[1],"chunks":[1],"dtype":%s,"fill_value":%s}`, typ, fill)
	}
	v3 := func(typ, fill string) (string, string) {
		return "zarr.json", strings.NewReplacer(`"int32"`, typ, `"fill_value":0`, `"fill_value":`+fill).Replace(document("[1]", "[1]", littleEndian))
	}
	for _, c := range []struct {
		version             func(typ, fill string) (key, doc string)
		typ, fill, infinity string
	}{
		{v2, `"<f2"`, `99999`, "\x00\x7c"},
		{v2, `"<f2"`, `["-99999"]`, "\x00\xfc"},
		{v2, `[["a","<f2"]]`, `[99999]`, "\x00\x7c"},
		{v3, `"float32"`, `1e39`, "\x00\x00\x80\x7f"},
		{v3, `"complex_float16"`, `[0,99999]`, "\x00\x00\x00\x7c"},
	} {
		key, doc := c.version(c.typ, c.fill)
		mentions(t, second(zarr.CreateNode(t.Context(), memstore.New(), "", []byte(doc))), "fill_value", "out of range")
		a := ok(zarr.OpenArray(t.Context(), storeOf(t, map[string]string{key: doc}), ""))(t)
		equal(t, ok(a.ReadValues(t.Context()))(t).Bytes, []byte(c.infinity))
	}
}

func TestAColourIsStoredAsAList(t *testing.T) {
	ctx, s := t.Context(), memstore.New()
	g := ok(zarr.CreateGroup(ctx, s, "", zarr.GroupSpec{Format: 2, Attributes: map[string]any{"a": []uint8{255, 0}}}))(t)
	check(t, g.UpdateAttributes(ctx, map[string]any{"b": map[string]any{"c": []uint8{1}}}))
	equal(t, []string{strings.Join(strings.Fields(testkit.Contents(t, s)[".zattrs"]), "")}, []string{`{"a":[255,0],"b":{"c":[1]}}`})
}
