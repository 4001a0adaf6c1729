package blueprint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/codecs/basic"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/meta"
)

func lacking(what string) error { return fault.Refusal("Zarr v2 cannot express " + what) }

func (a *Spec) v2() (*meta.Node, error) {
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
	if err := a.checkV2Serializer(); err != nil {
		return nil, err
	}
	order, codecs, err := a.v2Order()
	if err != nil {
		return nil, err
	}
	big := slices.ContainsFunc(codecs, func(e chain.Entry) bool {
		endian, _ := e.Get("endian").Text()
		return e.Name == basic.BytesName && endian == "big"
	})
	if big && !inNumPy(a.Type) && !element.BigEndian(a.Type).IsLittle() {
		return nil, lacking(fmt.Sprintf("big-endian bytes of %s", a.Type))
	} else if big {
		dataType = bigEndian(dataType)
	}
	filters, compressor, err := a.catalog().v2Codecs(codecs, big)
	if err != nil {
		return nil, err
	}
	doc := object("zarr_format", 2, "shape", ints(a.Shape), "chunks", ints(a.Chunks), "dtype", dataType, "fill_value", fill,
		"order", order, "filters", filters, "compressor", compressor, "dimension_separator", cmp.Or(a.Separator, "."))

	n := (&meta.Node{Format: 2, Array: true, Doc: doc}).WithAttributes(a.Attributes)
	switch named := Named(a.Dimensions); {
	case named && slices.Contains(a.Dimensions, ""):
		return nil, lacking("names for only some of the dimensions")
	case named || len(a.Shape) == 0: // xarray needs the attribute even where there is no dimension to name
		return WithDimensions(n, a.Dimensions), nil
	}
	return n, nil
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

// v2Order turns the transposes at the start of the chain into an order, and returns the rest.
func (a *Spec) v2Order() (order string, rest []chain.Entry, err error) {
	fortran := false
	for rest = a.Codecs; len(rest) > 0 && rest[0].Name == basic.TransposeName; rest = rest[1:] {
		v := rest[0].Get("order")
		axes, _ := v.Ints()
		text, _ := v.Text()
		if text == "C" || text == "" && slices.IsSorted(axes) {
			continue
		}
		slices.Reverse(axes)
		if !slices.IsSorted(axes) {
			return "", nil, lacking(fmt.Sprintf("the transpose %s", v.Compact()))
		}
		fortran = !fortran
	}
	if fortran {
		return "F", rest, nil
	}
	return "C", rest, nil
}

// v2Codecs returns codecs as numcodecs configures them. No filters are nil, since netCDF
// cannot read an empty list.
func (c catalog) v2Codecs(codecs []chain.Entry, big bool) (filters []jsondoc.Value, compressor jsondoc.Value, err error) {
	for i, e := range codecs {
		facts := c.facts(e)
		if e.Name == basic.BytesName {
			continue
		} else if facts.V2.Name == "" {
			return nil, nil, lacking(fmt.Sprintf("the codec %q", e.Name))
		}
		// A filter works on the bytes, so it has to take and give big-endian values.
		for _, s := range facts.Settings {
			if big && (s.Kind == codec.InputType || s.Kind == codec.OutputType) && e.Get(s.Name) != nil {
				e = e.With(s.Name, bigEndian(e.Get(s.Name)))
			}
		}
		e = e.As(facts.V2)
		v := append(object("id", e.Name), e.Config.Object().Without("id")...).Value()
		if serializes := !facts.Filter && facts.Objects != (dtype.Type{}); i < len(codecs)-1 || serializes {
			filters = append(filters, v)
		} else {
			compressor = v
		}
	}
	return filters, compressor, nil
}
