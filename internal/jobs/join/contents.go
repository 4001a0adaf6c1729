package join

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/jobs/coordinate"
)

// contents is what an open source holds.
type contents struct {
	root    *core.Node
	nodes   map[string]*core.Node // those that are wanted
	names   []string              // of those, each group before its members
	chosen  []core.Found
	leftOut map[string]bool
	roles   *convention.Dataset
	album   *convention.Album
	images  map[string]*multiscale.Image // by their groups, with the levels that are wanted
	// axes are the names of the dimensions of a root that is an array, which may be those of an image around it.
	axes []string
	// hasDimension says that some array, wanted or not, has the dimension of the join.
	hasDimension bool
}

// open returns the root of a source, under the budget that all share.
func (d *Dataset) open(ctx context.Context, s *source) (*core.Node, error) {
	n, err := s.Open(ctx)
	if err != nil {
		return nil, err
	}
	env := core.NewEnv(n.Env().Tree.Store, n.Env().Options)
	if d.budget == nil { // the first source is opened before all others
		d.budget, d.options = env.Tree.Budget, env.Options
	}
	env.Tree.Budget = d.budget
	if n, err = env.Node(n.Entry()).AsStored(ctx); err != nil {
		return nil, s.blame(err)
	}
	return n, nil
}

// load opens a source, and finds the nodes that are joined.
func (d *Dataset) load(ctx context.Context, s *source) (*contents, error) {
	root, err := d.open(ctx, s)
	if err != nil {
		return nil, err
	}
	c, err := d.contentsOf(ctx, root)
	return c, s.blame(err)
}

func (d *Dataset) contentsOf(ctx context.Context, root *core.Node) (_ *contents, err error) {
	found := root.Snapshot(ctx)
	chosen := found
	if d.opts.Choose != nil {
		if chosen, err = d.opts.Choose(found); err != nil {
			return nil, err
		}
	}
	c := &contents{nodes: map[string]*core.Node{}, leftOut: map[string]bool{}}
	wanted := map[string]bool{}
	for _, f := range chosen {
		wanted[f.Name] = true
	}
	if found[0].Err == nil && root.Entry().Array {
		coordinates, err := d.coordinatesOf(ctx, found[0].Node)
		if err != nil {
			return nil, err
		}
		for _, f := range coordinates {
			found, wanted[f.Name] = append(found, f), true
		}
	}
	c.roles = core.DatasetOf(core.ByName(found))
	if err := d.findImages(c, wanted); err != nil {
		return nil, err
	} else if found[0].Err == nil && root.Entry().Array {
		c.axes = coordinate.Around(found[0].Node).Dimensions(ctx)
	}
	c.hasDimension = slices.ContainsFunc(found, func(f core.Found) bool {
		return f.Err == nil && f.Node.Entry().Array && d.axisOf(f.Name, c.dimensions(f.Name, f.Node.Layout())) >= 0
	})
	for _, f := range found {
		// The coordinate gives the order, and so is needed whatever is wanted.
		owner, _ := c.roles.Bounded(f.Name)
		group, _ := meta.Split(f.Name)
		orders := wanted[group] && f.Err == nil && f.Node.Entry().Array && (d.isNamed(f.Name) || d.isNamed(owner))
		if !wanted[f.Name] && !orders {
			c.leftOut[f.Name] = true
			continue
		}
		if f.Err != nil {
			return nil, f.Err
		} else if err := cmp.Or(f.Node.Check(), f.Node.Entry().CheckAttributes()); err != nil {
			return nil, err
		}
		c.nodes[f.Name], c.names = f.Node, append(c.names, f.Name)
	}
	c.root = c.nodes[""]
	c.chosen = chosen
	return c, nil
}

