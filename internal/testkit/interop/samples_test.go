package interop

import (
	"fmt"
	"strings"

	"github.com/zarr/zarr/internal/base/jsondoc"
)

// The samples name the peers that support them, so that none is skipped unnoticed.

const (
	little = `{"name":"bytes","configuration":{"endian":"little"}}`
	big    = `{"name":"bytes","configuration":{"endian":"big"}}`
	crc    = `{"name":"crc32c"}`
	zstd3  = `{"name":"zstd","configuration":{"level":3,"checksum":false}}`
	gzip1  = `{"name":"gzip","configuration":{"level":1}}`
	swap   = `{"name":"transpose","configuration":{"order":[1,0]}}`
)

// merged returns a JSON object with some members replaced, or left out if they are "absent".
func merged(document, members string) string {
	o := jsondoc.Value(document).Object()
	for _, m := range jsondoc.Value("{" + members + "}").Object() {
		o = o.With(m.Name, m.Value)
		if string(m.Value) == `"absent"` {
			o = o.Without(m.Name)
		}
	}
	return string(o.Value())
}

func v2(name string, p peerSet, members string, args ...any) sample {
	return sample{name: name, peers: p, format: 2, document: merged(`{"zarr_format":2,"shape":[10,14],"chunks":[4,6],"dtype":"<i2",
		"fill_value":null,"order":"C","filters":null,"compressor":null}`, fmt.Sprintf(members, args...))}
}

func v3(name string, p peerSet, members string, args ...any) sample {
	return sample{name: name, peers: p, format: 3, document: merged(`{"zarr_format":3,"node_type":"array","shape":[10,14],`+grid("4,6")+`,
		"data_type":"int16","fill_value":7,"chunk_key_encoding":{"name":"default"},"codecs":[`+little+`]}`, fmt.Sprintf(members, args...))}
}

func grid(shape string) string {
	return `"chunk_grid":{"name":"regular","configuration":{"chunk_shape":[` + shape + `]}}`
}

func named(name, settings string) string {
	return fmt.Sprintf(`{"name":%q,"configuration":{%s}}`, name, settings)
}

func shard(cell, end, index string, codecs ...string) string {
	return named("sharding_indexed", fmt.Sprintf(`"chunk_shape":[%s],"index_location":%q,"index_codecs":[%s],"codecs":[%s]`,
		cell, end, index, strings.Join(codecs, ",")))
}

// large gives a sample chunks that a compressor does not just store.
func (s sample) large() sample {
	members := `"shape":[60,70],"chunks":[24,32]`
	if s.format == 3 {
		members = `"shape":[60,70],` + grid("24,32")
	}
	s.document, s.smooth = merged(s.document, members), true
	return s
}

func (s sample) rounding(lossy bool) sample {
	s.lossy = lossy
	return s
}

