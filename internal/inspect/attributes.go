package inspect

import (
	"encoding/base64"
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/jsondoc"
	"github.com/zarr/zarr/internal/layout"
)

// missingValue is the attribute in which xarray marks missing values in v3. In v2 it uses the fill value.
const missingValue = "_FillValue"

// compareAttributes compares what the attributes mean, so xarray's two spellings agree.
func (p *pair) compareAttributes() {
	a, namesA := attributesOf(p.nodes[0])
	b, namesB := attributesOf(p.nodes[1])
	if !slices.Equal(namesA, namesB) {
		p.addf("dimension names: %s != %s", brief(jsondoc.Of(namesA)), brief(jsondoc.Of(namesB)))
	}
	if p.sameMissingValue() {
		delete(a, missingValue)
		delete(b, missingValue)
	}
	for _, name := range changedMembers(a, b) {
		switch x, y := a[name], b[name]; {
		case x == nil:
			p.addf("attribute %q: only in %s", name, p.sides[1].Name)
		case y == nil:
			p.addf("attribute %q: only in %s", name, p.sides[0].Name)
		default:
			p.addf("attribute %q: %s != %s", name, brief(x), brief(y))
		}
	}
}

// changedMembers returns the sorted names that only one object has, or that have other values.
func changedMembers(a, b map[string]jsondoc.Value) []string {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(name string) bool {
		return a[name] != nil && b[name] != nil && jsondoc.Equal(a[name], b[name])
	})
}

// brief returns the start of a value.
func brief(v jsondoc.Value) string {
	const most = 100
	text := []rune(string(v.Compact()))
	if len(text) > most {
		return string(text[:most]) + "..."
	}
	return string(text)
}

// attributesOf returns a node's attributes and its dimension names, wherever it keeps those.
func attributesOf(n *core.Node) (attrs map[string]jsondoc.Value, names []string) {
	attrs = n.Entry().Attributes().Map()
	if !n.Entry().Array {
		return attrs, nil
	}
	names = n.Layout().DimensionNames
	repeated := jsondoc.Equal(attrs[layout.V2Dimensions], jsondoc.Of(append([]string{}, names...)))
	if repeated || n.Entry().Format == 2 && names != nil {
		delete(attrs, layout.V2Dimensions)
	}
	if !slices.ContainsFunc(names, func(name string) bool { return name != "" }) {
		names = nil
	}
	return attrs, names
}

// sameMissingValue reports whether two arrays mark the same value as missing.
func (p *pair) sameMissingValue() bool {
	if !p.nodes[0].Entry().Array {
		return false
	}
	var marks [2][]byte
	for i, n := range p.nodes {
		l, otherFormat := n.Layout(), p.nodes[1-i].Entry().Format
		if l.ReadError() != nil {
			return false
		}
		mark, ok := l.Fill, l.Node.Format == 2 && otherFormat == 3 && !l.NullFill
		if v := l.Node.Attributes().Get(missingValue); !v.IsNull() {
			mark, ok = parseMissingValue(l.Type, v)
		}
		if !ok {
			return false
		}
		marks[i] = elementBytes(l.Type, mark, 0)
	}
	equal := Tolerance{}.equality(p.nodes[0].Layout().Type, p.nodes[1].Layout().Type)
	return equal != nil && equal(marks[0], marks[1])
}

// parseMissingValue reads the attribute, in which a float may be the base64 of a float64.
func parseMissingValue(t dtype.Type, v jsondoc.Value) (dtype.Values, bool) {
	plain := func(v jsondoc.Value) jsondoc.Value {
		text, _ := v.Text()
		if b, err := base64.StdEncoding.DecodeString(text); err == nil && len(b) == 8 {
			x := math.Float64frombits(binary.LittleEndian.Uint64(b))
			if number, err := element.Scalar(dtype.Float64, x); err == nil {
				return element.AppendJSON(nil, dtype.Float64, number, 0)
			}
		}
		return v
	}
	if parts := v.List(); t.Kind() == dtype.KindComplex && len(parts) == 2 {
		v = jsondoc.ListOf(plain(parts[0]), plain(parts[1]))
	} else if t.Kind() == dtype.KindFloat {
		v = plain(v)
	}
	mark, err := element.ParseFill(t, v, 3, element.Order{})
	return mark, err == nil
}
