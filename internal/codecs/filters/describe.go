package filters

import (
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/codecs/numeric"
	"github.com/zarr/zarr/internal/codecs/settings"
)

// Codecs holds the codecs of this package by name.
var Codecs = map[string]codec.Factory{
	"numcodecs.bitround":         codec.Describe(BitRound, numeric.DescribeBitRound),
	"numcodecs.delta":            codec.Describe(Delta, describeDelta),
	"numcodecs.quantize":         codec.Describe(Quantize, describeQuantize),
	"numcodecs.fixedscaleoffset": codec.Describe(FixedScaleOffset, describeFixedScaleOffset),
	"numcodecs.astype":           codec.Describe(AsType, describeAsType),
	"numcodecs.categorize":       codec.Describe(Categorize, describeCategorize),
	"numcodecs.packbits":         codec.Describe(PackBits, describePackBits),
}

// describe describes a lossy filter whose settings from and to name the types of its input
// and output, and reports whether those are one.
func describe(id string, config []byte, t dtype.Type, from, to string, others ...codec.Setting) (_ codec.Descriptor, keepsType bool) {
	s := settings.Read(config)
	d := codec.Descriptor{Effect: codec.Lossy, Filter: true, V2: codec.Config{Name: id}}
	d.Settings = append(others, codec.Setting{Name: from, Kind: codec.InputType}, codec.Setting{Name: to, Kind: codec.OutputType, Default: s.Raw(from)})
	if input := readView(s, from, view{}); input.Type == t {
		d.Output = readView(s, to, input).Type
	}
	return d, s.Raw(to) == nil || jsondoc.Equal(s.Raw(from), s.Raw(to))
}

func describeDelta(config []byte, t dtype.Type, _ int) codec.Descriptor {
	d, keepsType := describe("delta", config, t, "dtype", "astype")
	d.Effect = codec.Unstated // whether the differences fit depends on the values
	if keepsType && (t.Kind() == dtype.KindInt || t.Kind() == dtype.KindUint) {
		d.Effect = codec.Lossless
	}
	return d
}

func describeQuantize(config []byte, t dtype.Type, _ int) codec.Descriptor {
	d, keepsType := describe("quantize", config, t, "dtype", "astype", codec.Setting{Name: "digits", Kind: codec.Integer})
	if keepsType {
		d.Effect = codec.Rounds
	}
	return d
}

func describeFixedScaleOffset(config []byte, t dtype.Type, _ int) codec.Descriptor {
	d, _ := describe("fixedscaleoffset", config, t, "dtype", "astype", codec.Setting{Name: "offset"}, codec.Setting{Name: "scale"})
	return d
}

func describeAsType(config []byte, t dtype.Type, _ int) codec.Descriptor {
	d, _ := describe("astype", config, t, "decode_dtype", "encode_dtype")
	return d
}

// describeCategorize names no Output, since zarr-python has the filter only in v2.
func describeCategorize([]byte, dtype.Type, int) codec.Descriptor {
	return codec.Descriptor{
		Settings: []codec.Setting{{Name: "labels"}, {Name: "dtype", Kind: codec.InputType}, {Name: "astype", Kind: codec.OutputType, Default: "|u1"}},
		Filter:   true, Objects: dtype.String, V2: codec.Config{Name: "categorize"},
	}
}

func describePackBits(_ []byte, t dtype.Type, _ int) codec.Descriptor {
	d := codec.Descriptor{Effect: codec.Lossless, Filter: true, V2: codec.Config{Name: "packbits"}}
	if t == dtype.Bool {
		d.Output = dtype.Uint8
	}
	return d
}
