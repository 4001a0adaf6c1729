package join

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
)

// dimensions returns a name, or "", for each axis.
func dimensions(l *layout.Layout) []string {
	if l.DimensionNames == nil {
		return make([]string, len(l.Shape))
	}
	return l.DimensionNames
}

// compareStructure fails unless a source has the members of the reference, with the same dimensions.
func (e *examination) compareStructure(c *contents) error {
	for _, m := range e.Members {
		n := c.nodes[m.Name]
		switch {
		case n == nil:
			return fmt.Errorf("it lacks %s", m)
		case n.Entry().Array != m.Node.Array:
			return fmt.Errorf("%s is an array in one, and a group in the other", cmp.Or(m.Name, "the root"))
		case !m.Node.Array:
			continue
		}
		l, other := n.Layout(), e.reference.nodes[m.Name].Layout()
		if names, others := c.dimensions(m.Name, l), m.Dimensions; !slices.Equal(names, others) {
			return fmt.Errorf("%s has the dimensions %q, and not %q", m, names, others)
		}
		for axis, length := range l.Shape {
			if axis != m.Axis && length != other.Shape[axis] {
				return fmt.Errorf("%s has %d positions along %s, and not %d", m, length, cmp.Or(m.Dimensions[axis], fmt.Sprint("axis ", axis)), other.Shape[axis])
			}
		}
	}
	for _, name := range c.names {
		if e.reference.nodes[name] == nil {
			return fmt.Errorf("it has %s, which the other lacks", name)
		}
	}
	return nil
}

// checkLengths fails if the arrays that share the dimension differ in its length, as after an
// unfinished append: all that follows would be out of step.
func (e *examination) checkLengths(c *contents) error {
	type holder struct {
		member *Member
		length int64
	}
	first := map[string]holder{} // by the group that the dimension belongs to
	for _, m := range e.Members {
		if !m.Node.Array || m.Axis < 0 {
			continue
		}
		at := m.Name
		if coordinate, ok := c.roles.Coordinate(m.Name, e.opts.Dimension); ok {
			at = coordinate
		}
		group, _ := meta.Split(at)
		length := c.nodes[m.Name].Layout().Shape[m.Axis]
		if other, seen := first[group]; !seen {
			first[group] = holder{m, length}
		} else if other.length != length {
			return fmt.Errorf("%s has %d positions along %s, where %s has %d", m, length, e.opts.Dimension, other.member, other.length)
		}
	}
	return nil
}
