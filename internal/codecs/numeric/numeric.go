// Package numeric implements the codecs of the zarr-extensions registry that work
// on values: packbits, bitround, reshape, scale_offset and cast_value.
package numeric

import (
	"errors"
	"fmt"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/codecs/settings"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/element/number"
)

// Codecs holds the codecs of this package by name.
var Codecs = map[string]codec.Factory{
	"bitround": codec.Describe(BitRound, DescribeBitRound),
	"packbits": codec.Describe(PackBits, describePackBits),
	"reshape": codec.Describe(Reshape, func(_ []byte, t dtype.Type, _ int) codec.Descriptor {
		return codec.Descriptor{Settings: []codec.Setting{{Name: "shape"}}, Output: t, Foreign: true}
	}),
	"scale_offset": settings.Described(ScaleOffset, codec.Descriptor{
		Settings: []codec.Setting{{Name: "offset", Default: 0}, {Name: "scale", Default: 1}},
		Effect:   codec.Lossy,
	}),
	"cast_value": settings.Described(CastValue, codec.Descriptor{
		Settings: []codec.Setting{{Name: "data_type"}, {Name: "rounding", Default: "nearest-even"}, {Name: "out_of_range"}, {Name: "scalar_map"}},
		Effect:   codec.Lossy,
	}),
}

// DescribeBitRound describes bitround under either name. zarr-python has only that of
// numcodecs, which takes nothing but the usual floats, and keeps no more bits than they have.
func DescribeBitRound(config []byte, t dtype.Type, _ int) codec.Descriptor {
	mantissa := map[dtype.Type]int64{dtype.Float16: 10, dtype.Float32: 23, dtype.Float64: 52}[t]
	keep, _ := settings.Read(config).Raw("keepbits").Int()
	return codec.Descriptor{
		Settings: []codec.Setting{{Name: "keepbits", Kind: codec.Integer, EncodeOnly: true}},
		Effect:   codec.Rounds, Filter: true, Output: t, Foreign: mantissa == 0 || keep > mantissa,
		V2: codec.Config{Name: "bitround"}, Portable: codec.Config{Name: "numcodecs.bitround"},
	}
}

func describePackBits(config []byte, t dtype.Type, _ int) codec.Descriptor {
	// zarr-python lacks the types of less than a byte anyway.
	d := codec.Descriptor{Settings: []codec.Setting{{Name: "padding_encoding"}}, Effect: codec.Lossless, Foreign: t.Bits() >= 8}
	s := settings.Read(config)
	for _, name := range []string{"first_bit", "last_bit", "start_bit", "end_bit"} {
		d.Settings = append(d.Settings, codec.Setting{Name: name})
		if s.Raw(name) != nil {
			d.Effect = codec.Lossy
		}
	}
	if t == dtype.Bool {
		d.Portable.Name = "numcodecs.packbits"
	}
	return d
}

// bound is what all the bound codecs here have in common.
type bound struct{ traits codec.Traits }

func (b *bound) Traits() codec.Traits { return b.traits }

var errSerialized = errors.New("it takes values, so it cannot follow an array-to-bytes codec")

func errType(t dtype.Type) error { return fmt.Errorf("it is not defined for the data type %s", t) }

// parseNumber reads a number that is spelled like a fill value, or returns nil.
func parseNumber(f *number.Format, v jsondoc.Value) []byte {
	value, err := element.ParseFill(f.Type, v, 3, element.Order{})
	if err != nil || v.IsNull() {
		return nil
	}
	return value.Bytes
}