// coordinatesOf returns those of an array that are in the groups around it.
func (d *Dataset) coordinatesOf(ctx context.Context, array *core.Node) (found []core.Found, err error) {
	names, finder := slices.Clone(array.Layout().DimensionNames), coordinate.Around(array)
	for _, link := range convention.Links(array.Entry().Node) {
		if link.Role == role.Coordinate {
			names = append(names, link.Name)
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		n, err := finder.Array(ctx, name)
		if err != nil {
			return nil, err
		} else if n == nil {
			continue
		}
		// Of those that the array lists, only one that may give the order matters: the result cannot hold them.
		if own := n.Snapshot(ctx)[0]; name == d.opts.Dimension && isScalar(n.Layout()) || convention.Labels(n.Layout(), name) {
			own.Name = name
			found = append(found, own)
		}
	}
	return found, nil
}

// isNamed reports whether the node at a path has the name of the dimension.
func (d *Dataset) isNamed(path string) bool {
	_, name := meta.Split(path)
	return name == d.opts.Dimension
}

// isScalar reports whether an array has one value, which may be a row of characters.
func isScalar(l *layout.Layout) bool {
	return len(l.Shape) == 0 || len(l.Shape) == 1 && element.IsCharacter(l.Type)
}

// dimensions returns a name, or "", for each axis of the array at a path.
func (c *contents) dimensions(path string, l *layout.Layout) []string {
	if names := c.album.Axes(path); names != nil {
		return names
	} else if path == "" && c.axes != nil {
		return c.axes
	}
	return dimensions(l)
}

// axisOf returns that of the named axes of the array at a path which is the dimension, or -1.
func (d *Dataset) axisOf(path string, names []string) int {
	axis := slices.Index(names, d.opts.Dimension)
	if number, err := strconv.Atoi(d.opts.Dimension); axis < 0 && path == "" && err == nil && number >= 0 && number < len(names) {
		return number
	}
	return axis
}

func (c *contents) coding(ctx context.Context, name string) (coding.Coding, error) {
	if name == "" {
		return coordinate.Around(c.root).Coding(ctx)
	}
	return c.roles.Coding(name)
}

// findMembers takes the members of the whole from one source, and says along which axis each is joined.
func (d *Dataset) findMembers(c *contents) error {
	if number, err := strconv.Atoi(d.opts.Dimension); err == nil {
		if l := c.root.Layout(); !c.hasDimension {
			return fmt.Errorf("there is no axis %d to join along: a number is for an axis that single arrays have, and a new axis needs a name", number)
		} else if c.root.Entry().Array && l.DimensionNames != nil {
			d.opts.Dimension = cmp.Or(l.DimensionNames[d.axisOf("", l.DimensionNames)], d.opts.Dimension)
		}
	}
	d.byName = map[string]*Member{}
	for i, name := range c.names {
		m := &Member{Name: name, Node: c.nodes[name].Entry().Node, Axis: Static, dataset: d, number: i}
		d.Members, d.byName[name] = append(d.Members, m), m
	}
	for _, m := range d.Members {
		if !m.Node.Array {
			continue
		}
		l := c.nodes[m.Name].Layout()
		owner, _ := c.roles.Bounded(m.Name)
		if owner != "" {
			m.owner = d.byName[owner]
		}
		own := d.isNamed(m.Name) || d.isNamed(owner) || m.Name == "" && c.root.Name() == d.opts.Dimension
		m.data = c.roles.IsData(m.Name) && !own
		m.Dimensions = c.dimensions(m.Name, l)
		_, inImage := c.album.Holder(m.Name)
		switch axis := d.axisOf(m.Name, m.Dimensions); {
		case axis >= 0 && slices.Contains(m.Dimensions[axis+1:], d.opts.Dimension):
			return fmt.Errorf("%s has the dimension %s twice, so it cannot be joined along that", m, d.opts.Dimension)
		case axis >= 0:
			m.Axis = axis
		case c.hasDimension, inImage && !own: // where only the levels get a new axis
		case d.isNamed(m.Name) && !isScalar(l):
			return fmt.Errorf("%s is no dimension but a variable along %q: name one of those, or give the new axis another name", m, l.DimensionNames)
		case m.data || own || m.Name == "" || d.opts.Along != nil && d.opts.Along(m.Name):
			m.Axis = NewAxis
		}
	}
	for _, m := range d.Members {
		if err := d.placeLevels(c, m.Name); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(d.Members, (*Member).isJoined) {
		return errors.New("it has no array to join")
	}
	return nil
}
