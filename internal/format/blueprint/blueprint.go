// Package blueprint makes the documents of a new array, in either version, from one
// description. It holds the rules for what we write so that others can read it.
package blueprint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/codecs/sharding"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/chain"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd"
)

// A Spec describes a new array.
type Spec struct {
	Format int
	Shape  []int64
	Type   dtype.Type
	Fill   *dtype.Values // nil is null in v2, and the type's default in v3

	Chunks []int64 // nil chooses them
	Shards []int64 // nil for none

	// Lengths makes the grid rectilinear. It lists the lengths of the objects on each axis,
	// and Chunks, if set, then shards them.
	Lengths [][]int64

	// Codecs is the whole chain of one chunk, under v3 names.
	Codecs []chain.Entry

	// Registry has the descriptors of the codecs.
	Registry chain.Registry

	// KeyEncoding and Separator are "" for the defaults of the version.
	KeyEncoding, Separator string

	Dimensions []string // "" for an axis without a name
	Attributes jsondoc.Object
}

// Node returns the array's documents. It leaves it to binding to check the codecs.
func (a Spec) Node() (*meta.Node, error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	a.Chunks = a.chunks()
	c := a.catalog()
	a.Codecs = c.completeAll(c.typed(a.Codecs))
	switch a.Format {
	case 2:
		return a.v2()
	case 3:
		return a.v3()
	}
	return nil, fmt.Errorf("the Zarr format has to be 2 or 3, not %d", a.Format)
}

// chunks returns the shape of the chunks, and chooses one if a regular grid has none.
func (a *Spec) chunks() []int64 {
	switch {
	case a.Chunks != nil || a.Lengths != nil:
		return a.Chunks
	case a.Shards != nil:
		return chunksOfShard(a.Shards, a.Type)
	}
	return AutoChunks(a.Shape, a.Type)
}

func (a *Spec) catalog() catalog { return catalog{a.Registry, a.Type, a.Format} }

func (a *Spec) check() error {
	rank := len(a.Shape)
	switch {
	case a.Type.Kind() == dtype.KindInvalid:
		return errors.New("a new array needs a data type")
	case slices.ContainsFunc(a.Shape, func(n int64) bool { return n < 0 }):
		return fmt.Errorf("the shape %v has a negative length", a.Shape)
	case a.Dimensions != nil && len(a.Dimensions) != rank:
		return fmt.Errorf("there are %d dimension names for %d axes", len(a.Dimensions), rank)
	case a.Lengths != nil && a.Shards != nil:
		return errors.New("a rectilinear grid gives the lengths of the shards, so there can be no shard shape")
	}
	for i, shape := range [][]int64{a.Chunks, a.Shards} {
		if shape != nil && (len(shape) != rank || rank > 0 && slices.Min(shape) < 1) {
			return fmt.Errorf("the %s shape %v needs a positive length for each of %d axes", []string{"chunk", "shard"}[i], shape, rank)
		}
	}
	if a.Shards != nil && a.Chunks != nil {
		_, err := nd.CellCounts(a.Shards, a.Chunks)
		return err
	}
	return nil
}

// object builds a JSON object from names and values, in turn.
func object(pairs ...any) jsondoc.Object {
	var o jsondoc.Object
	for pair := range slices.Chunk(pairs, 2) {
		o = o.With(pair[0].(string), jsondoc.Of(pair[1]))
	}
	return o
}

func entry(name string, pairs ...any) chain.Entry {
	return chain.Entry{Name: name, Config: object(pairs...).Value()}
}

// ints makes nil an empty list.
func ints(lengths []int64) []int64 { return append([]int64{}, lengths...) }

func (a *Spec) v3() (*meta.Node, error) {
	dataType, err := element.V3(a.Type)
	if err != nil {
		return nil, err
	}
	fill := element.DefaultFill(a.Type)
	if a.Fill != nil {
		fill = *a.Fill
	}
	fillValue, err := element.FormatFill(a.Type, fill, 3)
	if err != nil {
		return nil, err
	}
	grid := entry("regular", "chunk_shape", ints(a.Chunks))
	if a.Shards != nil {
		grid = entry("regular", "chunk_shape", ints(a.Shards))
	} else if a.Lengths != nil {
		grid = entry("rectilinear", "kind", "inline", "chunk_shapes", runs(a.Lengths))
	}
	codecs := chain.List(a.Codecs...)
	if a.Shards != nil || a.Lengths != nil && a.Chunks != nil {
		codecs = chain.List(entry(sharding.Name, "chunk_shape", ints(a.Chunks), "codecs", codecs,
			"index_codecs", chain.List(Serializer(dtype.Uint64), entry(defaultChecksum)), "index_location", "end"))
	}
	keys := entry("default", "separator", cmp.Or(a.Separator, "/"))
	if a.KeyEncoding == "v2" {
		keys = entry("v2", "separator", cmp.Or(a.Separator, "."))
	}
	doc := object("zarr_format", 3, "node_type", "array", "shape", ints(a.Shape), "data_type", dataType,
		"chunk_grid", grid.JSON(), "chunk_key_encoding", keys.JSON(), "fill_value", fillValue, "codecs", codecs)
	return WithDimensions(&meta.Node{Format: 3, Array: true, Doc: doc}, a.Dimensions).WithAttributes(a.Attributes), nil
}

// Named reports whether any axis has a name.
func Named(dimensions []string) bool {
	return slices.ContainsFunc(dimensions, func(name string) bool { return name != "" })
}

// NamesInAttribute reports whether an array has the attribute in which v2 keeps dimension names.
func NamesInAttribute(n *meta.Node) bool { return n.Attributes().Get(layout.V2Dimensions) != nil }

// WithDimensions returns an array with other dimension names. In v2 it has all of them or none.
func WithDimensions(n *meta.Node, dimensions []string) *meta.Node {
	// Other programs keep the attribute when they migrate an array, and it must not keep the old names.
	if n.Format == 2 || NamesInAttribute(n) {
		attrs := n.Attributes().With(layout.V2Dimensions, jsondoc.Of(append([]string{}, dimensions...)))
		if slices.Contains(dimensions, "") {
			attrs = attrs.Without(layout.V2Dimensions)
		}
		n = n.WithAttributes(attrs)
	}
	switch {
	case n.Format == 2:
		return n
	case !Named(dimensions):
		return &meta.Node{Format: 3, Array: true, Doc: n.Doc.Without("dimension_names")}
	}
	names := make([]any, len(dimensions))
	for i, name := range dimensions {
		if name != "" {
			names[i] = name
		}
	}
	return n.With("dimension_names", jsondoc.Of(names))
}

// runs writes repeated lengths as [length, count].
func runs(axes [][]int64) [][]any {
	out := make([][]any, len(axes))
	for axis, lengths := range axes {
		out[axis] = []any{}
		for len(lengths) > 0 {
			n := 1
			for n < len(lengths) && lengths[n] == lengths[0] {
				n++
			}
			var item any = lengths[0]
			if n > 1 {
				item = []int64{lengths[0], int64(n)}
			}
			out[axis] = append(out[axis], item)
			lengths = lengths[n:]
		}
	}
	return out
}
