package blueprint

import (
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/codecs/basic"
	"github.com/zarr/zarr/internal/format/chain"
)

// This file chooses the codecs of an array that is not given them.

// defaultChecksum follows compressors that have none of their own, and a shard's index.
const defaultChecksum = "crc32c"

// Entries returns the entries of codecs that a caller has configured, and nil for nil.
func Entries(configs ...codec.Config) ([]chain.Entry, error) {
	v, err := jsondoc.Marshal(configs)
	if err != nil || configs == nil {
		return nil, err
	}
	return chain.ParseList(v, "/codecs")
}

// Serializer returns the usual array-to-bytes codec of a type.
func Serializer(t dtype.Type) chain.Entry {
	switch {
	case t.Kind() == dtype.KindString:
		return entry("vlen-utf8")
	case t.Kind() == dtype.KindBytes:
		return entry("vlen-bytes")
	case t.Kind() == dtype.KindList:
		return entry("numcodecs.vlen-array")
	case t.Size() == 1:
		return entry(basic.BytesName)
	}
	return entry(basic.BytesName, "endian", "little")
}

// Compress adds bytes codecs to the array's: nil for the default, or an empty list for none.
// A compressed v3 array gets a checksum. With noChecksum it gets none, and those of the
// compressors are turned off where they can be. The rest of the array has to be set already.
func (a *Spec) Compress(compressors []chain.Entry, noChecksum bool) {
	if compressors == nil {
		compressors = []chain.Entry{a.defaultCompressor()}
	}
	a.Codecs = slices.Concat(a.Codecs, a.catalog().withChecksum(compressors, noChecksum))
}

// withChecksum returns compressors with a checksum, or with none.
func (c catalog) withChecksum(given []chain.Entry, noChecksum bool) []chain.Entry {
	compressors := slices.Clone(given)
	switch {
	case noChecksum:
		for i, e := range given {
			if s, ok := c.facts(e).Find(codec.ChecksumSwitch); ok {
				compressors[i] = e.With(s.Name, false)
			}
		}
	case c.format != 3: // tensorstore and netCDF have no checksum codec for v2
	case len(given) == 0: // only then can part of a chunk be read
	case !slices.ContainsFunc(given, c.checks):
		compressors = append(compressors, entry(defaultChecksum))
	}
	return compressors
}
