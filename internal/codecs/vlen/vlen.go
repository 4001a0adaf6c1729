// Package vlen implements the serializers for elements of variable length:
// vlen-utf8, vlen-bytes, vlen-array and json2.
//
// numcodecs stores the elements of the first three in the order of the array, so
// in a v2 array of order F they follow a transpose. json2 stores nested lists
// that are indexed like the chunk whatever the order, and must not follow one.
package vlen

import (
	"errors"
	"fmt"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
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

// ObjectType returns the type of a v2 array of objects whose first filter has the
// given id and configuration, and false if that filter does not encode objects.
// Where the configuration is bad, binding the filter says why.
func ObjectType(id string, config []byte) (dtype.Type, bool) {
	switch id {
	case "vlen-utf8", "json2", "categorize":
		return dtype.String, true
	case "vlen-bytes":
		return dtype.Bytes, true
	case "vlen-array":
		if list, _, err := listType(config); err == nil {
			return list, true
		}
		return dtype.Bytes, true
	}
	return dtype.Type{}, false
}

// serializer is what all the bound codecs here have in common.
type serializer struct{ output codec.Spec }

func bind(in codec.Spec, env codec.Env, want dtype.Type) (serializer, error) {
	if in.Serialized {
		return serializer{}, errors.New("it takes values, so it cannot follow an array-to-bytes codec")
	}
	if in.Type != want {
		return serializer{}, fmt.Errorf("it takes the data type %s, not %s", want, in.Type)
	}
	return serializer{in.Bytes(env.MaxChunk(), false)}, nil
}

func (s *serializer) Traits() codec.Traits { return codec.Traits{Output: s.output} }

// checkSize keeps a writer from storing what a reader with the same limit refuses.
func (s *serializer) checkSize(size int64) error {
	if size > s.output.MaxSize {
		return fault.Limit(fmt.Sprintf("a chunk of %d bytes", size), s.output.MaxSize)
	}
	return nil
}
