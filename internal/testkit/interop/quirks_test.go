package interop

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/base/jsondoc"
)

// The tests here and in oddstores_test.go need no peer. They build, byte by byte,
// what other writers are known to leave.

// le packs numbers as little-endian bytes.
func le[T any](values ...T) string {
	b, err := binary.Append(nil, binary.LittleEndian, values)
	if err != nil {
		panic(err)
	}
	return string(b)
}

// line2 and line3 return the document of an array of four elements in one chunk.
func line2(members string, args ...any) string {
	return merged(v2("", 0, `"shape":[4],"chunks":[4]`).document, fmt.Sprintf(members, args...))
}

func line3(members string, args ...any) string {
	return merged(v3("", 0, `"shape":[4],%s`, grid("4")).document, fmt.Sprintf(members, args...))
}

// array returns a store's files from a document of either version, and keys and objects in turn.
func array(document string, objects ...string) files {
	f := files{".zarray": document}
	if strings.Contains(document, "node_type") {
		f = files{"zarr.json": document}
	}
	for pair := range slices.Chunk(objects, 2) {
		f[pair[0]] = pair[1]
	}
	return f
}

// savings returns the files as they are, and with their JSON as an editor on Windows might save it.
func (f files) savings() []files {
	edited := maps.Clone(f)
	for key, content := range f {
		if members := jsondoc.Value(content).Object(); strings.HasSuffix(key, ".json") || strings.HasPrefix(key, ".z") {
			slices.Reverse(members)
			edited[key] = "\ufeff" + strings.ReplaceAll(string(members.Value().Indented()), "\n", "\r\n")
		}
	}
	return []files{f, edited}
}

// contents returns the values of the array at the root, as bytes or as joined strings.
func (f files) contents(t *testing.T, where ...zarr.Index) (string, error) {
	a, err := zarr.OpenArray(t.Context(), f.store(t), "")
	if err != nil {
		return "", err
	}
	v, err := a.ReadValues(t.Context(), where...)
	return string(v.Bytes) + strings.Join(v.Strings, "|"), err
}

func (f files) holds(t *testing.T, want string, where ...zarr.Index) {
	t.Helper()
	for _, saved := range f.savings() {
		if got, err := saved.contents(t, where...); got != want || err != nil {
			t.Errorf("got %x and %v, want %x from\n%q", got, err, want, saved)
		}
	}
}

func compressed(w io.WriteCloser, into *bytes.Buffer, data string) string {
	_, _ = io.WriteString(w, data)
	if flusher, streams := w.(*zstd.Encoder); streams {
		_ = flusher.Flush() // the header goes out before the size is known
	}
	w.Close()
	return into.String()
}

func gzipped(data string) string {
	var b bytes.Buffer
	return compressed(gzip.NewWriter(&b), &b, data)
}

func zstdStream(t *testing.T, data string) string {
	var b bytes.Buffer
	frame := compressed(need(zstd.NewWriter(&b)).in(t), &b, data)
	var header zstd.Header
	ok(t, header.Decode([]byte(frame)))
	if header.HasFCS {
		t.Fatal("the frame has a content size")
	}
	return frame
}

func withCRC(data string) string {
	return data + le(crc32.Checksum([]byte(data), crc32.MakeTable(crc32.Castagnoli)))
}

var four = le[int16](1, 2, 3, 260)

func TestJSONSurvivesAnEdit(t *testing.T) {
	const attributes = `{"nan":NaN,"up":Infinity,"down":-Infinity,"word":"NaN","max":18446744073709551615,"min":-9223372036854775807,"long":1.10}`
	for _, f := range []files{
		array(line3(`"data_type":"float32","fill_value":NaN,"attributes":%s`, attributes)),
		array(line2(`"dtype":"<f4","fill_value":NaN`), ".zattrs", attributes),
	} {
		f.holds(t, le[uint32](0x7fc00000), zarr.At(0))
		for _, saved := range f.savings() {
			s := saved.store(t)
			ok(t, need(zarr.OpenNode(t.Context(), s, "")).in(t).UpdateAttributes(t.Context(), map[string]any{"new": 1}))
			got := need(zarr.OpenNode(t.Context(), s, "")).in(t).Attributes()
			if nan, _ := got["nan"].(float64); !math.IsNaN(nan) {
				t.Errorf("nan is %#v", got["nan"])
			}
			delete(got, "nan")
			equal(t, "the attributes", got, map[string]any{
				"up": math.Inf(1), "down": math.Inf(-1), "word": "NaN", "max": uint64(math.MaxUint64), "min": int64(-math.MaxInt64), "long": 1.1, "new": int64(1),
			})
			stored := filesOf(t, s)
			for _, member := range jsondoc.Value(attributes).Object() {
				if want := fmt.Sprintf("%q: %s", member.Name, member.Value); !strings.Contains(stored["zarr.json"]+stored[".zattrs"], want) {
					t.Errorf("%s is lost in %v", want, stored)
				}
			}
		}
	}
}

