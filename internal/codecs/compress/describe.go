package compress

import (
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/codecs/settings"
)

// Codecs holds the codecs of this package by name.
var Codecs = map[string]codec.Factory{
	"zstd":             codec.Describe(Zstd, describeZstd(true)),
	"numcodecs.zstd":   settings.Numcodecs(Zstd, describeZstd(nil)),
	"gzip":             codec.Describe(Gzip, describeGzip(5)),
	"numcodecs.gzip":   settings.Numcodecs(Gzip, describeGzip(1)),
	"zlib":             zlib,
	"numcodecs.zlib":   zlib, // v3 has registered no name for it
	"numcodecs.bz2":    settings.Described(BZ2, describe("bz2", "numcodecs.bz2", true, level(1))),
	"numcodecs.lz4":    settings.Described(LZ4, describe("lz4", "numcodecs.lz4", false, codec.Setting{Name: "acceleration", Kind: codec.Integer, EncodeOnly: true})),
	"numcodecs.base64": codec.Describe(Base64, describeBase64),
	"numcodecs.lzma":   codec.Describe(LZMA, describeLZMA),
}

var zlib = settings.Described(Zlib, describe("zlib", "numcodecs.zlib", true, level(1)))

// level is always written, since netCDF crashes without one.
func level(initial int) codec.Setting {
	return codec.Setting{Name: "level", Kind: codec.Integer, Initial: initial, EncodeOnly: true}
}

func describe(v2, v3 string, checks bool, list ...codec.Setting) codec.Descriptor {
	return codec.Descriptor{Settings: list, Effect: codec.Lossless, Checks: checks, V2: codec.Config{Name: v2}, V3: codec.Config{Name: v3}}
}

func describeZstd(initialChecksum any) codec.Describer {
	return func(config []byte, _ dtype.Type, _ int) codec.Descriptor {
		checksum := settings.Read(config).Raw("checksum")
		d := describe("zstd", "zstd", string(checksum) != "false", level(3),
			codec.Setting{Name: "checksum", Kind: codec.ChecksumSwitch, Initial: initialChecksum, EncodeOnly: true})
		d.V2.Configuration = map[string]any{"checksum": nil} // tensorstore refuses the key; the frames have one anyway
		if checksum == nil {
			d.V3.Configuration = map[string]any{"checksum": false} // nothing says that stored frames have one
		}
		return d
	}
}

func describeGzip(initialLevel int) codec.Describer {
	return func(config []byte, _ dtype.Type, _ int) codec.Descriptor {
		d := describe("gzip", "gzip", true, level(initialLevel))
		if n, _ := settings.Read(config).Raw("level").Int(); n < 0 {
			d.V3.Configuration = map[string]any{"level": nil}
		}
		return d
	}
}

func describeLZMA(config []byte, _ dtype.Type, _ int) codec.Descriptor {
	const noCheck = 0
	s := settings.Read(config)
	format := s.Int("format", formatXZ, 0, formatRaw)
	return describe("lzma", "", format == formatXZ && s.Int("check", -1, -1, 15) != noCheck,
		codec.Setting{Name: "format", EncodeOnly: format <= formatXZ},
		codec.Setting{Name: "filters", EncodeOnly: format != formatRaw},
		codec.Setting{Name: "check", EncodeOnly: true},
		codec.Setting{Name: "preset", EncodeOnly: true})
}

func describeBase64(_ []byte, _ dtype.Type, format int) codec.Descriptor {
	d := describe("base64", "numcodecs.base64", false)
	d.Foreign = format == 3
	return d
}