func typeSamples() (all []sample) {
	const (
		utf32    = `{"name":"fixed_length_utf32","configuration":{"length_bytes":12}}`
		record   = `{"name":"struct","configuration":{"fields":[{"name":"a","data_type":"int16"},{"name":"b","data_type":"float64"}]}}`
		records  = `{"name":"struct","configuration":{"fields":[{"name":"id","data_type":"uint8"},{"name":"in","data_type":` + record + `}]}}`
		datetime = `{"name":"numpy.datetime64","configuration":{"unit":"ns","scale_factor":1}}`
		delta    = `{"name":"numpy.timedelta64","configuration":{"unit":"s","scale_factor":10}}`
	)
	// "<" stands for both byte orders.
	for _, c := range []struct {
		name, v2, v3, fill string
		in2, in3           peerSet
	}{
		{"bool", `"|b1"`, `"bool"`, `true`, both, both},
		{"int8", `"|i1"`, `"int8"`, `-128`, both, both},
		{"int16", `"<i2"`, `"int16"`, `-300`, both, both},
		{"int32", `"<i4"`, `"int32"`, `-70000`, both, both},
		{"int64", `"<i8"`, `"int64"`, `-9223372036854775807`, both, both},
		{"uint8", `"|u1"`, `"uint8"`, `255`, both, both},
		{"uint16", `"<u2"`, `"uint16"`, `65534`, both, both},
		{"uint32", `"<u4"`, `"uint32"`, `4294967294`, both, both},
		{"uint64", `"<u8"`, `"uint64"`, `18446744073709551614`, both, both},
		{"float16", `"<f2"`, `"float16"`, `0.1`, both, both},
		{"float32", `"<f4"`, `"float32"`, `0.1`, both, both},
		{"float64", `"<f8"`, `"float64"`, `0.1`, both, both},
		{"complex64", `"<c8"`, `"complex64"`, `[1.5,-0.1]`, both, both},
		{"complex128", `"<c16"`, `"complex128"`, `[1.5,-0.1]`, both, both},
		{"raw bytes", `"|V3"`, named("raw_bytes", `"length_bytes":3`), `"AQID"`, both, python},
		{"fixed bytes", `"|S3"`, named("null_terminated_bytes", `"length_bytes":3`), `"YWIA"`, both, python},
		{"fixed text", `"<U3"`, utf32, `"né"`, python, python},
		{"datetime", `"<M8[ns]"`, datetime, `1700000000000000001`, python, python},
		{"timedelta", `"<m8[10s]"`, delta, `"NaT"`, python, python},
		{"struct", `[["a","<i2"],["b","<f8"]]`, ``, `"AQIDBAUGBwgJCg=="`, both, 0},
		{"struct", ``, record, `{"a":-2,"b":"NaN"}`, 0, python},
		{"nested struct", `[["id","|u1"],["in",[["a","<i2"],["b","<f8"]]]]`, ``, `null`, python, 0},
		{"nested struct", ``, records, `{"id":1,"in":{"a":2,"b":0.5}}`, 0, python},
		{"struct of mixed order", `[["a",">i2"],["b","<u4"]]`, ``, `"AQIDBAUG"`, both, 0},
		{"struct with a sub-array", `[["a","|u1"],["b","<i2",[2,2]]]`, ``, `"AQIDBAUGBwgJ"`, tensorstore, 0},
	} {
		for order, serializer := range map[string]string{"<": little, ">": big} {
			name := c.name + map[string]string{">": " big-endian"}[order]
			if order == "<" || strings.Contains(c.v2, "<") {
				all = append(all, v2(name, c.in2, `"dtype":%s,"fill_value":%s`, strings.ReplaceAll(c.v2, "<", order), c.fill))
			}
			all = append(all, v3(name, c.in3, `"data_type":%s,"fill_value":%s,"codecs":[%s]`, c.v3, c.fill, serializer))
		}
	}
	for _, name := range []string{
		"int2", "int4", "bfloat16", "float8_e3m4", "float8_e4m3fn", "float8_e4m3fnuz", "float8_e4m3b11fnuz", "float8_e5m2", "float8_e5m2fnuz",
	} {
		all = append(all, v2(name, tensorstore, `"dtype":%q,"fill_value":-1`, name), v3(name, tensorstore, `"data_type":%q,"fill_value":-1`, name))
	}
	return append(all,
		v2("float4_e2m1fn", tensorstore, `"dtype":"float4_e2m1fn","fill_value":"Cg=="`),
		v3("float4_e2m1fn", tensorstore, `"data_type":"float4_e2m1fn","fill_value":-1`),
		v3("bfloat16 big-endian", tensorstore, `"data_type":"bfloat16","codecs":[%s]`, big),
		v2("string", python, `"dtype":"|O","fill_value":"né","filters":[{"id":"vlen-utf8"}]`),
		v2("string in F order", python, `"dtype":"|O","fill_value":"","order":"F","filters":[{"id":"vlen-utf8"}],"compressor":{"id":"blosc"}`),
		v2("bytes", python, `"dtype":"|O","fill_value":"AP8=","filters":[{"id":"vlen-bytes"}]`),
		v3("string", python, `"data_type":"string","fill_value":"né","codecs":[%s]`, named("vlen-utf8", "")),
		v3("string in shards", python, `"data_type":"string","fill_value":"","codecs":[%s]`, shard("2,3", "end", little, swap, named("vlen-utf8", ""), zstd3)),
		v3("bytes", python, `"data_type":"variable_length_bytes","fill_value":"AP8=","codecs":[%s]`, named("vlen-bytes", "")),
	)
}

