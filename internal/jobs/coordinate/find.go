// Package coordinate finds and reads the arrays that say where and when another's values are,
// and picks positions by them.
package coordinate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
)

// maxClimb bounds the groups above an array in which a name is looked for.
const maxClimb = 16

// A Finder looks around one node. It opens each group above that once. It is not safe for concurrent use.
type Finder struct {
	node   *core.Node
	groups []*core.Node // the nearest first; the last is nil once there are no more
}

// Around returns the finder for an array, or for the members of a group.
func Around(n *core.Node) *Finder {
	if n.Entry().Array {
		return &Finder{node: n}
	}
	return &Finder{node: n, groups: []*core.Node{n}}
}

// group returns the group that is a number of levels above the nearest, or nil.
func (f *Finder) group(ctx context.Context, level int) (*core.Node, error) {
	for len(f.groups) <= level {
		below := f.node
		if len(f.groups) > 0 {
			below = f.groups[len(f.groups)-1]
		}
		if below == nil || level >= maxClimb {
			return nil, nil
		}
		above, err := below.Parent(ctx)
		if err != nil {
			return nil, err
		}
		f.groups = append(f.groups, above)
	}
	return f.groups[level], nil
}

// Array returns the array of a name in the nearest group that has one, or nil.
func (f *Finder) Array(ctx context.Context, name string) (*core.Node, error) {
	if clean, err := meta.CleanPath(name); err != nil || clean != name || name == "" || strings.Contains(name, "/") {
		return nil, nil //nolint:nilerr // no array has such a name
	}
	for level := 0; ; level++ {
		group, err := f.group(ctx, level)
		if group == nil {
			return nil, err
		}
		switch n, err := group.Child(ctx, name); {
		case core.IsUnseen(err):
		case err != nil:
			return nil, err
		case n.Entry().Array:
			return n, nil
		}
	}
}

// Dimension returns the coordinate of a dimension, or nil if it has none. It fails for one of another length.
func (f *Finder) Dimension(ctx context.Context, name string, length int64) (*core.Node, error) {
	n, err := f.Array(ctx, name)
	if n == nil || !convention.Labels(n.Layout(), name) {
		return nil, err
	}
	return withLength(ctx, n, length)
}

// withLength returns a coordinate that has the length of its dimension, unless that is negative.
func withLength(ctx context.Context, n *core.Node, length int64) (*core.Node, error) {
	if length < 0 || n.Layout().Shape[0] == length {
		return n, nil
	}
	// Consolidated metadata may be behind the array's own document.
	e := n.Entry()
	if docs, err := n.Env().Tree.OwnDocuments(ctx, e.Path, e.Format); err == nil && docs != nil && docs.Array {
		if now := n.Env().Node(e.With(docs)); len(now.Layout().Shape) > 0 && now.Layout().Shape[0] == length {
			return now, nil
		}
	}
	return nil, fmt.Errorf("the coordinate %s has %d values for a dimension of %d: an append may be unfinished", e.Path, n.Layout().Shape[0], length)
}

// Coding returns how the numbers of the finder's array stand for values. It makes requests only if
// the array may be a level of an image, or the bounds of a coordinate.
func (f *Finder) Coding(ctx context.Context) (coding.Coding, error) {
	l := f.node.Layout()
	var around convention.Surroundings
	alone, err := convention.Coding(l, around)
	if err != nil {
		return alone, err
	}
	if l.Node.Format == 2 && len(l.Shape) >= 2 && len(alone.Marks) > 0 && alone.Changes() {
		group, err := f.group(ctx, 0)
		if err != nil {
			return alone, err
		} else if group != nil {
			around.Group = group.Entry().Node
		}
	}
	if len(l.DimensionNames) == 2 && l.Shape[1] == 2 && alone.Units == "" {
		owner, err := f.Array(ctx, l.DimensionNames[0])
		if err != nil {
			return alone, err
		} else if owner != nil && slices.Contains(convention.Links(owner.Entry().Node), role.Link{Name: f.node.Name(), Role: role.Bounds}) {
			around.Coordinate = owner.Entry().Node
		}
	}
	return convention.Coding(l, around)
}
