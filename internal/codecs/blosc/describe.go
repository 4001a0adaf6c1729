package blosc

import (
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/codecs/settings"
)

// Codecs holds the codecs of this package by name.
var Codecs = map[string]codec.Factory{
	"blosc":             codec.Describe(New, describeV3),
	"numcodecs.blosc":   settings.Numcodecs(New, describeNumcodecs),
	"numcodecs.shuffle": codec.Describe(Shuffle, describeShuffle),
	"shuffle":           codec.Describe(Shuffle, describeBareShuffle),
}

func describeNumcodecs(config []byte, t dtype.Type, _ int) codec.Descriptor {
	return describe(settings.Read(config), t, codec.Setting{Name: "shuffle", Kind: codec.Integer, Initial: 1, EncodeOnly: true}, nil)
}

func describeV3(config []byte, t dtype.Type, _ int) codec.Descriptor {
	s := settings.Read(config)
	d := describe(s, t, codec.Setting{Name: "shuffle", Choices: shuffleNames, Initial: "shuffle", EncodeOnly: true}, max(t.Size(), 1))
	d.V2.Configuration = map[string]any{"typesize": nil}
	if number := slices.Index(shuffleNames, s.Text("shuffle", "")); number >= 0 {
		d.V2.Configuration["shuffle"] = number
	}
	return d
}

func describe(s *settings.Reader, t dtype.Type, shuffle codec.Setting, initialSize any) codec.Descriptor {
	d := codec.Descriptor{
		Settings: []codec.Setting{
			{Name: "cname", Initial: "lz4", EncodeOnly: true},
			{Name: "clevel", Kind: codec.Integer, Initial: 5, EncodeOnly: true},
			shuffle,
			{Name: "typesize", Kind: codec.ElementSize, Initial: initialSize, EncodeOnly: true},
			{Name: "blocksize", Kind: codec.Integer, Initial: 0, EncodeOnly: true},
		},
		Effect: codec.Lossless, V2: codec.Config{Name: "blosc"}, V3: codec.Config{Name: "blosc"},
	}
	if number, ok := s.Raw("shuffle").Int(); ok && number >= -1 && number <= 2 {
		d.V3.Configuration = map[string]any{"shuffle": shuffleNames[readShuffle(s, t.Size())]}
	}
	if s.Text("cname", "") == "snappy" {
		d.Portable.Configuration = map[string]any{"cname": "lz4"} // numcodecs is built without snappy
	}
	return d
}

func describeShuffle(config []byte, t dtype.Type, format int) codec.Descriptor {
	d := codec.Descriptor{Effect: codec.Lossless, V2: codec.Config{Name: "shuffle"}, V3: codec.Config{Name: "numcodecs.shuffle"}}
	size := codec.Setting{Name: "elementsize", Kind: codec.ElementSize, Initial: max(t.Size(), 1)}
	s := settings.Read(config)
	if n, ok := s.Raw("element_size").Int(); ok && s.Raw("elementsize") == nil {
		d.V3.Configuration = map[string]any{"elementsize": n}
	} else if format == 2 {
		size.Default = 4 // that of numcodecs, whatever the type
	}
	d.Settings = []codec.Setting{size}
	return d
}

// describeBareShuffle describes the shuffle as the specification of the conditional codec spells
// it. Outside that codec it is written as numcodecs spells it, which zarr-python reads.
func describeBareShuffle(config []byte, t dtype.Type, format int) codec.Descriptor {
	d := describeShuffle(config, t, format)
	own := codec.Setting{Name: "element_size", Kind: codec.ElementSize}
	if d.V3.Configuration == nil {
		d.Settings = append(d.Settings, own)
		d.V3.Configuration = map[string]any{}
	} else {
		d.Settings = slices.Insert(d.Settings, 0, own) // the one that counts comes first
	}
	d.V3.Configuration[own.Name] = nil
	d.V2.Configuration, d.Portable = d.V3.Configuration, d.V3
	return d
}
