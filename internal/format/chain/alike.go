package chain

import (
	"slices"
	"strings"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
)

// DecodeAlike reports whether two described chains surely decode the same way. Tools
// that rewrite a document spell out defaults, or drop them, so its text cannot tell.
func DecodeAlike(a, b jsondoc.Value) bool {
	return slices.EqualFunc(a.List(), b.List(), func(a, b jsondoc.Value) bool {
		x, first := decoding(a)
		y, second := decoding(b)
		return x == y && !slices.ContainsFunc(slices.Concat(first, second), func(m jsondoc.Member) bool {
			return !settingAlike(m.Name, first.Get(m.Name), second.Get(m.Name))
		})
	})
}

func settingAlike(name string, v, w jsondoc.Value) bool {
	switch {
	case name == "codecs" || name == "index_codecs":
		return DecodeAlike(v, w)
	case jsondoc.Equal(v, w):
		return true
	case name == "astype" || strings.HasSuffix(name, "dtype"):
		s, sOrder, sErr := element.ParseV2(v)
		t, tOrder, tErr := element.ParseV2(w)
		return sErr == nil && tErr == nil && s == t && s.Kind() != dtype.KindStruct && sOrder.IsLittle() == tOrder.IsLittle()
	}
	return false
}

// decoding returns the usual name of a codec and the settings that decoding needs,
// with their defaults.
func decoding(described jsondoc.Value) (string, jsondoc.Object) {
	e, _ := ParseEntry(described, "")
	config := e.Config.Object()
	assume := func(name string, value any) {
		if config.Get(name).IsNull() {
			config = config.With(name, jsondoc.Of(value))
		}
	}
	switch strings.TrimPrefix(e.Name, "numcodecs.") {
	case "gzip", "zlib", "zstd", "blosc", "bz2", "lz4":
		return e.Name, nil // their streams describe themselves
	case "lzma":
		if format, _ := config.Get("format").Int(); format != 3 {
			config = jsondoc.Object{}.With("format", jsondoc.Of(max(format, 1)))
		}
		config = config.Without("check").Without("preset")
	case "bytes", "endian":
		e.Name = "bytes"
		assume("endian", "little")
	case "sharding_indexed":
		assume("index_location", "end")
	case "crc32c":
		assume("location", "end")
	case "crc32", "adler32":
		assume("location", "start")
	case "jenkins_lookup3":
		assume("initval", 0)
	case "delta", "fixedscaleoffset", "quantize":
		if from := config.Get("dtype"); from != nil {
			assume("astype", from)
		}
	case "categorize":
		assume("astype", "|u1")
	case "scale_offset":
		assume("offset", 0)
		assume("scale", 1)
	case "cast_value":
		assume("rounding", "nearest-even")
	case "json2":
		config = jsondoc.Object{}.With("encoding", config.Get("encoding"))
		assume("encoding", "utf-8")
	}
	return e.Name, config
}

// describe returns a bound entry as JSON, without a byte order that its type does not have.
// It spells out the size of a shuffle, whose default differs between the versions, and
// gives the shape of a shard's cells as a list.
func describe(e Entry, t dtype.Type) jsondoc.Value {
	config := e.Config.Object()
	if order, _ := config.Get("endian").Text(); order == "big" && (e.Name == "bytes" || e.Name == "endian") && element.BigEndian(t).IsLittle() {
		e.Config = config.Without("endian").Value()
	}
	if shape := config.Get("chunk_shape"); shape != nil && e.Name == "sharding_indexed" {
		e.Config = config.With("chunk_shape", shape.Listed()).Value()
	}
	if e.Name == "numcodecs.shuffle" {
		e.Config = WithShuffleSize(config, max(t.Size(), 1)).Value()
	}
	return e.JSON()
}

// WithShuffleSize returns the settings of a shuffle, with the given size if they name none.
func WithShuffleSize(config jsondoc.Object, size int) jsondoc.Object {
	if config.Get("elementsize").IsNull() && config.Get("element_size").IsNull() {
		return config.With("elementsize", jsondoc.Of(size))
	}
	return config
}