func TestEmptyFieldsMeanNone(t *testing.T) {
	for _, empty := range []string{"null", "[]", `"absent"`} {
		for _, f := range []files{
			array(line2(`"filters":%s,"attributes":%[1]s,"written_by":{"tool":1}`, empty), "0", four),
			array(line3(`"attributes":%s,"dimension_names":%[1]s,"storage_transformers":%[1]s,"consolidated_metadata":%[1]s`, empty), "c/0", four),
		} {
			f.holds(t, four)
			a := need(zarr.OpenArray(t.Context(), f.store(t), "")).in(t)
			equal(t, "the number of names and attributes", len(a.DimensionNames())+len(a.Attributes()), 0)
			ok(t, a.UpdateAttributes(t.Context(), map[string]any{"n": 1}))
			ok(t, a.Resize(t.Context(), 5))
			equal(t, "the attributes", a.Attributes(), map[string]any{"n": int64(1)})
			equal(t, "whether the extra key stays", bytes.Contains(a.Document(), []byte("written_by")), a.Format() == 2)
		}
		group := merged(`{"zarr_format":3,"node_type":"group"}`, `"attributes":`+empty+`,"consolidated_metadata":`+empty)
		warn := zarr.WithWarnings(func(err error) { t.Errorf("%s: %v", empty, err) })
		g := need(zarr.OpenGroup(t.Context(), files{"zarr.json": group, "a/zarr.json": line3("")}.store(t), "", warn)).in(t)
		equal(t, "the members", tree(t, g), []string{"a"})
	}
}

func TestLooseFillValues(t *testing.T) {
	const refused = "refused"
	for _, c := range []struct{ v2, v3, fill, want string }{
		{"<i2", "int16", `"-3"`, le[int16](-3)},
		{"<i2", "int16", `3.0`, le[int16](3)},
		{"<i2", "int16", `1e3`, le[int16](1000)},
		{"<i2", "int16", `[3]`, le[int16](3)},
		{"<i2", "int16", `null`, le[int16](0)},
		{"<i2", "int16", `3.5`, refused},
		{"<i2", "int16", `40000`, refused},
		{"<i2", "int16", `"NaN"`, refused},
		{"|u1", "uint8", `-1`, refused},
		{"<u8", "uint64", `"18446744073709551615"`, le[uint64](math.MaxUint64)},
		{"<i8", "int64", `9007199254740993`, le[int64](1<<53 + 1)},
		{"|b1", "bool", `0`, "\x00"},
		{"|b1", "bool", `1`, "\x01"},
		{"|b1", "bool", `2`, refused},
		{"<f4", "float32", `"1.5"`, le[float32](1.5)},
		{"<f4", "float32", `[0.1]`, le[float32](0.1)},
		{"<f4", "float32", `16777217`, le[float32](1 << 24)},
		{"<f4", "float32", `-Infinity`, le[uint32](0xff800000)},
		{"<f2", "float16", `"NaN"`, le[uint16](0x7e00)},
		{"<f8", "float64", `"NaN"`, le[uint64](0x7ff8 << 48)},
		{"<c8", "complex64", `0`, le[float32](0, 0)},
		{"<M8[s]", "", `null`, le[int64](-1 << 63)},
		{"<U1", "", `0`, le[uint32](0)},
		{"|S3", "", `0`, "\x00\x00\x00"},
		{"|S3", "", `"YQ=="`, "a\x00\x00"},
		{"|V3", "r24", `""`, "\x00\x00\x00"},
		{"|V3", "r24", `[1,2,3]`, "\x01\x02\x03"},
		{"|S1", "r8", `"YWI="`, refused},
	} {
		documents := []string{line2(`"dtype":%q,"fill_value":%s`, c.v2, c.fill)}
		if c.v3 != "" {
			documents = append(documents, line3(`"data_type":%q,"fill_value":%s`, c.v3, c.fill))
		}
		for _, document := range documents {
			if _, err := array(document).contents(t); c.want == refused {
				mentions(t, err, "fill_value")
			} else {
				array(document).holds(t, c.want, zarr.At(3))
			}
		}
	}
	array(line2(`"dtype":"|O","fill_value":0,"filters":[{"id":"vlen-utf8"}]`)).holds(t, "|||")
	array(line3(`"data_type":"string","fill_value":0,"codecs":["vlen-utf8"]`)).holds(t, "|||")
}

