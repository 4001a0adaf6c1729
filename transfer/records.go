package transfer

import (
	"context"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd/index"
)

// planLinks keeps the lists of coordinates true: one that is left out leaves its group's, and one
// that loses its axis, and so is no longer known by its name, joins those of the arrays that had it.
func (p *Plan) planLinks() {
	copied := map[string]*node{}
	for _, n := range p.nodes {
		copied[n.name] = n
	}
	edit := func(n *node, change func(jsondoc.Object) jsondoc.Object) {
		if after := change(n.Attributes()); !jsondoc.Equal(after.Value(), n.Attributes().Value()) {
			n.Node = n.WithAttributes(after)
		}
	}
	listed := map[string]bool{}
	list := func(n *node, coordinate string) {
		_, name := meta.Split(coordinate)
		edit(n, func(attrs jsondoc.Object) jsondoc.Object { return convention.AddCoordinate(attrs, name) })
		listed[coordinate] = true
	}
	var scalars []string
	for _, n := range p.nodes {
		if n.from == nil {
			edit(n, func(attrs jsondoc.Object) jsondoc.Object {
				return convention.DropCoordinates(attrs, func(name string) bool {
					return p.sources[meta.Join(n.name, name)] != nil && copied[meta.Join(n.name, name)] == nil
				})
			})
			continue
		}
		for _, pick := range n.picks {
			if !pick.Dropped || n.from.DimensionNames == nil {
				continue
			}
			if at, ok := p.dataset.Coordinate(n.name, n.from.DimensionNames[pick.Axis]); ok && at == n.name {
				scalars = append(scalars, at)
			} else if ok && p.dataset.IsData(n.name) {
				list(n, at)
			}
		}
	}
	for _, at := range scalars {
		if group, _ := meta.Split(at); !listed[at] {
			list(copied[group], at)
		}
	}
}

// planRecords lets the conventions rewrite the planned documents, now that all are known.
func (p *Plan) planRecords(ctx context.Context) error {
	copies, sources := map[string]*meta.Node{}, map[string]*meta.Node{}
	picks := map[string]index.Picks{}
	for _, n := range p.nodes {
		copies[n.name] = n.Node
		sources[n.name] = n.source.Entry().Node
		picks[n.name] = n.picks
	}
	err := convention.Copy(copies, sources, picks, func() (bool, error) { return p.env.InDataset(ctx, p.path) })
	for _, n := range p.nodes {
		n.Node = copies[n.name]
	}
	return err
}