func fillSamples() (all []sample) {
	for i, c := range []struct {
		v2, v3, fill string
		in2, in3     peerSet
	}{
		{"<f2", "float16", `"NaN"`, both, both},
		{"<f4", "float32", `"NaN"`, both, both},
		{">f8", "float64", `"NaN"`, both, both},
		{"<f2", "float16", `"Infinity"`, both, both},
		{"<f4", "float32", `"-Infinity"`, both, both},
		{"<f4", "float32", `-0.0`, both, both},
		{"<f4", "float32", `3`, both, both},
		{"<f4", "float32", `9.969209968386869e+36`, both, both},
		{"<f8", "float64", `5e-324`, both, both},
		{"", "float16", `"0x3555"`, 0, both},
		{"", "float32", `"0x7fc00001"`, 0, both},
		{"", "float64", `"0xfff8000000000123"`, 0, both},
		{"<c8", "complex64", `["NaN","-Infinity"]`, both, both},
		{"", "complex128", `["0x3ff0000000000001",2]`, 0, both},
		{"|b1", "bool", `false`, both, both},
		{"<i8", "int64", `9223372036854775807`, both, both},
		{"<u8", "uint64", `18446744073709551615`, both, both},
		{"bfloat16", "bfloat16", `"NaN"`, tensorstore, tensorstore},
		{"float8_e4m3fn", "float8_e4m3fn", `"NaN"`, tensorstore, tensorstore},
		{"float8_e5m2", "float8_e5m2", `"NaN"`, tensorstore, tensorstore},
		{"float8_e3m4", "float8_e3m4", `"NaN"`, tensorstore, tensorstore},
		{"float8_e5m2fnuz", "float8_e5m2fnuz", `"NaN"`, tensorstore, tensorstore},
		{"<f4", "", `null`, both, 0},
		{"<U3", "", `null`, python, 0},
		{"<M8[D]", "", `"NaT"`, python, 0},
	} {
		name := fmt.Sprintf("fill %d of %s", i, c.v3)
		all = append(all, v2(name, c.in2, `"dtype":%q,"fill_value":%s`, c.v2, c.fill), v3(name, c.in3, `"data_type":%q,"fill_value":%s`, c.v3, c.fill))
	}
	return all
}

