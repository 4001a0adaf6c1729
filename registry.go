package zarr

import (
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/codecs/basic"
	"github.com/zarr/zarr/internal/codecs/blosc"
	"github.com/zarr/zarr/internal/codecs/checksum"
	"github.com/zarr/zarr/internal/codecs/compress"
	"github.com/zarr/zarr/internal/codecs/conditional"
	"github.com/zarr/zarr/internal/codecs/filters"
	"github.com/zarr/zarr/internal/codecs/numeric"
	"github.com/zarr/zarr/internal/codecs/sharding"
	"github.com/zarr/zarr/internal/codecs/vlen"
	"github.com/zarr/zarr/internal/stores/transformers"
	"github.com/zarr/zarr/store"
)

// A Registry holds the extensions that are understood, by their names in v3. The id
// of a v2 codec is looked up with "numcodecs." before it, and then as it is.
type Registry struct {
	Codecs       map[string]codec.Factory
	Transformers map[string]store.Transformer
}

// DefaultRegistry returns a new registry of all that is built in. Add to it, and pass
// it to [WithRegistry].
func DefaultRegistry() Registry {
	return Registry{
		Codecs: map[string]codec.Factory{
			"bytes":            basic.Bytes,
			"endian":           basic.Bytes, // its name in drafts of v3
			"transpose":        basic.Transpose,
			"sharding_indexed": sharding.New,
			"crc32c":           checksum.CRC32C,
			"gzip":             compress.Gzip,
			"zlib":             compress.Zlib,
			"zstd":             compress.Zstd,
			"blosc":            blosc.New,
			"vlen-utf8":        vlen.UTF8,
			"vlen-bytes":       vlen.Bytes,
			"packbits":         numeric.PackBits,
			"bitround":         numeric.BitRound,
			"reshape":          numeric.Reshape,
			"scale_offset":     numeric.ScaleOffset,
			"cast_value":       numeric.CastValue,
			"conditional":      conditional.New,

			"numcodecs.blosc":            blosc.New,
			"numcodecs.shuffle":          blosc.Shuffle,
			"numcodecs.zstd":             compress.Zstd,
			"numcodecs.gzip":             compress.Gzip,
			"numcodecs.zlib":             compress.Zlib,
			"numcodecs.lz4":              compress.LZ4,
			"numcodecs.bz2":              compress.BZ2,
			"numcodecs.lzma":             compress.LZMA,
			"numcodecs.delta":            filters.Delta,
			"numcodecs.fixedscaleoffset": filters.FixedScaleOffset,
			"numcodecs.quantize":         filters.Quantize,
			"numcodecs.bitround":         filters.BitRound,
			"numcodecs.packbits":         filters.PackBits,
			"numcodecs.astype":           filters.AsType,
			"numcodecs.categorize":       filters.Categorize,
			"numcodecs.crc32":            checksum.CRC32,
			"numcodecs.crc32c":           checksum.CRC32C,
			"numcodecs.adler32":          checksum.Adler32,
			"numcodecs.fletcher32":       checksum.Fletcher32,
			"numcodecs.jenkins_lookup3":  checksum.JenkinsLookup3,
			"numcodecs.vlen-utf8":        vlen.UTF8,
			"numcodecs.vlen-bytes":       vlen.Bytes,
			"numcodecs.vlen-array":       vlen.Array,
			"numcodecs.json2":            vlen.JSON,
		},
		Transformers: map[string]store.Transformer{
			"chunk-manifest-json": transformers.ChunkManifest,
			"concat-parts":        transformers.ConcatParts,
		},
	}
}
