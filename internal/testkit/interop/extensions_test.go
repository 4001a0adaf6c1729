package interop

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zarr/zarr"
)

// Neither peer has these, so the bytes are worked out from the registry of extensions.
func TestWhatOnlyTheSpecificationDefines(t *testing.T) {
	cast := named("cast_value", `"data_type":"uint8","rounding":"towards-zero","out_of_range":"wrap","scalar_map":{"encode":[["Infinity",0]]}`)
	packed := func(settings string) string { return `"codecs":[` + named("packbits", settings) + "]" }
	reshaped := named("reshape", `"shape":[2,-1]`) + "," + swap + "," + little
	for name, c := range map[string]struct{ members, written, stored, read string }{
		"packbits of bool":    {`"data_type":"bool","fill_value":false,` + packed(`"padding_encoding":"first_byte"`), "\x01\x00\x01\x01", "\x04\x0d", ""},
		"packbits of int4":    {`"data_type":"int4",` + packed(""), le[int8](1, -1, -8, 7), "\xf1\x78", ""},
		"packbits of uint2":   {`"data_type":"uint2","fill_value":0,` + packed(`"padding_encoding":"last_byte"`), "\x00\x01\x02\x03", "\xe4\x00", ""},
		"packbits of uint4":   {`"data_type":"uint4",` + packed(""), "\x01\x0f\x08\x07", "\xf1\x78", ""},
		"packbits of float6":  {`"data_type":"float6_e2m3fn",` + packed(""), "\x01\x3f\x00\x20", "\xc1\x0f\x80", ""},
		"packbits of 12 bits": {packed(`"last_bit":11`), le[int16](1, -1, 0x123, -2048), "\x01\xf0\xff\x23\x01\x80", ""},
		"complex_bfloat16":    {`"data_type":"complex_bfloat16","fill_value":[0,0],"codecs":[` + big + "]", "abcdefghijklmnop", "badcfehgjilknmpo", ""},
		"reshape":             {`"codecs":[` + reshaped + "]", four, le[int16](1, 3, 2, 260), ""},
		"conditional":         {`"codecs":[` + little + "," + named("conditional", `"codecs":[`+gzip1+","+crc+"]") + "]", four, "\x02" + withCRC(four), ""},
		"bitround": {
			`"data_type":"float32","codecs":[` + named("bitround", `"keepbits":1`) + "," + little + "]",
			le[float32](1.25, 1.75, 1.3, -5.5), le[float32](1, 2, 1.5, -6), le[float32](1, 2, 1.5, -6),
		},
		"cast_value": {
			`"data_type":"float32","codecs":[` + cast + `,"bytes"]`,
			le[float32](1.9, 257, -1) + le[uint32](0x7f800000), "\x01\x01\xff\x00", le[float32](1, 1, 255, 0),
		},
	} {
		t.Run(name, func(t *testing.T) {
			if c.read == "" {
				c.read = c.written
			}
			document := line3("%s", c.members)
			array(document, "c/0", c.stored).holds(t, c.read)
			s := files{}.store(t)
			a := need(need(zarr.CreateNode(t.Context(), s, "", []byte(document))).in(t).AsArray()).in(t)
			ok(t, a.WriteValues(t.Context(), wire{Bytes: []byte(c.written)}.values()))
			equal(t, "the chunk", fmt.Sprintf("%x", filesOf(t, s)["c/0"]), fmt.Sprintf("%x", c.stored))
		})
	}
}

// zarr-python 3 opens no array with these codecs, so numcodecs alone meets the chunks.
func TestObjectCodecsGoBothWays(t *testing.T) {
	t.Parallel()
	ctx, ours, theirs := t.Context(), t.TempDir(), t.TempDir()
	words, lists := []string{"a", "", "日本"}, [][]int32{{1, -2}, {}, {3}}
	filters := map[string]string{
		"json2":      `{"id":"json2"}`,
		"categorize": `{"id":"categorize","labels":["a","日本"],"dtype":"|O"}`,
		"vlen-array": `{"id":"vlen-array","dtype":"<i4"}`,
	}
	for name, filter := range filters {
		document := line2(`"shape":[3],"chunks":[3],"dtype":"|O","filters":[%s]`, filter)
		a := need(need(zarr.CreateNode(ctx, folder(t, ours), name, []byte(document))).in(t).AsArray()).in(t)
		writeFile(t, nil, theirs, name, "0")
		if strings.HasPrefix(name, "vlen") {
			ok(t, zarr.Write(ctx, a, lists))
		} else {
			ok(t, zarr.Write(ctx, a, words))
		}
	}
	equal(t, "what numcodecs decodes", ask[map[string]string](t, "objects", theirs, ours), map[string]string{
		"json2": `["a", "", "日本"]`, "categorize": `["a", "", "日本"]`, "vlen-array": "[[1, -2], [], [3]]",
	})
	g := need(zarr.OpenGroup(ctx, folder(t, theirs), "")).in(t)
	equal(t, "json2", read[string](t, g, "json2"), words)
	equal(t, "categorize", read[string](t, g, "categorize"), words)
	equal(t, "vlen-array", fmt.Sprint(read[[]int32](t, g, "vlen-array")), fmt.Sprint(lists))
}
