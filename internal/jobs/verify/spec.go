package verify

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/codecs/basic"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/store"
)

// departures collects what we read generously in one document.
type departures []string

func (d *departures) addf(format string, args ...any) { *d = append(*d, fmt.Sprintf(format, args...)) }

// checkDocuments reports the departures that any node can have.
func (v *verifier) checkDocuments(ctx context.Context, path string, n *meta.Node) {
	key := meta.Join(path, n.Name())
	if n.Attrs != nil {
		v.checkText(ctx, meta.Join(path, meta.V2Attributes), n.Attrs)
		if !n.Attrs.IsObject() {
			v.addf(Nonstandard, meta.Join(path, meta.V2Attributes), "the attributes are not a JSON object")
		}
	}
	if n.Doc == nil {
		v.addf(Nonstandard, path, "the group has no document")
		return
	}
	v.checkText(ctx, key, n.Doc.Without("consolidated_metadata").Value())
	var d departures
	if _, name := meta.Split(path); n.Format == 3 && path != "" && meta.CheckName(name) != nil {
		d.addf("the name %q is reserved", name)
	}
	if format := n.Doc.Get("zarr_format"); format != nil {
		d.integers("zarr_format", jsondoc.ListOf(format))
	}
	if n.Format == 2 {
		d.membersV2(n)
	} else {
		d.membersV3(n)
	}
	if required, optional := n.Unknown(); !n.Array {
		for _, err := range required {
			v.failed(ctx, key, err)
		}
		for _, err := range optional {
			d.addf("%v", err)
		}
	}
	for _, text := range d {
		v.addf(Nonstandard, key, "%s", text)
	}
}

// checkText reports what keeps a document from being strict JSON.
func (v *verifier) checkText(ctx context.Context, key string, text jsondoc.Value) {
	if !bytes.Equal(text.Compact().Strict(), text.Compact()) {
		v.addf(Nonstandard, key, "it has a bare NaN or Infinity, which is not JSON")
	}
	if !utf8.Valid(text) {
		v.addf(Nonstandard, key, "it is not valid UTF-8")
	}
	// Parsing has dropped the mark.
	const mark = "\ufeff"
	got, err := v.env.Tree.Store.Get(ctx, key, store.GetOptions{Range: store.Range{Length: int64(len(mark))}})
	if err == nil {
		defer got.Body.Close()
		var start []byte
		start, err = io.ReadAll(got.Body)
		if string(start) == mark {
			v.addf(Nonstandard, key, "it starts with a byte-order mark")
		}
	}
	v.failed(ctx, key, err)
}

func (d *departures) membersV2(n *meta.Node) {
	required := []string{"zarr_format"}
	if n.Array {
		required = append(required, "shape", "chunks", "dtype", "compressor", "fill_value", "order", "filters")
	}
	for _, name := range required {
		if n.Doc.Get(name) == nil {
			d.addf("%s is missing", name)
		}
	}
	for _, m := range n.Doc {
		if !slices.Contains(required, m.Name) && (!n.Array || m.Name != "dimension_separator") {
			d.addf("the key %q is not in the specification", m.Name)
		}
	}
}

func (d *departures) membersV3(n *meta.Node) {
	for _, name := range []string{"attributes", "dimension_names", "storage_transformers", "consolidated_metadata"} {
		switch v := n.Doc.Get(name); {
		case v == nil:
		case v.IsNull():
			d.addf("%s is null instead of absent", name)
		case name == "attributes" && !v.IsObject():
			d.addf("the attributes are not a JSON object")
		}
	}
}

// arrayDepartures returns the further departures of an array that can be read.
func arrayDepartures(l *layout.Layout) departures {
	var d departures
	doc := l.Node.Doc
	d.integers("shape", doc.Get("shape"))
	d.fill(l)
	for _, err := range l.Skipped {
		d.addf("%v", err)
	}
	if l.Node.Format == 3 {
		d.arrayV3(l)
		return d
	}
	d.chunkShape("chunks", doc.Get("chunks"))
	if filters := doc.Get("filters"); filters.IsList() && len(filters.List()) == 0 {
		d.addf("filters is [] instead of null")
	}
	if word, _ := doc.Get("dtype").Text(); word != "" {
		if code, ok := element.NumPyCode(l.Type); ok && word != code && word != strings.Replace(code, "<", ">", 1) {
			d.addf("dtype is %q instead of %q", word, code)
		}
	}
	for _, e := range l.V2Codecs {
		d.settings(e, l.Registry().Facts(e, dtype.Type{}, 2))
	}
	return d
}

func (d *departures) arrayV3(l *layout.Layout) {
	doc := l.Node.Doc
	if names := doc.Get("dimension_names"); names.IsList() && len(names.List()) != len(l.Shape) {
		d.addf("dimension_names is [] instead of absent")
	}
	t, _ := chain.ParseEntry(doc.Get("data_type"), "")
	if registered, ok := map[string]string{"variable_length_bytes": "bytes", "structured": "struct"}[t.Name]; ok {
		d.addf("the data type %q is registered as %q", t.Name, registered)
	} else if t.Name == "null_terminated_bytes" || t.Name == "raw_bytes" {
		d.addf("the data type %q is not registered", t.Name)
	}
	grid, _ := chain.ParseEntry(doc.Get("chunk_grid"), "")
	d.chunkShape("chunk_shape", grid.Config.Object().Get("chunk_shape"))
	d.shortHand("/chunk_key_encoding", doc.Get("chunk_key_encoding"))
	if l.Spelled() {
		d.addf("codecs spells out a read and a write chain, which is only a proposal")
	}
	d.codecs(l.Registry(), "/codecs", doc.Get("codecs"))
	if leaf := l.FirstChain(false).Leaf(); leaf.Cells == nil {
		serializer := leaf.Steps[leaf.Core]
		if e := serializer.Entry; e.Name == basic.BytesName && e.Get("endian").IsNull() && !element.BigEndian(serializer.In.Type).IsLittle() {
			d.addf(`the codec "bytes" has no "endian", which %s needs`, serializer.In.Type)
		}
	}
}