func codecSamples() (all []sample) {
	for _, method := range []string{"blosclz", "lz4", "lz4hc", "snappy", "zlib", "zstd"} {
		p := both
		if method == "snappy" {
			p = tensorstore // numcodecs is built without it
		}
		for number, shuffle := range []string{"noshuffle", "shuffle", "bitshuffle"} {
			name := "blosc " + method + " " + shuffle
			settings := fmt.Sprintf(`"cname":%q,"clevel":5,"shuffle":%q,"typesize":4,"blocksize":%d`, method, shuffle, 500*number)
			all = append(all,
				v2(name, p, `"dtype":"<f8","compressor":{"id":"blosc","cname":%q,"clevel":5,"shuffle":%d,"blocksize":0}`, method, number).large(),
				v3(name, p, `"data_type":"int32","codecs":[%s,%s]`, little, named("blosc", settings)).large())
		}
	}
	// The bytes codecs of numcodecs.
	for i, c := range []struct {
		id, settings string
		in2          peerSet
	}{
		{"zstd", `"level":3`, both},
		{"zstd", `"level":-5,"checksum":true`, python},
		{"gzip", `"level":6`, both},
		{"zlib", `"level":0`, both},
		{"zlib", `"level":9`, both},
		{"bz2", `"level":1`, both},
		{"blosc", `"cname":"lz4","clevel":0,"shuffle":-1,"blocksize":0`, both},
		{"lz4", `"acceleration":2`, python},
		{"lzma", `"preset":0`, python},
		{"lzma", `"format":2,"preset":0`, python},
		{"lzma", `"format":3,"filters":[{"id":3,"dist":2},{"id":33,"preset":0}]`, python},
		{"shuffle", `"elementsize":2`, python},
		{"crc32", `"location":"start"`, python},
		{"crc32", `"location":"end"`, python},
		{"crc32", ``, python},
		{"crc32c", ``, python},
		{"adler32", ``, python},
		{"fletcher32", ``, python},
		{"jenkins_lookup3", `"initval":5`, python},
		{"jenkins_lookup3", ``, python},
	} {
		name := fmt.Sprintf("numcodecs %d %s", i, c.id)
		all = append(all,
			v2(name, c.in2, `"compressor":%s`, merged(`{"id":"`+c.id+`"}`, c.settings)).large(),
			v3(name, python, `"codecs":[%s,%s]`, little, named("numcodecs."+c.id, c.settings)).large())
	}
	// Its filters.
	for i, c := range []struct {
		id, settings, v2, v3 string
		lossy                bool
	}{
		{"delta", `"dtype":"<i4"`, "<i4", "int32", false},
		{"delta", `"dtype":"<i4","astype":"<i2"`, "<i4", "int32", false},
		{"delta", `"dtype":"int16"`, "<i2", "int16", false},
		{"delta", `"dtype":">i4"`, ">i4", "", false},
		{"fixedscaleoffset", `"offset":-3,"scale":10,"dtype":"<f8","astype":"<u2"`, "<f8", "float64", true},
		{"quantize", `"digits":1,"dtype":"<f4"`, "<f4", "float32", true},
		{"quantize", `"digits":2,"dtype":"<f8","astype":"<f4"`, "<f8", "", true},
		{"bitround", `"keepbits":5`, "<f4", "float32", true},
		{"astype", `"encode_dtype":"<f4","decode_dtype":"<f8"`, "<f8", "float64", true},
		{"astype", `"encode_dtype":"|u1","decode_dtype":"<i4"`, "<i4", "int32", false},
		{"packbits", ``, "|b1", "bool", false},
		{"categorize", `"labels":["a","é","日本","🌍x","b c"],"dtype":"<U3"`, "<U3", "", false},
	} {
		name, filter, fill := fmt.Sprintf("filter %d %s", i, c.id), merged(`{"id":"`+c.id+`"}`, c.settings), "0"
		for _, order := range []string{"C", "F"} {
			s := v2(name+" in order "+order, python, `"dtype":%q,"order":%q,"filters":[%s],"compressor":{"id":"zlib","level":1}`, c.v2, order, filter)
			if c.id != "bitround" || order == "C" { // zarr-python scrambles its own array
				all = append(all, s.large().rounding(c.lossy))
			}
		}
		if c.v3 == "bool" {
			fill = "false"
		}
		if c.v3 != "" {
			s := v3(name, python, `"data_type":%q,"fill_value":%s,"codecs":[%s,%s]`, c.v3, fill, named("numcodecs."+c.id, c.settings), little)
			all = append(all, s.large().rounding(c.lossy))
		}
	}
	return append(all,
		v2("several filters", python, `"filters":[{"id":"delta","dtype":"<i2"},{"id":"shuffle","elementsize":2},{"id":"zlib","level":1}],"compressor":{"id":"crc32"}`).large(),
		v2("base64", python, `"filters":[{"id":"zlib","level":1}],"compressor":{"id":"base64"}`).large(),
		v2("base64 of a length that it pads", python, `"chunks":[4,5],"compressor":{"id":"base64"}`),
		v2("blosc of text", python, `"dtype":"<U70","compressor":{"id":"blosc","cname":"lz4","clevel":5,"shuffle":1}`),
		v3("gzip", both, `"codecs":[%s,%s]`, little, gzip1).large(),
		v3("zstd", both, `"codecs":[%s,%s]`, little, zstd3).large(),
		v3("zstd with a checksum", both, `"codecs":[%s,%s]`, little, named("zstd", `"level":9,"checksum":true`)).large(),
		v3("crc32c", both, `"codecs":[%s,%s]`, little, crc),
		v3("several compressors", both, `"codecs":[%s,%s,%s,%s,%s]`, big, crc, gzip1, zstd3, crc).large(),
		v3("scale_offset", python, `"data_type":"float32","codecs":[%s,%s]`, named("scale_offset", `"offset":5,"scale":0.1`), little).large().rounding(true),
		v3("scale_offset of integers", python, `"codecs":[%s,%s]`, named("scale_offset", `"scale":3`), little).large(),
	)
}

