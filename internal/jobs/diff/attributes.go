package diff

import (
	"context"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/blueprint"
)

// compareAttributes compares what the attributes mean, so the spellings of both versions agree.
func (p *Pair) compareAttributes(ctx context.Context) {
	a, namesA := p.attributesOf(0, p.sameElement)
	b, namesB := p.attributesOf(1, func(b, a dtype.Values) bool { return p.sameElement(a, b) })
	// A level of an image need not repeat the names of its axes.
	if namesA == nil && namesB != nil {
		namesA = p.hierarchies[0].Dimensions(ctx, p.Path)
	} else if namesB == nil && namesA != nil {
		namesB = p.hierarchies[1].Dimensions(ctx, p.Path)
	}
	if !slices.Equal(namesA, namesB) {
		p.addf("dimension names: %s != %s", jsondoc.Brief(jsondoc.Of(namesA)), jsondoc.Brief(jsondoc.Of(namesB)))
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

// attributesOf returns the attributes of one side that have to be compared, and its dimension names.
func (p *Pair) attributesOf(side int, equal func(own, other dtype.Values) bool) (map[string]jsondoc.Value, []string) {
	n := p.nodes[side]
	attrs := n.Entry().Attributes().Map()
	if !n.Entry().Array {
		return p.groupAttributes(side).Map(), nil
	}
	names, settled := convention.Compare(n.Layout(), p.nodes[1-side].Layout(), equal)
	if p.rules.Decode && p.err == nil {
		settled = append(settled, convention.Spelling(p.sides[0].coding, p.sides[1].coding)...)
	}
	for _, name := range settled {
		delete(attrs, name)
	}
	if !blueprint.Named(names) {
		return attrs, nil
	}
	return attrs, names
}

// groupAttributes returns those of one side, in a form that does not depend on its version if the other's differs.
func (p *Pair) groupAttributes(side int) jsondoc.Object {
	own, other := p.nodes[side].Entry(), p.nodes[1-side].Entry()
	attrs := own.Attributes()
	if own.Format == 2 && other.Format == 3 {
		attrs, _ = convention.ComparableGroups(attrs, other.Attributes())
	} else if own.Format == 3 && other.Format == 2 {
		_, attrs = convention.ComparableGroups(other.Attributes(), attrs)
	}
	return attrs
}

// sameElement compares an element of each array.
func (p *Pair) sameElement(a, b dtype.Values) bool {
	typeA, typeB := p.nodes[0].Layout().Type, p.nodes[1].Layout().Type
	equal := Tolerance{}.equality(typeA, typeB)
	return equal != nil && equal(element.At(typeA, a, 0), element.At(typeB, b, 0))
}
