package zfp

import (
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/codecs/settings"
)

// Codecs holds the codecs of this package by name.
var Codecs = map[string]codec.Factory{
	"zfp":            codec.Describe(bindZFP, describeZFP),
	"numcodecs.zfpy": codec.Describe(bindZFPY, describeZFPY),
}

func describeZFP(config []byte, t dtype.Type, _ int) codec.Descriptor {
	return codec.Descriptor{
		Settings: []codec.Setting{
			{Name: "mode"}, {Name: "tolerance"}, {Name: "rate"}, {Name: "precision", Kind: codec.Integer},
			{Name: "minbits", Kind: codec.Integer}, {Name: "maxbits", Kind: codec.Integer},
			{Name: "maxprec", Kind: codec.Integer}, {Name: "minexp", Kind: codec.Integer},
			{Name: "write_header", Default: false},
		},
		Effect:  effect(settings.Read(config).Text("mode", "") == "reversible", t),
		Foreign: true, ReadOnly: true,
	}
}

func describeZFPY(config []byte, t dtype.Type, _ int) codec.Descriptor {
	const fixedRate, fixedPrecision, fixedAccuracy, reversible = 2, 3, 4, 5
	s := settings.Read(config)
	mode := s.Int("mode", fixedAccuracy, 0, reversible)
	// zfpy is reversible too where the mode's own setting is absent or negative, as it is by default.
	own, limited := readNumber(s, map[int64]string{fixedRate: "rate", fixedPrecision: "precision", fixedAccuracy: "tolerance"}[mode])
	d := codec.Descriptor{
		Effect: effect(s.Err() == nil && mode >= fixedRate && (!limited || own < 0), t),
		V2:     codec.Config{Name: "zfpy"}, ReadOnly: true,
	}
	for _, name := range []string{"mode", "tolerance", "rate", "precision", "compression_kwargs"} {
		d.Settings = append(d.Settings, codec.Setting{Name: name, EncodeOnly: true})
	}
	return d
}

func effect(reversible bool, t dtype.Type) codec.Effect {
	if reversible && t != dtype.Uint32 && t != dtype.Uint64 { // those lose the upper half of their range
		return codec.Lossless
	}
	return codec.Lossy
}