func layoutSamples() []sample {
	const cube = `"shape":[9,10,14],`
	turn, checked := named("transpose", `"order":[2,0,1]`), little+","+crc
	keys := func(name, separator string) string {
		return `"chunk_key_encoding":` + named(name, `"separator":"`+separator+`"`)
	}
	rectilinear := func(lengths string) string {
		return `"chunk_grid":` + named("rectilinear", `"kind":"inline","chunk_shapes":`+lengths)
	}
	return []sample{
		v2("F order", both, cube+`"chunks":[2,4,6],"order":"F"`),
		v2("F order, big-endian, compressed", both, `"order":"F","dtype":">f8","compressor":{"id":"zlib","level":1}`),
		v2("struct in F order", both, `"order":"F","dtype":[["a","|u1"],["b","<i2"]]`),
		v2("nested keys", both, `"dimension_separator":"/"`),
		v2("dotted keys", both, `"dimension_separator":"."`),
		v2("rank 0", both, `"shape":[],"chunks":[]`),
		v2("rank 1", both, `"shape":[30],"chunks":[4]`),
		v2("a chunk larger than the array", both, `"chunks":[11,20]`),
		v3("dotted keys", both, "%s", keys("default", ".")),
		v3("v2 keys", both, `"chunk_key_encoding":{"name":"v2"}`),
		v3("nested v2 keys", both, "%s", keys("v2", "/")),
		v3("rank 0", both, `"shape":[],%s`, grid("")),
		v3("rank 0 with v2 keys", both, `"shape":[],%s,%s`, grid(""), keys("v2", ".")),
		v3("rank 0 in a shard", both, `"shape":[],%s,"codecs":[%s]`, grid(""), shard("", "end", checked, little)),
		v3("rank 5", both, `"shape":[3,4,3,4,5],%s`, grid("2,3,1,4,2")),
		v3("transpose", both, cube+`%s,"codecs":[%s,%s]`, grid("2,4,6"), turn, little),
		v3("two transposes", both, cube+`%s,"codecs":[%s,%s,%s,%s]`, grid("2,4,6"), turn, named("transpose", `"order":[1,0,2]`), big, zstd3),
		v3("shard", both, `"codecs":[%s]`, shard("2,3", "end", checked, little)),
		v3("shard of one cell", both, `"codecs":[%s]`, shard("4,6", "end", checked, little, gzip1)),
		v3("index at the start", both, `"codecs":[%s]`, shard("2,3", "start", checked, little, zstd3)),
		v3("index without a checksum", both, `"codecs":[%s]`, shard("1,2", "start", little, big, crc)),
		v3("big-endian index", both, `"codecs":[%s]`, shard("2,2", "end", big+","+crc, little)),
		v3("transposed index", both, `"codecs":[%s]`, shard("2,2", "end", turn+","+checked, little)),
		v3("transpose in a shard", both, cube+`%s,"codecs":[%s]`, grid("4,4,6"), shard("2,4,3", "end", checked, turn, little)),
		v3("transpose before a shard", both, `"codecs":[%s,%s]`, swap, shard("2,2", "end", checked, little)),
		// tensorstore fails on its own array unless the transpose is its own inverse.
		v3("rotation before a shard", python, cube+`%s,"codecs":[%s,%s]`, grid("4,4,8"), turn, shard("4,2,1", "end", checked, little)),
		v3("nested shards", both, `"codecs":[%s]`, shard("2,6", "end", checked, shard("1,2", "start", checked, little, zstd3))),
		v3("three levels with transposes", both, `"shape":[20,20],%s,"codecs":[%s,%s]`, grid("8,8"), swap,
			shard("4,4", "start", little, swap, shard("2,4", "end", checked, shard("2,1", "end", little, swap, big)))),
		v3("checksum after a shard", python, `"codecs":[%s,%s]`, shard("2,3", "end", checked, little), crc),
		v3("compressor after a shard", python, `"codecs":[%s,%s]`, shard("2,3", "start", checked, little), gzip1),
		v3("compressed shards in a shard", python, `"codecs":[%s]`, shard("2,6", "end", checked, shard("1,3", "end", little, little), zstd3)),
		v3("scale_offset before a shard", python, `"codecs":[%s,%s]`, named("scale_offset", `"offset":5,"scale":3`), shard("6,8", "end", checked, little)).large(),
		v3("rectilinear", python, "%s", rectilinear(`[[1,[2,2],5],[3,7,4]]`)),
		v3("rectilinear on one axis", python, `%s,"codecs":[%s,%s]`, rectilinear(`[4,[5,1,12]]`), swap, little),
		v3("rectilinear with even lengths", python, "%s", rectilinear(`[[[4,3]],[[6,3]]]`)),
		v3("rectilinear shards", python, `%s,"codecs":[%s]`, rectilinear(`[[2,4,4],[6,3,9]]`), shard("2,3", "end", checked, little, zstd3)),
	}
}