func TestOddSpellingsAndStreams(t *testing.T) {
	// A blosc frame of 2-byte items that holds its bytes as they are.
	blosc := "\x02\x01\x02\x02" + le[uint32](8, 8, 24) + four
	vlen := le[uint32](4, 1) + "a" + le[uint32](0, 0, 2) + "bc"
	pairs := named("structured", `"fields":[["a","uint8"],["b","int8"]]`)
	square := `"shape":[2,2],` + grid("2,2")
	for name, c := range map[string]struct{ document, chunk, want string }{
		"<u1":                   {line2(`"dtype":"<u1"`), "abcd", "abcd"},
		">i1":                   {line2(`"dtype":">i1"`), "abcd", "abcd"},
		"<b1":                   {line2(`"dtype":"<b1"`), "\x01\x00\x00\x01", "\x01\x00\x00\x01"},
		">S2":                   {line2(`"dtype":">S2"`), four, four},
		"r16":                   {line3(`"data_type":"r16","fill_value":[0,0],"codecs":[%s]`, big), four, four},
		"variable_length_bytes": {line3(`"data_type":"variable_length_bytes","fill_value":"","codecs":["vlen-bytes"]`), vlen, "a|||bc"},
		"null_terminated_bytes": {line3(`"data_type":%s,"fill_value":""`, named("null_terminated_bytes", `"length_bytes":2`)), four, four},
		"structured":            {line3(`"data_type":%s,"fill_value":"AAA=","codecs":["bytes"]`, pairs), four, four},

		"numThreads":            {line2(`"compressor":{"id":"blosc","cname":"lz4","clevel":5,"shuffle":-1,"numThreads":4}`), blosc, four},
		"level on blosc":        {line2(`"compressor":{"id":"blosc","level":5}`), blosc, four},
		"blosc's header wins":   {line3(`"codecs":[%s,%s]`, little, named("blosc", `"cname":"zstd","shuffle":"bitshuffle","typesize":8`)), blosc, four},
		"checksum on v2 zstd":   {line2(`"compressor":{"id":"zstd","level":0,"checksum":false}`), zstdStream(t, four), four},
		"numbers as strings":    {line2(`"compressor":{"id":"blosc","clevel":"5","shuffle":"1","blocksize":"0"}`), blosc, four},
		"a level as a string":   {line2(`"compressor":{"id":"gzip","level":"1"}`), gzipped(four), four},
		"endian":                {line3(`"codecs":[%s]`, named("endian", `"endian":"big"`)), "\x00\x01\x00\x02\x00\x03\x01\x04", four},
		"order F":               {line3(`%s,"codecs":[%s,%s]`, square, named("transpose", `"order":"F"`), little), le[int16](1, 3, 2, 260), four},
		"order C":               {line3(`%s,"codecs":[%s,%s]`, square, named("transpose", `"order":"C"`), little), four, four},
		"short-hand names":      {line3(`"chunk_key_encoding":"default","codecs":["bytes","gzip","crc32c"]`), withCRC(gzipped(four)), four},
		"a data type as object": {line3(`"data_type":{"name":"int16"}`), four, four},
		"a v2 filter in v3":     {line3(`"codecs":[%s,"bytes"]`, named("numcodecs.delta", `"dtype":"<i2"`)), le[int16](1, 1, 1, 257), four},

		"elementsize 0":        {line2(`"filters":[{"id":"shuffle","elementsize":0}]`), "\x01\x02\x03\x04\x00\x00\x00\x01", four},
		"elementsize \"0\"":    {line2(`"filters":[{"id":"shuffle","elementsize":"0"}]`), "\x01\x02\x03\x04\x00\x00\x00\x01", four},
		"a shuffle's tail":     {line2(`"filters":[{"id":"shuffle","elementsize":3}]`), "adbecfgh", "abcdefgh"},
		"zstd without a size":  {line3(`"codecs":[%s,%s]`, little, zstd3), zstdStream(t, four), four},
		"several zstd frames":  {line3(`"codecs":[%s,%s]`, little, zstd3), zstdStream(t, four[:3]) + zstdStream(t, four[3:]), four},
		"several gzip members": {line3(`"codecs":[%s,%s]`, little, gzip1), gzipped(four[:3]) + gzipped("") + gzipped(four[3:]), four},
	} {
		t.Run(name, func(t *testing.T) {
			f := array(c.document, "0", c.chunk, "c/0", c.chunk)
			if strings.Contains(c.document, "[2,2]") {
				f = array(c.document, "c/0/0", c.chunk)
			}
			f.holds(t, c.want)

			// What is read generously can be written too.
			a := need(zarr.OpenArray(t.Context(), f.store(t), "")).in(t)
			values := need(a.ReadValues(t.Context())).in(t)
			ok(t, a.WriteValues(t.Context(), values))
			equal(t, "the values after a write", need(a.ReadValues(t.Context())).in(t), values)
		})
	}
}

