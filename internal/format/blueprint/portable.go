package blueprint

import (
	"slices"
	"strings"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/nd"
)

// This file turns an inherited chain into one that zarr-python decodes. It applies only where
// chunks are encoded anew, since it changes their bytes.

// portableFilters returns lossless stages whose filters and serializer zarr-python has for
// an array of t, and the names of the filters that it left out for that.
func (s stages) portableFilters(t dtype.Type, format int) (_ stages, dropped []string) {
	var transposes, others []chain.Entry
	for _, e := range s.filters {
		switch id(e) {
		case "transpose":
			transposes = append(transposes, e) // numcodecs' filters return flat chunks, so these go first
		case "bitround":
			if !roundsInNumcodecs(e, t) {
				dropped = append(dropped, e.Name)
				continue
			}
			e.Name = "numcodecs.bitround"
			fallthrough
		default:
			others = append(others, withKnownSettings(e))
		}
	}
	switch name := id(s.serializer); {
	case name == "packbits" && t == dtype.Bool:
		others, s.serializer = append(others, entry("numcodecs.packbits")), Serializer(t)
	case name == "packbits" && t.Bits() < 8 && format == 3: // zarr-python lacks the type anyway
	case name == "packbits", name == "vlen-utf8", name == "vlen-bytes", name == "json2" && format == 3:
		s.serializer = Serializer(t)
	case name == "bytes" && format == 2 && (!inNumPy(t) || slices.ContainsFunc(others, is("bitround"))):
		s.serializer = Serializer(t) // a struct's order is in its dtype, and numcodecs rounds only little-endian floats
	}
	s.filters = append(transposes, others...)
	return s, dropped
}

func roundsInNumcodecs(e chain.Entry, t dtype.Type) bool {
	mantissa := map[dtype.Type]int64{dtype.Float16: 10, dtype.Float32: 23, dtype.Float64: 52}[t]
	keep, _ := e.Config.Object().Get("keepbits").Int()
	return mantissa > 0 && keep <= mantissa
}

// portableCompressors returns bytes codecs that zarr-python decodes. They receive elements of
// t, and a number of bytes that is a multiple of unit.
func portableCompressors(compressors []chain.Entry, t dtype.Type, unit int64) []chain.Entry {
	out := []chain.Entry{}
	misplacedShuffle := false
	for _, e := range unconditional(compressors) {
		if name := id(e); name == "zstd" || name == "gzip" || name == "blosc" {
			e.Name = name
		}
		e = withKnownSettings(tidy(complete(e, t), t))
		config := e.Config.Object()
		size, _ := config.Get("elementsize").Int()
		switch cname, _ := config.Get("cname").Text(); {
		case e.Name == "numcodecs.shuffle" && size > 1 && unit%size != 0:
			misplacedShuffle = true // numcodecs refuses a tail
			continue
		case e.Name == "numcodecs.shuffle":
		case isChecksum(e):
			if unit = nd.GCD(unit, checksumSize); e.Name == "crc32c" {
				config = config.Without("location") // zarr-python ignores it
			}
		case e.Name == "blosc" && cname == "snappy":
			config, unit = config.With("cname", jsondoc.Of("lz4")), 1
		default:
			unit = 1
		}
		e.Config = config.Value()
		out = append(out, e)
	}
	if misplacedShuffle && t.Size() > 1 && !slices.ContainsFunc(out, is("shuffle")) {
		out = slices.Insert(out, 0, entry("numcodecs.shuffle", "elementsize", t.Size()))
	}
	return out
}

// unconditional puts the codecs of each conditional codec in its place.
func unconditional(compressors []chain.Entry) (out []chain.Entry) {
	for _, e := range compressors {
		if inner, err := chain.ParseList(e.Config.Object().Get("codecs"), ""); e.Name == "conditional" && err == nil {
			out = append(out, unconditional(inner)...)
		} else {
			out = append(out, e)
		}
	}
	return out
}

// withKnownSettings leaves out the settings that we ignore, since numcodecs refuses them.
func withKnownSettings(e chain.Entry) chain.Entry {
	if known, builtIn := settingsOf(id(e)); builtIn {
		e.Config = slices.DeleteFunc(e.Config.Object(), func(m jsondoc.Member) bool {
			return !slices.Contains(strings.Fields(known), m.Name)
		}).Value()
	}
	return e
}
