package interop

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
)

// specSamples are what CreateArray writes, by default and with each field of an ArraySpec.
func specSamples(t *testing.T) (all []sample) {
	type spec = zarr.ArraySpec
	add := func(name string, in2, in3 peerSet, s spec, flags sample) {
		s.DataType = cmp.Or(s.DataType, dtype.Float32)
		if s.Shape == nil {
			s.Shape = []int64{10, 14}
		}
		for format, p := range map[int]peerSet{2: in2, 3: in3} {
			flags.name, flags.peers, flags.format, flags.spec = "spec "+name, p, format, s
			all = append(all, flags)
		}
	}
	for _, c := range []struct {
		name     string
		fill     any
		in2, in3 peerSet
	}{
		{"bool", true, both, both},
		{"int8", -1, both, both},
		{"uint16", 9, both, both},
		{"int64", int64(math.MinInt64), both, both},
		{"uint64", uint64(math.MaxUint64), both, both},
		{"float16", "-Infinity", both, both},
		{"float32", math.NaN(), both, both},
		{"float64", 1e300, both, both},
		{"complex64", complex64(1 - 2i), both, both},
		{"bfloat16", 1.5, tensorstore, tensorstore},
		{"int4", -3, tensorstore, tensorstore},
		{"float4_e2m1fn", -1.5, tensorstore, tensorstore},
		{"float8_e4m3fn", "NaN", tensorstore, tensorstore},
		{"r24", [3]byte{1, 2, 3}, both, python},
		{"S4", "ab", both, python},
		{"U3", "né", python, python},
		{"string", "né", python, python},
		{"bytes", []byte{0, 255}, python, python},
		{"datetime64[ms]", time.Unix(86400, 0), python, python},
		{"timedelta64[h]", 3 * time.Hour, python, python},
		{"struct{a int16; b float32}", struct {
			A int16
			B float32
		}{1, 2}, both, python},
	} {
		typ := need(dtype.Parse(c.name)).in(t)
		c.name, _, _ = strings.Cut(c.name, "{")
		add(c.name, c.in2, c.in3, spec{DataType: typ}, sample{defaults: true})
		add(c.name+" with a fill value", c.in2, c.in3, spec{DataType: typ, Fill: c.fill, ChunkShape: []int64{4, 6}}, sample{})
	}

	type codecs = []codec.Config
	bare := func(name string) codecs { return codecs{{Name: name}} }
	bigEndian := codec.Config{Name: "bytes", Configuration: map[string]any{"endian": "big"}}
	for name, c := range map[string]struct {
		in2, in3 peerSet
		spec
	}{
		"rank 0":              {both, both, spec{Shape: []int64{}}},
		"shards":              {0, both, spec{ChunkShape: []int64{2, 3}, ShardShape: []int64{4, 6}}},
		"shards alone":        {0, both, spec{ShardShape: []int64{4, 6}}},
		"transposed shards":   {0, both, spec{ChunkShape: []int64{2, 3}, ShardShape: []int64{4, 6}, Filters: codecs{codec.Transpose(1, 0)}}},
		"lengths":             {0, python, spec{Lengths: [][]int64{{3, 3, 4}, {1, 13}}}},
		"lengths of shards":   {0, python, spec{Lengths: [][]int64{{2, 8}, {6, 6, 3}}, ChunkShape: []int64{2, 3}}},
		"transpose":           {both, both, spec{Filters: codecs{codec.Transpose(1, 0)}}},
		"big-endian":          {both, both, spec{Serializer: bigEndian, Fill: 1.5, ChunkShape: []int64{4, 6}}},
		"big-endian bfloat16": {0, tensorstore, spec{Serializer: bigEndian, DataType: dtype.BFloat16}},
		"no compressor":       {both, both, spec{Compressors: codecs{}}},
		"no checksum":         {both, both, spec{NoChecksum: true}},
		"zstd":                {both, both, spec{Compressors: codecs{codec.Zstd(0)}}},
		"gzip":                {both, both, spec{Compressors: codecs{codec.Gzip(9)}}},
		"blosc":               {both, both, spec{Compressors: codecs{codec.Blosc("zstd", 3, codec.BitShuffle)}}},
		"blosc unshuffled":    {both, both, spec{Compressors: codecs{codec.Blosc("lz4", 3, codec.NoShuffle)}, NoChecksum: true}},
		"blosc of strings":    {python, python, spec{Compressors: bare("blosc"), DataType: dtype.String}},
		"blosc of long text":  {python, python, spec{Compressors: bare("blosc"), DataType: need(dtype.FixedString(70)).in(t)}},
		"blosc of long bytes": {both, python, spec{Compressors: bare("blosc"), DataType: need(dtype.Raw(300)).in(t)}},
		"bare zstd":           {both, both, spec{Compressors: bare("zstd")}},
		"bare gzip":           {both, both, spec{Compressors: bare("gzip")}},
		"bare blosc":          {both, both, spec{Compressors: bare("blosc")}},
		"bare zlib":           {both, python, spec{Compressors: bare("zlib")}},
		"bare crc32c":         {python, both, spec{Compressors: bare("crc32c")}},
		"numcodecs zlib":      {both, python, spec{Compressors: bare("numcodecs.zlib")}},
		"numcodecs bz2":       {both, python, spec{Compressors: bare("numcodecs.bz2")}},
		"numcodecs lz4":       {python, python, spec{Compressors: bare("numcodecs.lz4")}},
		"numcodecs blosc":     {both, python, spec{Compressors: bare("numcodecs.blosc")}},
		"numcodecs shuffle":   {python, python, spec{Compressors: slices.Concat(bare("numcodecs.shuffle"), bare("gzip"))}},
		"numcodecs delta":     {python, python, spec{Filters: bare("numcodecs.delta"), DataType: dtype.Int16}},
		"numcodecs packbits":  {python, python, spec{Filters: bare("numcodecs.packbits"), DataType: dtype.Bool}},
		"dimension names":     {both, both, spec{DimensionNames: []string{"é", "x"}}},
		"one dimension name":  {0, both, spec{DimensionNames: []string{"", "x"}}},
		"attributes":          {both, both, spec{Attributes: map[string]any{"é": "<🌍>\n", "list": []any{1, 0.5, nil, true}, "in": map[string]any{}}}},
	} {
		add(name, c.in2, c.in3, c.spec, sample{})
	}
	// In v3, zarr-python knows bitround only under the name that the registry has deprecated.
	add("bitround", python, 0, spec{Filters: codecs{codec.BitRound(5)}}, sample{smooth: true, lossy: true})
	return all
}
