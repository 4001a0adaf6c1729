package pcodec

import (
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/codecs/settings"
)

const name = "numcodecs.pcodec"

// Codecs holds this package's codecs by name.
var Codecs = map[string]codec.Factory{
	name: described,
	"https://codec.zarrs.dev/array_to_bytes/pcodec": described, // as zarrs used to call it
}

var described = settings.Described(New, codec.Descriptor{
	Settings: []codec.Setting{
		{Name: "level", Kind: codec.Integer, EncodeOnly: true},
		{Name: "mode_spec", EncodeOnly: true},
		{Name: "delta_spec", EncodeOnly: true},
		{Name: "paging_spec", EncodeOnly: true},
		{Name: "delta_encoding_order", Kind: codec.Integer, EncodeOnly: true},
		{Name: "equal_pages_up_to", Kind: codec.Integer, EncodeOnly: true},
	},
	Effect:   codec.Lossless,
	ReadOnly: true,
	V2:       codec.Config{Name: "pcodec"},
	V3:       codec.Config{Name: name},
})
