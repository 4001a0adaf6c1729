package foreign

import (
	"slices"

	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/element"
)

// An Array is what the v3 document of an array says.
type Array struct {
	Shape, ChunkShape []int64
	Dimensions        []string // nil, or "" for an axis without a name
	Attributes        jsondoc.Object

	Type      dtype.Type
	BigEndian bool
	Fill      dtype.Values
	// Order, if set, has the axes as they follow each other in a stored chunk.
	Order []int
	// Codecs are those after the serializer. One that no registry has refuses the array by its name.
	Codecs []codec.Config

	// RefusedType and RefusedStorage name what Zarr has no form for. The document
	// has them as extensions, so the array can be inspected, and a read is refused by that name.
	RefusedType, RefusedStorage string
}

// Node returns the node of the array, whose chunks are looked up when one is first needed.
func (a Array) Node(chunks Lazy[Chunks]) (*Node, error) { return a.node(Once(chunks), nil) }

// Indexed is Node for chunks that are looked up one by one.
func (a Array) Indexed(index Index) (*Node, error) { return a.node(nil, index) }

func (a Array) node(chunks Lazy[Chunks], index Index) (_ *Node, err error) {
	dataType, fill := jsondoc.Of(a.RefusedType), jsondoc.Of(0)
	if a.RefusedType == "" {
		dataType = jsondoc.Of(a.Type)
		if fill, err = element.FormatFill(a.Type, a.Fill, 3); err != nil {
			return nil, err
		}
	}
	grid := codec.Config{Name: "regular", Configuration: map[string]any{"chunk_shape": append([]int64{}, a.ChunkShape...)}}
	doc := jsondoc.Object{
		{Name: "zarr_format", Value: jsondoc.Of(3)},
		{Name: "node_type", Value: jsondoc.Of("array")},
		{Name: "shape", Value: jsondoc.Of(append([]int64{}, a.Shape...))},
		{Name: "data_type", Value: dataType},
		{Name: "chunk_grid", Value: jsondoc.Of(grid)},
		{Name: "chunk_key_encoding", Value: jsondoc.Of(codec.Config{Name: "default"})},
		{Name: "fill_value", Value: fill},
		{Name: "codecs", Value: a.codecs()},
	}
	if a.RefusedStorage != "" {
		doc = doc.With("storage_transformers", jsondoc.Of([]codec.Config{{Name: a.RefusedStorage}}))
	}
	if len(a.Dimensions) > 0 {
		names := make([]any, len(a.Dimensions))
		for i, name := range a.Dimensions {
			if name != "" {
				names[i] = name
			}
		}
		doc = doc.With("dimension_names", jsondoc.Of(names))
	}
	if len(a.Attributes) > 0 {
		doc = doc.With("attributes", a.Attributes.Value())
	}
	n := &Node{Document: doc.Value(), Rank: len(a.Shape)}
	if a.RefusedType == "" && a.RefusedStorage == "" {
		n.Chunks, n.Index = chunks, index
	}
	return n, nil
}

// codecs keeps an empty configuration, which zarr-python insists on for some.
func (a Array) codecs() jsondoc.Value {
	var list []jsondoc.Value
	chain := append([]codec.Config{a.serializer()}, a.Codecs...)
	if !slices.IsSorted(a.Order) {
		chain = slices.Insert(chain, 0, codec.Config{Name: "transpose", Configuration: map[string]any{"order": a.Order}})
	}
	for _, c := range chain {
		entry := jsondoc.Object{{Name: "name", Value: jsondoc.Of(c.Name)}}
		if c.Configuration != nil {
			entry = entry.With("configuration", jsondoc.Of(c.Configuration))
		}
		list = append(list, entry.Value())
	}
	return jsondoc.ListOf(list...)
}

func (a Array) serializer() codec.Config {
	switch {
	case a.Type == dtype.String:
		return codec.Config{Name: "vlen-utf8", Configuration: map[string]any{}}
	case a.RefusedType != "" || element.BigEndian(a.Type).IsLittle():
		return codec.Config{Name: "bytes"}
	case a.BigEndian:
		return codec.Config{Name: "bytes", Configuration: map[string]any{"endian": "big"}}
	}
	return codec.Config{Name: "bytes", Configuration: map[string]any{"endian": "little"}}
}
