package checksum

import (
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/codecs/settings"
)

// Codecs holds the codecs of this package by name.
var Codecs = map[string]codec.Factory{
	// v3's own has no location, and zarr-python ignores one.
	"crc32c":               described(CRC32C, "crc32c", map[string]any{"location": nil}, location("end")),
	"numcodecs.crc32c":     described(CRC32C, "crc32c", nil, location("end")),
	"numcodecs.crc32":      described(CRC32, "crc32", nil, location("start")),
	"numcodecs.adler32":    described(Adler32, "adler32", nil, location("start")),
	"numcodecs.fletcher32": described(Fletcher32, "fletcher32", nil),
	"numcodecs.jenkins_lookup3": described(JenkinsLookup3, "jenkins_lookup3", nil,
		codec.Setting{Name: "initval", Kind: codec.Integer, Default: 0}, codec.Setting{Name: "prefix"}),
}

func location(usual string) codec.Setting { return codec.Setting{Name: "location", Default: usual} }

func described(f codec.Factory, id string, portable map[string]any, list ...codec.Setting) codec.Factory {
	return settings.Described(f, codec.Descriptor{
		Settings: list, Effect: codec.Lossless, Checks: true, ChecksumSize: sumSize,
		V2: codec.Config{Name: id}, Portable: codec.Config{Configuration: portable},
	})
}
