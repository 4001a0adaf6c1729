package netcdf

import (
	"cmp"
	"fmt"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/codecs/basic"
	"github.com/zarr/zarr/internal/codecs/blosc"
	"github.com/zarr/zarr/internal/codecs/checksum"
	"github.com/zarr/zarr/internal/codecs/compress"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/foreign/hdf5"
	"github.com/zarr/zarr/internal/format/chain"
)

// The numbers of the filters that are read.
const (
	deflateFilter, shuffleFilter, fletcher32Filter = 1, 2, 3
	bzip2Filter, bloscFilter, zstdFilter           = 307, 32001, 32015
)

// otherFilters has short names, since a file may give none, or a paragraph.
var otherFilters = map[int]string{
	4: "szip", 5: "nbit", 6: "scaleoffset", 305: "lzo", 32000: "lzf", 32004: "lz4",
	32008: "bitshuffle", 32013: "zfp", 32017: "sz", 32024: "sz3", 32026: "blosc2",
}

// codecsOf returns a codec for each filter. known is false if one has only a name by which to refuse it.
func codecsOf(filters []hdf5.Filter, elementSize int) (codecs []codec.Config, known bool) {
	known = true
	for _, f := range filters {
		// Decoding depends on no setting but the shuffle's, so one out of range is no reason to fail.
		setting := func(i, least, most, otherwise int) int {
			if i < len(f.Values) && int(int32(f.Values[i])) >= least && int(int32(f.Values[i])) <= most {
				return int(int32(f.Values[i]))
			}
			return otherwise
		}
		var c codec.Config
		switch f.ID {
		case deflateFilter:
			c = codec.Config{Name: "numcodecs.zlib", Configuration: map[string]any{"level": setting(0, 0, 9, 1)}}
		case shuffleFilter:
			c = codec.Config{Name: "numcodecs.shuffle", Configuration: map[string]any{"elementsize": setting(0, 1, 1<<31-1, elementSize)}}
		case fletcher32Filter:
			c = codec.Config{Name: "numcodecs.fletcher32", Configuration: map[string]any{}}
		case bzip2Filter:
			c = codec.Config{Name: "numcodecs.bz2", Configuration: map[string]any{"level": setting(0, 1, 9, 9)}}
		case zstdFilter:
			c = codec.Config{Name: "zstd", Configuration: map[string]any{"level": setting(0, -131072, 22, 3), "checksum": false}}
		case bloscFilter:
			c = codec.Config{Name: "blosc", Configuration: map[string]any{
				"typesize": setting(2, 1, 255, 1), "clevel": setting(4, 0, 9, 5), "blocksize": 0,
				"shuffle": []string{"noshuffle", "shuffle", "bitshuffle"}[setting(5, 0, 2, 1)],
				"cname":   []string{"blosclz", "lz4", "lz4hc", "snappy", "zlib", "zstd"}[setting(6, 0, 5, 0)],
			}}
		default:
			known, c.Name = false, fmt.Sprintf("HDF5 filter %d", f.ID)
			if name := cmp.Or(otherFilters[f.ID], validText([]byte(f.Name))); name != "" {
				c.Name += fmt.Sprintf(" (%.40s)", name)
			}
		}
		codecs = append(codecs, c)
	}
	return codecs, known
}

var filterCodecs = chain.Registry{
	"bytes": basic.Bytes, "numcodecs.zlib": compress.Zlib, "numcodecs.shuffle": blosc.Shuffle, "numcodecs.fletcher32": checksum.Fletcher32,
	"numcodecs.bz2": compress.BZ2, "zstd": compress.Zstd, "blosc": blosc.New,
}

// pipeline binds filters to so many bytes, but for those whose bit is set in mask.
func pipeline(filters []codec.Config, mask uint32, size int64, write bool) (*chain.Chain, error) {
	list := []codec.Config{{Name: "bytes"}}
	for i, c := range filters {
		if mask>>i&1 == 0 {
			list = append(list, c)
		}
	}
	b := chain.Binder{Codecs: filterCodecs, Write: write, MaxChunk: maxMade, MaxDepth: 1}
	return b.BindList(jsondoc.Of(list), "/codecs", codec.Spec{Type: dtype.Uint8, Shape: []int64{size}, Fill: element.Make(dtype.Uint8, 1)})
}
