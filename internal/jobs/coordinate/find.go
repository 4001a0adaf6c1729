// Package coordinate finds and reads the arrays that say where and when another's values are,
// and picks positions by them.
package coordinate

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/meta"
)

// maxClimb bounds the groups above an array in which a name is looked for.
const maxClimb = 16

// A Finder looks around one node. It opens each group above that once, and asks each for a name
// once. It is not safe for concurrent use.
type Finder struct {
	node   *core.Node
	groups []*core.Node // the nearest first; the last is nil once there are no more
	found  map[string]found
}

// found is an array, or nil.
type found struct {
	node *core.Node
	// own says that it is in the nearest group, and that this is one by its documents. Any other may
	// have the name by chance.
	own bool
}

// Around returns the finder for an array, or for the members of a group.
func Around(n *core.Node) *Finder {
	f := &Finder{node: n, found: map[string]found{}}
	if !n.Entry().Array {
		f.groups = []*core.Node{n}
	}
	return f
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

// Array returns the array that a link names, or nil: for a bare name, that in the nearest group that has one.
func (f *Finder) Array(ctx context.Context, name string) (*core.Node, error) {
	if _, known := f.found[name]; !known {
		result, err := f.search(ctx, name)
		if err != nil {
			return nil, err
		}
		f.found[name] = result
	}
	return f.found[name].node, nil
}

func (f *Finder) search(ctx context.Context, name string) (found, error) {
	level, bare := 0, !strings.Contains(name, "/")
	if !bare {
		// A path from the root is tried in each group, since the dataset may have been put into another.
		bare = strings.HasPrefix(name, "/")
		for name = strings.TrimPrefix(path.Clean(name), "/"); strings.HasPrefix(name, "../"); level++ {
			name = name[len("../"):]
		}
	}
	if clean, err := meta.CleanPath(name); err != nil || clean != name || name == "" {
		return found{}, nil //nolint:nilerr // no array has such a name
	}
	for ; ; level++ {
		group, err := f.group(ctx, level)
		if group == nil {
			return found{}, err
		}
		switch n, err := group.Guess(ctx, name); {
		case n != nil && n.Entry().Array:
			return found{n, level == 0 && group.Entry().Doc != nil}, nil
		case err != nil || !bare:
			return found{}, err
		}
	}
}

// Dimension returns the coordinate of a dimension, or nil if it has none. It fails for one of
// another length in the array's own group. A negative length stands for any.
func (f *Finder) Dimension(ctx context.Context, name string, length int64) (*core.Node, error) {
	if strings.Contains(name, "/") {
		return nil, nil
	}
	n, err := f.Array(ctx, name)
	if n == nil || !convention.Labels(n.Layout(), name) {
		return nil, err
	}
	return f.withLength(ctx, name, length)
}

// withLength returns a coordinate that has been found, if it has the length of its dimension.
func (f *Finder) withLength(ctx context.Context, name string, length int64) (*core.Node, error) {
	n := f.found[name].node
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
	if !f.found[name].own {
		return nil, ctx.Err() // a group can have a dimension of its own with the name of one above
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
	if len(l.Shape) >= 2 && len(alone.Marks) > 0 && alone.Changes() && (l.Node.Format == 2 || !element.IsMark(alone.Marks[0].Bytes)) {
		around.Group, err = f.documents(ctx, 0)
		if err == nil && !l.NullFill && !element.IsMark(l.Fill.Bytes) {
			around.Above, err = f.documents(ctx, 1)
		}
	}
	// Bounds have one more axis than their coordinate, and may have its units without its calendar.
	if rank := len(l.Shape); err == nil && (rank == 1 || rank == 2) && l.Shape[rank-1] == 2 && len(l.DimensionNames) == rank &&
		(alone.Units == "" || alone.Clock != nil || alone.NoClock != nil) {
		around.Coordinate, err = f.bounded(ctx)
	}
	if err != nil {
		return alone, err
	}
	return convention.Coding(l, around)
}

func (f *Finder) documents(ctx context.Context, level int) (*meta.Node, error) {
	group, err := f.group(ctx, level)
	if group == nil {
		return nil, err
	}
	return group.Entry().Node, nil
}

// bounded returns the coordinate whose bounds the array holds, or nil. Only that says so, and a
// web server lists no names, so it is first guessed: "time" for the first dimension, or for "time_bnds".
func (f *Finder) bounded(ctx context.Context) (*meta.Node, error) {
	own, dimensions := f.node.Name(), f.node.Layout().DimensionNames
	for _, name := range append([]string{own[:max(strings.LastIndexByte(own, '_'), 0)]}, dimensions[:len(dimensions)-1]...) {
		owner, err := f.Array(ctx, name)
		if err != nil {
			return nil, err
		} else if owner != nil && f.isBoundsOf(owner) {
			return owner.Entry().Node, nil
		}
	}
	// A scalar coordinate has no dimension to go by. Any pair of numbers is not worth a listing.
	if len(dimensions) > 1 || !strings.Contains(own, "bound") && !strings.Contains(own, "bnd") {
		return nil, nil
	}
	group, err := f.group(ctx, 0)
	if group == nil || group.Entry().Doc == nil {
		return nil, err
	}
	for _, m := range group.Members(ctx) {
		if m.Node != nil && f.isBoundsOf(m.Node) {
			return m.Node.Entry().Node, nil
		}
	}
	return nil, ctx.Err()
}

// isBoundsOf reports whether a coordinate names the finder's array as its bounds.
func (f *Finder) isBoundsOf(coordinate *core.Node) bool {
	return slices.Contains(convention.Links(coordinate.Entry().Node), role.Link{Name: f.node.Name(), Role: role.Bounds})
}
