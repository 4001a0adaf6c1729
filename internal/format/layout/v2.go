package layout

import (
	"errors"
	"fmt"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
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
	case errors.Is(err, element.ErrObjectField):
		l.ok(checkRegistered(codecs))
		err = refuseObjects("a struct with Python objects among its fields is not read, whatever codec stores it")
	case errors.Is(err, element.ErrObject):
		if t, err = l.objectType(codecs); !l.ok(err) {
			return
		}
	case err == nil:
		if !l.ok(l.checkNoObjectCodec(codecs)) {
			l.Type = t
			return
		}
		l.checkByteOrder(codecs, t, order)
		codecs = append([]chain.Entry{bytesEntry(order, t.Size() == 1)}, codecs...)
	}
	if !l.ok(at("/dtype", err)) {
		return
	}
	// json2 stores nested lists, which are indexed like the chunk whatever the order.
	if fortran && len(l.Shape) > 1 && codecs[0].Name != vlen.JSONID {
		reversed := make([]int, len(l.Shape))
		for i := range reversed {
			reversed[i] = len(reversed) - 1 - i
		}
		config := jsondoc.Object{}.With("order", jsondoc.Of(reversed)).Value()
		codecs = append([]chain.Entry{{Name: basic.TransposeName, Config: config, Pointer: "/order", Factory: basic.Transpose}}, codecs...)
	}
	l.Type = t
	l.V2Codecs = codecs
	l.NullFill = doc.Get("fill_value").IsNull()
	fill, err := element.ParseFill(t, doc.Get("fill_value"), 2, order)
	if err != nil && codecs[0].Name == vlen.JSONID { // any JSON value is an element, and reads as its text
		fill, err = dtype.Values{Strings: []string{string(doc.Get("fill_value").Compact())}}, nil
	}
	if l.ok(err) {
		l.Fill = fill
	}
}

// NeedsLittleEndian reports whether a filter changes values without being told their type,
// so that in v2 it takes the stored bytes for little-endian ones.
func NeedsLittleEndian(f chain.Facts) bool {
	return f.Filter && f.ChangesValues() && !f.Has(codec.InputType)
}

// checkByteOrder blocks writes through a filter that would round values with their bytes reversed.
// It blocks reads too where a compressor takes numbers, as pcodec does. numcodecs writes no such
// array, and other programs disagree on whether those numbers are the values.
func (l *Layout) checkByteOrder(codecs []chain.Entry, t dtype.Type, order element.Order) {
	for i, e := range codecs {
		facts := l.env.Codecs.Facts(e, t, 2)
		if i == 0 && facts.ReadOnly && !order.IsLittle() && t.Size() > 1 && l.env.Codecs.Serializes(e, t, []int64{1}) {
			l.ok(&fault.Unsupported{Kind: "codec", Name: e.Name, Pointer: e.Pointer, Reason: "it has no byte order, and the data type is big-endian"})
		}
		var reason string
		if NeedsLittleEndian(facts) && !order.IsLittle() {
			reason = "it cannot write big-endian values"
		} else if input, ok := facts.Find(codec.InputType); ok && i == 0 && facts.ChangesValues() {
			if _, own, err := element.ParseV2(e.Get(input.Name)); err == nil && own.IsLittle() != order.IsLittle() {
				reason = "its type has another byte order than the array"
			}
		}
		if reason != "" {
			l.Unwritable = append(l.Unwritable, &fault.Unsupported{Kind: "codec", Name: e.Name, Pointer: e.Pointer, Reason: reason})
		}
	}
}

func bytesEntry(order element.Order, oneByte bool) chain.Entry {
	config := `{"endian":"little"}`
	if oneByte {
		config = `{}`
	} else if !order.IsLittle() {
		config = `{"endian":"big"}`
	}
	return chain.Entry{Name: basic.BytesName, Config: jsondoc.Value(config), Pointer: "/dtype", Factory: basic.InOrder(order)}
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
		e := chain.Entry{Name: id, Config: members.Without("id").Value(), Pointer: pointer, Factory: l.env.Codecs[l.env.Codecs.NameOf(id)]}
		// A factory does not know the version, and would take the size of the data type.
		size, _ := l.env.Codecs.Facts(e, dtype.Type{}, 2).Find(codec.ElementSize)
		if size.Default != nil && e.Get(size.Name).IsNull() {
			e = e.With(size.Name, size.Default)
		}
		entries = append(entries, e)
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