func isInteger(v jsondoc.Value) bool {
	return len(v) > 0 && strings.Trim(string(v), "-0123456789") == ""
}

func (d *departures) integers(name string, list jsondoc.Value) {
	if i := slices.IndexFunc(list.List(), func(v jsondoc.Value) bool { return !isInteger(v) }); i >= 0 {
		d.addf("%s has %s instead of an integer", name, jsondoc.Brief(list.List()[i]))
	}
}

func (d *departures) chunkShape(name string, list jsondoc.Value) {
	d.integers(name, list)
	if lengths, _ := list.Ints(); slices.Contains(lengths, 0) {
		d.addf("%s has a length of 0", name)
	}
}

func (d *departures) shortHand(pointer string, v jsondoc.Value) {
	if name, ok := v.Text(); ok {
		d.addf("%s is the short-hand name %q, which readers of Zarr 3.0 refuse", pointer, name)
	}
}

func (d *departures) codecs(r chain.Registry, pointer string, list jsondoc.Value) {
	entries, _ := chain.ParseList(list, pointer) // there are none if the chains are spelled out
	for i, e := range entries {
		d.shortHand(e.Pointer, list.List()[i])
		facts := r.Facts(e, dtype.Type{}, 3)
		if facts.Draft {
			d.addf("%s has the draft name %q instead of %q", e.Pointer, e.Name, facts.V3.Name)
		} else if strings.HasPrefix(e.Name, chain.Numcodecs) {
			d.addf("%s is %q, which is a codec of v2", e.Pointer, e.Name)
		}
		d.settings(e, facts)
		for _, m := range e.Config.Object() {
			if s, _ := facts.Setting(m.Name); s.Kind == codec.Codecs || s.Kind == codec.IndexCodecs {
				d.codecs(r, e.Pointer+"/configuration/"+m.Name, m.Value)
			}
		}
	}
}

func (d *departures) settings(e chain.Entry, facts chain.Facts) {
	for _, m := range e.Config.Object() {
		s, known := facts.Setting(m.Name)
		portable, changed := facts.Portable.Configuration[m.Name]
		text, quoted := m.Value.Text()
		n, number := m.Value.Int()
		var why string
		switch {
		case !known || changed && portable == nil:
			why = "which the codec does not have"
		case quoted && number && (s.Kind != codec.Other || s.Choices != nil):
			why = "a number as a string"
		case s.Kind == codec.Axes && quoted:
			why = "instead of a list of axes"
		case s.Choices != nil && !slices.Contains(s.Choices, text):
			why = "instead of a name"
		case s.Kind == codec.ElementSize && !s.EncodeOnly && number && n == 0:
			why = "which stands for the size of an element, and which zarr-python misreads"
		default:
			continue
		}
		d.addf("the codec %q at %s has %q: %s, %s", e.Name, e.Pointer, m.Name, jsondoc.Brief(m.Value), why)
	}
}

func (d *departures) fill(l *layout.Layout) {
	v, format := l.Node.Doc.Get("fill_value"), l.Node.Format
	if format == 2 && (v.IsNull() || l.Type.Size() == 0) || standardFill(l.Type, v.Strict(), format) {
		return // v2 does not say what the fill value of Python objects is
	}
	if standard, err := element.FormatFill(l.Type, l.Fill, format); err == nil {
		d.addf("fill_value is %s instead of %s", jsondoc.Brief(v), jsondoc.Brief(standard))
	}
}

// standardFill reports whether a fill value that has been accepted has a form that is specified.
func standardFill(t dtype.Type, v jsondoc.Value, format int) bool {
	text, quoted := v.Text()
	switch t.Kind() {
	case dtype.KindBool:
		return string(v) == "true" || string(v) == "false"
	case dtype.KindInt, dtype.KindUint:
		return isInteger(v)
	case dtype.KindDatetime, dtype.KindTimedelta:
		return isInteger(v) || text == "NaT"
	case dtype.KindFloat:
		special := slices.Contains([]string{"NaN", "Infinity", "-Infinity"}, text) || format == 3 && strings.HasPrefix(text, "0x")
		return special || v[0] == '-' || '0' <= v[0] && v[0] <= '9'
	case dtype.KindComplex:
		parts := v.List()
		return len(parts) == 2 && standardFill(t.Elem(), parts[0], format) && standardFill(t.Elem(), parts[1], format)
	case dtype.KindString, dtype.KindFixedString:
		return quoted
	}
	b, err := base64.StdEncoding.DecodeString(text)
	if format == 2 {
		return err == nil && len(b) == t.Size()
	}
	return quoted && err == nil || v.IsObject() || v.IsList() && t.Kind() != dtype.KindStruct
}
