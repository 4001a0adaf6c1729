package diff

import (
	"encoding/json"
	"slices"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/layout"
)

// compareAttributes compares what the attributes mean, so xarray's two spellings agree.
func (p *Pair) compareAttributes() {
	a, namesA := attributesOf(p.nodes[0])
	b, namesB := attributesOf(p.nodes[1])
	if !slices.Equal(namesA, namesB) {
		p.addf("dimension names: %s != %s", jsondoc.Brief(jsondoc.Of(namesA)), jsondoc.Brief(jsondoc.Of(namesB)))
	}
	if p.sameMissingValue() {
		delete(a, blueprint.MissingValue)
		delete(b, blueprint.MissingValue)
	}
	for _, name := range jsondoc.ChangedMembers(a, b) {
		switch x, y := a[name], b[name]; {
		case x == nil:
			p.addf("attribute %q: only in %s", name, p.names[1])
		case y == nil:
			p.addf("attribute %q: only in %s", name, p.names[0])
		default:
			p.addf("attribute %q: %s != %s", name, jsondoc.Brief(x), jsondoc.Brief(y))
		}
	}
}

// attributesOf returns a node's attributes and its dimension names, wherever it keeps those.
func attributesOf(n *core.Node) (attrs map[string]jsondoc.Value, names []string) {
	attrs = n.Entry().Attributes().Map()
	if !n.Entry().Array {
		return attrs, nil
	}
	names = n.Layout().DimensionNames
	// v3 has a field for them, but a plain conversion leaves the attribute.
	var listed []string
	if v := attrs[layout.V2Dimensions]; v.IsList() && json.Unmarshal(v, &listed) == nil && len(listed) == len(n.Layout().Shape) {
		if names == nil || slices.Equal(names, listed) {
			names = listed
			delete(attrs, layout.V2Dimensions)
		}
	}
	if !slices.ContainsFunc(names, func(name string) bool { return name != "" }) {
		names = nil
	}
	return attrs, names
}

// sameMissingValue reports whether two arrays mark the same value as missing.
func (p *Pair) sameMissingValue() bool {
	if !p.nodes[0].Entry().Array {
		return false
	}
	var marks [2][]byte
	for i, n := range p.nodes {
		l, otherFormat := n.Layout(), p.nodes[1-i].Entry().Format
		if l.ReadError() != nil {
			return false
		}
		mark := blueprint.ParseMissing(l.Type, l.Node.Attributes().Get(blueprint.MissingValue))
		if l.Node.Format == 2 && otherFormat == 3 && !l.NullFill {
			mark = &l.Fill
		} else if mark == nil {
			return false
		}
		marks[i] = element.At(l.Type, *mark, 0)
	}
	equal := Tolerance{}.equality(p.nodes[0].Layout().Type, p.nodes[1].Layout().Type)
	return equal != nil && equal(marks[0], marks[1])
}
