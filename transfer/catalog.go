package transfer

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
)

// A catalog is all of a source, copied or not, by the paths from its root.
type catalog struct {
	found   []core.Found          // each group before its members
	sources map[string]*core.Node // nil for a node that does not open
	dataset *convention.Dataset   // what the arrays are to each other
	album   *convention.Album
}

func newCatalog(found []core.Found) catalog {
	sources := core.ByName(found)
	dataset := core.DatasetOf(sources)
	for _, f := range found {
		if f.Err != nil {
			sources[f.Name] = nil
		}
	}
	return catalog{found, sources, dataset, dataset.Album()}
}

// wanted returns the nodes that are copied, given Options.Variables.
func (c catalog) wanted(variables []string) (found []core.Found, err error) {
	if found = c.found; variables != nil {
		if found, err = c.named(variables); err != nil {
			return nil, err
		}
	}
	return found, checkMembers(found)
}

// named returns the nodes at and below some paths, with those that they need.
func (c catalog) named(variables []string) ([]core.Found, error) {
	if root := c.sources[""]; root != nil && root.Entry().Array {
		return nil, errors.New("Options.Variables is for a group, and the source is one array")
	}
	kept := map[string]bool{"": true}
	for _, name := range variables {
		path, err := c.variable(name)
		if err != nil {
			return nil, err
		}
		for _, f := range c.found {
			if meta.Contains(path, f.Name) {
				c.keep(kept, f.Name)
			}
		}
	}
	c.keepListed(kept)
	// A node that does not open may be a coordinate of one that is kept.
	needed := func(f core.Found) bool { return kept[f.Name] || f.Err != nil && c.isNamed(kept, f.Name) }
	return slices.DeleteFunc(slices.Clone(c.found), func(f core.Found) bool { return !needed(f) }), nil
}

// variable returns the path of the node that an option names.
func (c catalog) variable(name string) (string, error) {
	path := strings.Trim(name, "/")
	if _, exists := c.sources[path]; exists && path != "" {
		return path, nil
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(c.sources)), func(path string) bool { return path == "" || !c.dataset.IsData(path) })
	const most = 20
	if len(names) > most {
		return "", fmt.Errorf("there is no variable %q among %q and %d more", name, names[:most], len(names)-most)
	}
	return "", fmt.Errorf("there is no variable %q among %q", name, names)
}

// keep adds a node, the groups above it, and the arrays that say where and when its values are.
func (c catalog) keep(kept map[string]bool, path string) {
	if kept[path] {
		return
	}
	kept[path] = true
	group, _ := meta.Split(path)
	c.keep(kept, group)
	if n := c.sources[path]; n == nil || !n.Entry().Array {
		return
	}
	for _, link := range c.dataset.Links(path) {
		if link.Role != role.Ancillary {
			c.keep(kept, link.Name)
		}
	}
}

// keepListed adds the coordinates that groups list, unless they have dimensions that nothing kept has.
func (c catalog) keepListed(kept map[string]bool) {
	var dimensions, groups []string
	for path := range kept {
		if n := c.sources[path]; n != nil && n.Entry().Array {
			dimensions = append(dimensions, n.Layout().DimensionNames...)
		} else if n != nil {
			groups = append(groups, path)
		}
	}
	for _, group := range groups {
		for _, link := range c.dataset.Links(group) {
			if !slices.ContainsFunc(c.sources[link.Name].Layout().DimensionNames, func(name string) bool { return !slices.Contains(dimensions, name) }) {
				c.keep(kept, link.Name)
			}
		}
	}
}

// isNamed reports whether a kept array has a dimension or a link with the name of the node at path.
func (c catalog) isNamed(kept map[string]bool, path string) bool {
	_, name := meta.Split(path)
	for path := range kept {
		if n := c.sources[path]; n != nil && n.Entry().Array && (slices.Contains(n.Layout().DimensionNames, name) ||
			slices.ContainsFunc(convention.Links(n.Entry().Node), func(l role.Link) bool { return l.Name == name && l.Role != role.Ancillary })) {
			return true
		}
	}
	return false
}

// nearest returns the source's array of a name in the group of the node at path, or in the nearest above.
func (c catalog) nearest(path, name string) *core.Node {
	for path != "" {
		path, _ = meta.Split(path)
		if n := c.sources[meta.Join(path, name)]; n != nil && n.Entry().Array {
			return n
		}
	}
	return nil
}
