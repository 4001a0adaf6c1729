package basic

import (
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
)

// The names of the codecs that v2 has as the byte order in "dtype", and as "order".
const (
	BytesName     = "bytes"
	TransposeName = "transpose"
)

// Codecs holds the codecs of this package by name.
var Codecs = map[string]codec.Factory{
	BytesName:     codec.Describe(Bytes, describeBytes),
	TransposeName: codec.Describe(Transpose, describeTranspose),
	"endian": codec.Describe(Bytes, func(config []byte, t dtype.Type, format int) codec.Descriptor {
		d := describeBytes(config, t, format)
		d.Draft = true
		d.V3.Name = BytesName
		return d
	}),
}

func describeBytes(_ []byte, t dtype.Type, _ int) codec.Descriptor {
	endian := codec.Setting{Name: "endian", Default: "little"}
	if t.Size() != 1 {
		endian.Initial = "little"
	}
	return codec.Descriptor{Settings: []codec.Setting{endian}, Effect: codec.Lossless}
}

func describeTranspose(_ []byte, t dtype.Type, _ int) codec.Descriptor {
	return codec.Descriptor{
		Settings: []codec.Setting{{Name: "order", Kind: codec.Axes}},
		Effect:   codec.Lossless, Output: t, V3: codec.Config{Name: TransposeName},
	}
}
