package zarr

import (
	"maps"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/codecs/basic"
	"github.com/zarr/zarr/internal/codecs/blosc"
	"github.com/zarr/zarr/internal/codecs/checksum"
	"github.com/zarr/zarr/internal/codecs/compress"
	"github.com/zarr/zarr/internal/codecs/conditional"
	"github.com/zarr/zarr/internal/codecs/filters"
	"github.com/zarr/zarr/internal/codecs/n5"
	"github.com/zarr/zarr/internal/codecs/numeric"
	"github.com/zarr/zarr/internal/codecs/pcodec"
	"github.com/zarr/zarr/internal/codecs/sharding"
	"github.com/zarr/zarr/internal/codecs/vlen"
	"github.com/zarr/zarr/internal/codecs/zfp"
	"github.com/zarr/zarr/internal/stores/transformers"
	"github.com/zarr/zarr/store"
)

// A Registry holds the extensions that are understood, by their names in v3. The id
// of a v2 codec is looked up with "numcodecs." before it, and then as it is. A codec's
// descriptor is part of its factory: see [codec.Describe].
type Registry struct {
	Codecs       map[string]codec.Factory
	Transformers map[string]store.Transformer
}

var builtInCodecs = func() map[string]codec.Factory {
	all := map[string]codec.Factory{}
	for _, family := range []map[string]codec.Factory{
		basic.Codecs, blosc.Codecs, checksum.Codecs, compress.Codecs, conditional.Codecs,
		filters.Codecs, n5.Codecs, numeric.Codecs, pcodec.Codecs, sharding.Codecs, vlen.Codecs, zfp.Codecs,
	} {
		maps.Copy(all, family)
	}
	return all
}()

// DefaultRegistry returns a new registry of all that is built in. Add to it, and pass
// it to [WithRegistry].
func DefaultRegistry() Registry {
	return Registry{
		Codecs: maps.Clone(builtInCodecs),
		Transformers: map[string]store.Transformer{
			"chunk-manifest-json": transformers.ChunkManifest,
			"concat-parts":        transformers.ConcatParts,
		},
	}
}
