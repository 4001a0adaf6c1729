package blueprint

import (
	"slices"
	"strings"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/chain"
)

// Entries returns the entries of codecs that a caller has configured.
func Entries(configs ...codec.Config) ([]chain.Entry, error) {
	v, err := jsondoc.Marshal(append([]codec.Config{}, configs...))
	if err != nil {
		return nil, err
	}
	return chain.ParseList(v, "/codecs")
}

// id returns the name of a codec as v2 has it.
func id(e chain.Entry) string { return strings.TrimPrefix(e.Name, "numcodecs.") }

// is returns a test for the codec with an id.
func is(name string) func(chain.Entry) bool {
	return func(e chain.Entry) bool { return id(e) == name }
}

// Serializer returns the usual array-to-bytes codec of a type.
func Serializer(t dtype.Type) chain.Entry {
	switch t.Kind() {
	case dtype.KindString:
		return entry("vlen-utf8")
	case dtype.KindBytes:
		return entry("vlen-bytes")
	case dtype.KindList:
		return entry("numcodecs.vlen-array")
	}
	return entry("bytes")
}

// Compressors returns the bytes codecs of an array whose chunks are yet to be encoded, from
// those that it was given: nil for the default, or an empty list for none. A compressed v3
// array gets a checksum. With noChecksum it gets none, and zstd's own is turned off.
func Compressors(entries []chain.Entry, format int, noChecksum bool) []chain.Entry {
	switch {
	case entries == nil:
		return defaultCompressors(!noChecksum)
	case noChecksum:
		return unchecked(entries)
	case format == 3:
		return checksummed(entries)
	}
	return entries // tensorstore and netCDF have no checksum codec for v2
}

func unchecked(compressors []chain.Entry) []chain.Entry {
	compressors = slices.Clone(compressors)
	for i, e := range compressors {
		if id(e) == "zstd" {
			compressors[i].Config = e.Config.Object().With("checksum", jsondoc.Of(false)).Value()
		}
	}
	return compressors
}

// defaultCompressors returns the bytes codecs of an array that was given none.
func defaultCompressors(checksum bool) []chain.Entry {
	return []chain.Entry{entry("zstd", "level", 3, "checksum", checksum)}
}

// checksummed adds a checksum to the bytes codecs of a v3 array unless one of them has
// its own. An empty list stays empty, since only then can part of a chunk be read.
func checksummed(compressors []chain.Entry) []chain.Entry {
	if len(compressors) == 0 || slices.ContainsFunc(compressors, detectsDamage) {
		return compressors
	}
	return append(slices.Clone(compressors), entry("crc32c"))
}

// complete adds the settings that other readers insist on, with the values that we assume.
func complete(e chain.Entry, t dtype.Type) chain.Entry {
	var defaults jsondoc.Object
	size := max(t.Size(), 1)
	if e.Name == "zlib" {
		e.Name = "numcodecs.zlib" // v3 has registered no other name
	}
	switch e.Name {
	case "bytes":
		if t.Size() != 1 {
			defaults = object("endian", "little")
		}
	case "blosc":
		defaults = object("cname", "lz4", "clevel", 5, "shuffle", "shuffle", "typesize", size, "blocksize", 0)
	case "zstd":
		defaults = object("level", 3, "checksum", true)
	case "numcodecs.blosc":
		defaults = object("cname", "lz4", "clevel", 5, "shuffle", 1, "blocksize", 0)
	case "numcodecs.zstd":
		defaults = object("level", 3)
	case "numcodecs.zlib", "numcodecs.gzip", "numcodecs.bz2":
		defaults = object("level", 1) // netCDF crashes without one
	case "gzip":
		defaults = object("level", 5)
	case "numcodecs.shuffle":
		defaults = object("elementsize", size)
		if n, ok := e.Config.Object().Get("elementsize").Int(); ok && n == 0 {
			e.Config = e.Config.Object().Without("elementsize").Value() // only netCDF takes 0 for the item size
		}
	}
	config := e.Config.Object()
	for _, m := range defaults {
		if config.Get(m.Name) == nil {
			config = config.With(m.Name, m.Value)
		}
	}
	if e.Name == "sharding_indexed" {
		config = completeWithin(completeWithin(config, "codecs", t), "index_codecs", dtype.Uint64)
	}
	e.Config = config.Value()
	return e
}

// completeWithin completes the codecs that a setting lists. It leaves a bad list for binding to refuse.
func completeWithin(config jsondoc.Object, name string, t dtype.Type) jsondoc.Object {
	entries, err := chain.ParseList(config.Get(name), "")
	if err != nil {
		return config
	}
	for i, e := range entries {
		entries[i] = complete(e, t)
	}
	return config.With(name, list(entries...))
}

// typed tells each filter of numcodecs the type of its input, which numcodecs insists on.
func typed(codecs []chain.Entry, t dtype.Type) []chain.Entry {
	input, _ := element.V2(t) // a type that has no such name suits no such filter
	codecs = slices.Clone(codecs)
	for i, e := range codecs {
		from, to := "dtype", "astype"
		switch e.Name {
		case "numcodecs.astype":
			from, to = "decode_dtype", "encode_dtype"
		case "numcodecs.delta", "numcodecs.fixedscaleoffset", "numcodecs.quantize", "numcodecs.categorize":
		case "transpose", "reshape", "bitround", "numcodecs.bitround":
			continue
		default:
			return codecs
		}
		config := e.Config.Object()
		if config.Get(from).IsNull() {
			config = config.With(from, input)
		}
		if input = config.Get(to); input.IsNull() && e.Name == "numcodecs.categorize" {
			input = jsondoc.Of("|u1")
		} else if input.IsNull() {
			input = config.Get(from)
		}
		codecs[i].Config = config.Value()
	}
	return codecs
}
