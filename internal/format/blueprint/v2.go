package blueprint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
)

func lacking(what string) error { return fault.Refusal("Zarr v2 cannot express " + what) }

func (a *Array) v2() (*meta.Node, error) {
	switch {
	case a.Shards != nil:
		return nil, lacking("shards")
	case a.Lengths != nil:
		return nil, lacking("a rectilinear grid")
	}
	dataType, err := element.V2(a.Type)
	if err != nil {
		return nil, err
	}
	fill := jsondoc.Value("null")
	if a.Fill != nil {
		if fill, err = element.FormatFill(a.Type, *a.Fill, 2); err != nil {
			return nil, err
		}
	}
	order, codecs, err := a.v2Order()
	if err != nil {
		return nil, err
	}
	var filters []jsondoc.Value
	var compressor jsondoc.Value
	big := slices.ContainsFunc(codecs, func(e chain.Entry) bool {
		endian, _ := e.Config.Object().Get("endian").Text()
		return e.Name == "bytes" && endian == "big"
	})
	if big && !inNumPy(a.Type) && !element.BigEndian(a.Type).IsLittle() {
		return nil, lacking(fmt.Sprintf("big-endian bytes of %s", a.Type))
	} else if big {
		dataType = bigEndian(dataType)
	}
	for i, e := range codecs {
		if e.Name == "bytes" {
			continue
		}
		if big {
			e = bigEndianFilter(e)
		}
		filter, err := v2Codec(e)
		if err != nil {
			return nil, err
		}
		if filters = append(filters, filter); i == len(codecs)-1 && !serializes(e) {
			filters, compressor = filters[:len(filters)-1], filter
		}
	}
	if len(filters) == 0 {
		filters = nil // netCDF cannot read an empty list
	}
	doc := object("zarr_format", 2, "shape", ints(a.Shape), "chunks", ints(a.Chunks), "dtype", dataType, "fill_value", fill,
		"order", order, "filters", filters, "compressor", jsondoc.Value(cmp.Or(string(compressor), "null")), "dimension_separator", a.separator("."))

	attrs := a.Attributes
	if named := slices.ContainsFunc(a.Dimensions, func(name string) bool { return name != "" }); named && slices.Contains(a.Dimensions, "") {
		return nil, lacking("names for only some of the dimensions")
	} else if named || len(a.Shape) == 0 {
		// xarray needs the attribute even where there is no dimension to name.
		attrs = attrs.With(layout.V2Dimensions, jsondoc.Of(append([]string{}, a.Dimensions...)))
	}
	return (&meta.Node{Format: 2, Array: true, Doc: doc}).WithAttributes(attrs), nil
}

// bigEndian returns the big-endian form of a type that NumPy has a string for.
func bigEndian(dataType jsondoc.Value) jsondoc.Value {
	t, _, err := element.ParseV2(dataType)
	if code, ok := element.NumPyCode(t); err == nil && ok {
		return jsondoc.Of(strings.Replace(code, "<", ">", 1))
	}
	return dataType
}

func inNumPy(t dtype.Type) bool {
	_, ok := element.NumPyCode(t)
	return ok
}

// bigEndianFilter makes a filter take and give big-endian values, since in v2 it works on the bytes.
func bigEndianFilter(e chain.Entry) chain.Entry {
	in, out, _ := filterTypes(id(e))
	config := e.Config.Object()
	for _, m := range config {
		if in != "" && (m.Name == in || m.Name == out) {
			config = config.With(m.Name, bigEndian(m.Value))
		}
	}
	e.Config = config.Value()
	return e
}

func serializes(e chain.Entry) bool { return strings.HasPrefix(id(e), "vlen-") || id(e) == "json2" }

// v2Order turns the transposes at the start of the chain into an order, and returns the rest.
func (a *Array) v2Order() (order string, rest []chain.Entry, err error) {
	fortran := false
	for rest = a.Codecs; len(rest) > 0 && rest[0].Name == "transpose"; rest = rest[1:] {
		v := rest[0].Config.Object().Get("order")
		axes, _ := v.Ints()
		text, _ := v.Text()
		if text == "C" || text == "" && slices.IsSorted(axes) {
			continue
		}
		if slices.Reverse(axes); !slices.IsSorted(axes) {
			return "", nil, lacking(fmt.Sprintf("the transpose %s", v.Compact()))
		}
		fortran = !fortran
	}
	if fortran {
		return "F", rest, nil
	}
	return "C", rest, nil
}

// v2Codec returns a codec as numcodecs configures it.
func v2Codec(e chain.Entry) (jsondoc.Value, error) {
	config := e.Config.Object()
	switch e.Name {
	case "transpose", "sharding_indexed", "packbits", "reshape", "scale_offset", "cast_value", "conditional":
		return nil, lacking(fmt.Sprintf("the codec %q", e.Name))
	case "zstd", "numcodecs.zstd":
		config = config.Without("checksum") // tensorstore refuses the key; the frames have one anyway
	case "blosc":
		name, _ := config.Get("shuffle").Text()
		if number := slices.Index([]string{"noshuffle", "shuffle", "bitshuffle"}, name); number >= 0 {
			config = config.With("shuffle", jsondoc.Of(number))
		}
		config = config.Without("typesize")
	}
	return append(object("id", id(e)), config.Without("id")...).Value(), nil
}