func TestOddShapes(t *testing.T) {
	array(line2(`"shape":[],"chunks":[]`), "0", four[:2]).holds(t, four[:2])
	array(line3(`"shape":[],%s`, grid("")), "c", four[:2]).holds(t, four[:2])
	array(line2(`"shape":[3]`), "0", four).holds(t, four[:6])
	array(line3(`"shape":[3]`), "c/0", four).holds(t, four[:6])
	for _, chunks := range []string{"2,2", "0,2"} {
		array(line2(`"shape":[0,4],"chunks":[%s]`, chunks)).holds(t, "")
		array(line3(`"shape":[0,4],%s`, grid(chunks))).holds(t, "")
	}
	_, err := array(line2(`"chunks":[0]`)).contents(t)
	mentions(t, err, "chunks", "length 0")
	_, err = array(line3("%s", grid("0"))).contents(t)
	mentions(t, err, "chunk_shape", "length 0")
}

func TestOddShards(t *testing.T) {
	const none = math.MaxUint64
	for _, place := range []string{"start", "end"} {
		for _, checked := range []bool{false, true} {
			build := func(body string, entries ...uint64) files {
				chain, seal := little, func(index string) string { return index }
				if checked {
					chain, seal = little+","+crc, withCRC
				}
				for i := 0; i < len(entries) && place == "start"; i += 2 {
					if entries[i] < 1<<40 {
						entries[i] += uint64(len(seal(le(entries...))))
					}
				}
				object := body + seal(le(entries...))
				if place == "start" {
					object = seal(le(entries...)) + body
				}
				return array(line3(`"codecs":[%s]`, shard("1", place, chain, little)), "c/0", object)
			}
			// Backwards, with gaps, one cell absent and two that overlap.
			f := build("..cde...ab.", 8, 2, none, none, 3, 2, 2, 2)
			f.holds(t, "ab\x07\x00decd")
			f.holds(t, "decd", zarr.Span(2, 4))
			build("ab", 0, 2, 0, 2, 0, 2, 0, 2).holds(t, "ababab", zarr.Span(1, 4))

			a := need(zarr.OpenArray(t.Context(), f.store(t), "")).in(t)
			ok(t, zarr.Write(t.Context(), a, []int16{'x'}, zarr.At(3)))
			equal(t, "the shard after a write", string(need(a.ReadValues(t.Context())).in(t).Bytes), "ab\x07\x00dex\x00")

			for _, bad := range [][2]uint64{{0, 1 << 60}, {1 << 60, 2}, {none - 1, 2}, {none, 2}, {0, none}, {0, 1}, {0, 0}} {
				_, err := build("ab", 0, 2, 0, 2, 0, 2, bad[0], bad[1]).contents(t)
				damaged(t, err)
			}
		}
	}
}

func damaged(t *testing.T, err error, words ...string) {
	t.Helper()
	if corrupt, is := errors.AsType[*zarr.CorruptError](err); !is || corrupt.Key != "c/0" {
		t.Errorf("got %v, want damage in c/0", err)
	}
	mentions(t, err, words...)
}

func TestDamageIsNeverFill(t *testing.T) {
	sharded := shard("4", "end", little+","+crc, little)
	for name, c := range map[string]struct {
		codecs, chunk string
		words         []string
	}{
		"short":             {little, four[:6], []string{"6", "8"}},
		"long":              {little, four + "x", []string{"9", "8"}},
		"empty":             {little, "", []string{"0 bytes", "8"}},
		"short in gzip":     {little + "," + gzip1, gzipped(four[:6]), []string{"6", "8"}},
		"long in gzip":      {little + "," + gzip1, gzipped(four) + gzipped("x"), []string{"8"}},
		"empty gzip":        {little + "," + gzip1, "", nil},
		"short in zstd":     {little + "," + zstd3, zstdStream(t, four[:6]), []string{"6", "8"}},
		"long in zstd":      {little + "," + zstd3, zstdStream(t, four) + zstdStream(t, strings.Repeat("x", 1<<22)), []string{"8"}},
		"empty zstd":        {little + "," + zstd3, "", nil},
		"cut zstd":          {little + "," + zstd3, zstdStream(t, four)[:12], nil},
		"empty blosc":       {little + `,"blosc"`, "", nil},
		"bad checksum":      {little + "," + crc, "x" + withCRC(four)[1:], []string{"crc32c"}},
		"empty shard":       {sharded, "", []string{"0 bytes", "20"}},
		"bad index":         {sharded, four + "\x01" + withCRC(le[uint64](0, 8))[1:], []string{"index"}},
		"shard cut in half": {sharded, (four + withCRC(le[uint64](0, 8)))[:14], []string{"14", "20"}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, where := range []zarr.Index{zarr.All(), zarr.At(0)} {
				_, err := array(line3(`"codecs":[%s]`, c.codecs), "c/0", c.chunk).contents(t, where)
				damaged(t, err, c.words...)
			}
		})
	}
}
