package transfer

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
)

// findRoles works out what the arrays of the source are to each other. A node that does not open is nil in p.sources.
func (p *Plan) findRoles(found []core.Found) {
	p.sources = map[string]*core.Node{}
	groups, arrays := map[string]*meta.Node{}, map[string]*layout.Layout{}
	for _, f := range found {
		switch p.sources[f.Name] = f.Node; {
		case f.Err != nil:
			p.sources[f.Name] = nil
		case f.Node.Entry().Array:
			arrays[f.Name] = f.Node.Layout()
		default:
			groups[f.Name] = f.Node.Entry().Node
		}
	}
	p.dataset = convention.NewDataset(groups, arrays)
}

// wanted returns those of the source's nodes that Options.Variables names, or that those need.
func (p *Plan) wanted(found []core.Found) ([]core.Found, error) {
	if p.opts.Variables == nil {
		return found, nil
	} else if root := p.sources[""]; root != nil && root.Entry().Array {
		return nil, errors.New("Options.Variables is for a group, and the source is one array")
	}
	kept := map[string]bool{"": true}
	for _, name := range p.opts.Variables {
		path, err := p.variable(name)
		if err != nil {
			return nil, err
		}
		for _, f := range found {
			if meta.Contains(path, f.Name) {
				p.keep(kept, f.Name)
			}
		}
	}
	p.keepListed(kept)
	// A node that does not open may be a coordinate of one that is kept.
	needed := func(f core.Found) bool { return kept[f.Name] || f.Err != nil && p.isNamed(kept, f.Name) }
	return slices.DeleteFunc(slices.Clone(found), func(f core.Found) bool { return !needed(f) }), nil
}

// variable returns the path of the node that an option names.
func (p *Plan) variable(name string) (string, error) {
	path := strings.Trim(name, "/")
	if _, exists := p.sources[path]; exists && path != "" {
		return path, nil
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(p.sources)), func(path string) bool { return path == "" || !p.dataset.IsData(path) })
	const most = 20
	if len(names) > most {
		return "", fmt.Errorf("there is no variable %q among %q and %d more", name, names[:most], len(names)-most)
	}
	return "", fmt.Errorf("there is no variable %q among %q", name, names)
}

// keep adds a node, the groups above it, and the arrays that say where and when its values are.
func (p *Plan) keep(kept map[string]bool, path string) {
	if kept[path] {
		return
	}
	kept[path] = true
	group, _ := meta.Split(path)
	p.keep(kept, group)
	if n := p.sources[path]; n == nil || !n.Entry().Array {
		return
	}
	for _, link := range p.dataset.Links(path) {
		if link.Role != role.Ancillary {
			p.keep(kept, link.Name)
		}
	}
}

// keepListed adds the coordinates that groups list, unless they have dimensions that nothing kept has.
func (p *Plan) keepListed(kept map[string]bool) {
	var dimensions, groups []string
	for path := range kept {
		if n := p.sources[path]; n != nil && n.Entry().Array {
			dimensions = append(dimensions, n.Layout().DimensionNames...)
		} else if n != nil {
			groups = append(groups, path)
		}
	}
	for _, group := range groups {
		for _, link := range p.dataset.Links(group) {
			if !slices.ContainsFunc(p.sources[link.Name].Layout().DimensionNames, func(name string) bool { return !slices.Contains(dimensions, name) }) {
				p.keep(kept, link.Name)
			}
		}
	}
}

// isNamed reports whether a kept array has a dimension or a link with the name of the node at path.
func (p *Plan) isNamed(kept map[string]bool, path string) bool {
	_, name := meta.Split(path)
	for path := range kept {
		if n := p.sources[path]; n != nil && n.Entry().Array && (slices.Contains(n.Layout().DimensionNames, name) ||
			slices.ContainsFunc(convention.Links(n.Entry().Node), func(l role.Link) bool { return l.Name == name && l.Role != role.Ancillary })) {
			return true
		}
	}
	return false
}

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
