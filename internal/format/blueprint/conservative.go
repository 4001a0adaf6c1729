package blueprint

import (
	"slices"
	"strings"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/meta"
)

// Conservative respells a document that a user has given in the forms that every reader
// takes. It changes no meaning, and keeps all that it does not know.
func Conservative(r chain.Registry, n *meta.Node) *meta.Node {
	doc := n.Doc
	if fill := doc.Get("fill_value"); fill != nil {
		doc = doc.With("fill_value", fill.Strict())
	}
	doc = withLists(doc, "shape", "chunks")
	if n.Format == 2 {
		if n.Array && len(doc.Get("filters").List()) == 0 && (doc.Get("filters").IsNull() || doc.Get("filters").IsList()) {
			doc = doc.With("filters", jsondoc.Value("null"))
		}
		for _, m := range object("order", "C", "compressor", nil, "fill_value", nil) {
			if n.Array && doc.Get(m.Name) == nil {
				doc = doc.With(m.Name, m.Value)
			}
		}
		return &meta.Node{Format: 2, Array: n.Array, Doc: doc, Attrs: n.Attrs}
	}
	// A copy of other nodes' documents would describe nodes that are not there.
	doc = slices.DeleteFunc(doc.Without("consolidated_metadata"), func(m jsondoc.Member) bool {
		optional := slices.Contains([]string{"attributes", "dimension_names", "storage_transformers"}, m.Name)
		return optional && slices.Contains([]string{"null", "[]", "{}"}, string(m.Value.Compact()))
	})
	if fill := doc.Get("fill_value"); n.Array && fill.IsNull() {
		// We read it as the default, but other readers refuse it.
		if t, err := element.ParseV3(doc.Get("data_type")); err == nil {
			fill, _ = element.FormatFill(t, element.DefaultFill(t), 3)
		}
		if fill != nil {
			doc = doc.With("fill_value", fill)
		}
	}
	for _, name := range []string{"chunk_grid", "chunk_key_encoding", "codecs", "storage_transformers"} {
		if v := doc.Get(name); v != nil {
			doc = doc.With(name, longhand(r, v))
		}
	}
	return &meta.Node{Format: 3, Array: n.Array, Doc: doc}
}

// withLists writes the named shapes as lists where they are bare numbers.
func withLists(o jsondoc.Object, names ...string) jsondoc.Object {
	for _, name := range names {
		if v := o.Get(name); v != nil {
			o = o.With(name, v.Listed())
		}
	}
	return o
}

// longhand writes an extension, or each of a list, as an object without must_understand.
func longhand(r chain.Registry, v jsondoc.Value) jsondoc.Value {
	if items := v.List(); items != nil {
		for i := range items {
			items[i] = longhand(r, items[i])
		}
		return jsondoc.ListOf(items...)
	}
	members := v.Object()
	if name, ok := v.Text(); ok {
		members = object("name", name)
	} else if members == nil {
		return v
	}
	e, err := chain.ParseEntry(members.Value(), "")
	if err != nil {
		return v // binding refuses it
	}
	config := members.Get("configuration").Object()
	if e.Name == "regular" {
		config = withLists(config, "chunk_shape")
	} else if config == nil && strings.HasPrefix(e.Name, chain.Numcodecs) {
		config = jsondoc.Object{} // zarr-python insists on one
	}
	for _, s := range r.Facts(e, dtype.Type{}, 3).Settings {
		if _, isList := e.Inner(s); isList {
			config = config.With(s.Name, longhand(r, e.Get(s.Name)))
		} else if s.Kind == codec.CellShape {
			config = withLists(config, s.Name)
		} else if e.Get(s.Name) == nil && s.Initial != nil && s.Default != nil {
			config = config.With(s.Name, jsondoc.Of(s.Default)) // other readers insist on it
		}
	}
	if config != nil {
		members = members.With("configuration", config.Value())
	}
	return members.Without("must_understand").Value()
}
