package vlen

import (
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/codecs/settings"
)

// JSONID is the id of json2, the one codec whose elements are more than their data type says.
const JSONID = "json2"

// Codecs holds the codecs of this package by name.
var Codecs = map[string]codec.Factory{
	"vlen-utf8":            codec.Describe(UTF8, describeStrings("vlen-utf8")),
	"numcodecs.vlen-utf8":  settings.Numcodecs(UTF8, describeStrings("vlen-utf8")),
	"vlen-bytes":           codec.Describe(Bytes, describeStrings("vlen-bytes")),
	"numcodecs.vlen-bytes": settings.Numcodecs(Bytes, describeStrings("vlen-bytes")),
	"numcodecs.json2":      codec.Describe(JSON, DescribeJSON),
	"numcodecs.vlen-array": codec.Describe(Array, func(config []byte, _ dtype.Type, _ int) codec.Descriptor {
		return describe("vlen-array", config, codec.Setting{Name: "dtype", Kind: codec.InputType})
	}),
}

func describe(id string, config []byte, list ...codec.Setting) codec.Descriptor {
	objects, _ := ObjectType(id, config)
	return codec.Descriptor{Settings: list, Effect: codec.Lossless, Objects: objects, V2: codec.Config{Name: id}}
}

func describeStrings(id string) codec.Describer {
	return func(config []byte, t dtype.Type, _ int) codec.Descriptor {
		d := describe(id, config)
		d.V3.Name = id
		d.Foreign = t != d.Objects // only early releases of zarr-python took a fixed length
		return d
	}
}

// DescribeJSON describes json2.
func DescribeJSON(config []byte, _ dtype.Type, format int) codec.Descriptor {
	d := describe(JSONID, config, codec.Setting{Name: "encoding", Default: "utf-8"})
	for _, name := range []string{"skipkeys", "ensure_ascii", "check_circular", "allow_nan", "sort_keys", "indent", "separators", "strict"} {
		d.Settings = append(d.Settings, codec.Setting{Name: name, EncodeOnly: true})
	}
	d.Foreign = format == 3
	return d
}
