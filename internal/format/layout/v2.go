package layout

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/codecs/basic"
	"github.com/zarr/zarr/internal/codecs/settings"
	"github.com/zarr/zarr/internal/codecs/vlen"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/chain"
)

// V2Dimensions is the attribute in which xarray keeps the dimension names of a v2 array.
const V2Dimensions = "_ARRAY_DIMENSIONS"

func (l *Layout) parseV2() {
	doc := l.Node.Doc
	l.names(l.Node.Attributes().Get(V2Dimensions)) // only a convention, so a bad one blocks nothing
	l.ok(l.regularGrid(doc.Get("chunks"), "chunks"))

	r := settings.Read(doc.Value())
	l.Keys = Keys{rank: len(l.Shape), Separator: r.Text("dimension_separator", ".", ".", "/")}
	if r.Raw("dimension_separator") == nil && len(l.Shape) > 1 {
		l.Store = &eitherKeys{Store: l.Store, keys: l.Keys}
	}
	fortran := r.Text("order", "C", "C", "F") == "F"
	l.ok(r.Err())

	codecs, err := l.v2Codecs()
	if !l.ok(err) {
		l.Type, _, _ = element.ParseV2(doc.Get("dtype")) // for inspection
		return
	}
	t, order, err := element.ParseV2(doc.Get("dtype"))
	switch {
	case errors.Is(err, element.ErrObject):
		if l.ok(l.objectType(codecs)) {
			t, err = l.Type, nil
		} else {
			return
		}
	case err == nil:
		codecs = append([]chain.Entry{bytesEntry(order, t.Size() == 1)}, codecs...)
	}
	if !l.ok(at("/dtype", err)) {
		return
	}
	// json2 stores nested lists, which are indexed like the chunk whatever the order.
	if fortran && len(l.Shape) > 1 && codecs[0].Name != "json2" {
		reversed := make([]int, len(l.Shape))
		for i := range reversed {
			reversed[i] = len(reversed) - 1 - i
		}
		config := jsondoc.Object{}.With("order", jsondoc.Of(reversed)).Value()
		codecs = append([]chain.Entry{{Name: "transpose", Config: config, Pointer: "/order", Factory: basic.Transpose}}, codecs...)
	}
	l.Type, l.V2Codecs, l.NullFill = t, codecs, doc.Get("fill_value").IsNull()
	if fill, err := element.ParseFill(t, doc.Get("fill_value"), 2, order); l.ok(err) {
		l.Fill = fill
	}
	for _, e := range codecs {
		// numcodecs rounds the bits of the stored bytes as if they were little-endian.
		if e.Name == "bitround" && !order.IsLittle() {
			l.Unwritable = append(l.Unwritable, &fault.Unsupported{Kind: "codec", Name: e.Name, Pointer: e.Pointer, Reason: "it cannot write big-endian values"})
		}
	}
	if i := slices.IndexFunc(codecs, func(e chain.Entry) bool { return e.Name == "bytes" }) + 1; i > 0 && i < len(codecs) && roundsSwapped(codecs[i], order) {
		l.Unwritable = append(l.Unwritable, &fault.Unsupported{Kind: "codec", Name: codecs[i].Name, Pointer: codecs[i].Pointer, Reason: "its type has another byte order than the array"})
	}
}

// roundsSwapped reports whether a filter would round the values with their bytes reversed.
func roundsSwapped(e chain.Entry, order element.Order) bool {
	setting := map[string]string{"fixedscaleoffset": "dtype", "quantize": "dtype", "astype": "decode_dtype"}[e.Name]
	_, own, err := element.ParseV2(e.Config.Object().Get(setting))
	return setting != "" && err == nil && own.IsLittle() != order.IsLittle()
}

func bytesEntry(order element.Order, oneByte bool) chain.Entry {
	config := `{"endian":"little"}`
	if oneByte {
		config = `{}`
	} else if !order.IsLittle() {
		config = `{"endian":"big"}`
	}
	return chain.Entry{Name: "bytes", Config: jsondoc.Value(config), Pointer: "/dtype", Factory: basic.InOrder(order)}
}

// v2Codecs returns the filters and the compressor, under their ids.
func (l *Layout) v2Codecs() ([]chain.Entry, error) {
	var entries []chain.Entry
	add := func(v jsondoc.Value, pointer string) error {
		members := v.Object()
		id, ok := members.Get("id").Text()
		if !ok {
			return fmt.Errorf(`%s has to be an object with an "id"`, pointer)
		}
		if id == "shuffle" {
			members = chain.WithShuffleSize(members, 4) // the default of numcodecs, whatever the type
		}
		entries = append(entries, chain.Entry{Name: id, Config: members.Without("id").Value(), Pointer: pointer, Factory: l.env.Codecs["numcodecs."+id]})
		return nil
	}
	filters := l.Node.Doc.Get("filters")
	if !filters.IsNull() && !filters.IsList() {
		return nil, errors.New("filters has to be a list or null")
	}
	for i, filter := range filters.List() {
		if err := add(filter, fmt.Sprintf("/filters/%d", i)); err != nil {
			return nil, err
		}
	}
	if compressor := l.Node.Doc.Get("compressor"); !compressor.IsNull() {
		if err := add(compressor, "/compressor"); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// objectType finds the type of NumPy's objects from the codec that serializes them.
func (l *Layout) objectType(codecs []chain.Entry) error {
	if len(codecs) == 0 {
		return errors.New(`dtype "|O" needs a filter that serializes its objects`)
	}
	first := codecs[0]
	t, ok := vlen.ObjectType(first.Name, first.Config)
	switch {
	case ok:
		l.Type = t
		return nil
	case first.Factory == nil && l.env.Codecs[first.Name] == nil:
		return chain.Unknown("codec", first)
	}
	return &fault.Unsupported{Kind: "codec", Name: first.Name, Pointer: first.Pointer, Reason: `it is not known what objects it stores for dtype "|O"`}
}
