package hierarchy

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/format/meta"
)

// named returns the members that attributes name, as an image does its levels. So a
// plain web server is enough for images and plates, which are seldom consolidated.
func (t *Tree) named(ctx context.Context, group *Entry) ([]Member, error) {
	paths, possible, err := convention.NamedMembers(group.Node, func(path string) (*meta.Node, error) {
		e, err := t.Guess(ctx, group, path)
		if e == nil {
			return nil, cmp.Or(err, NotFound(path))
		}
		return e.Node, nil
	})
	if err != nil {
		return nil, err
	} else if paths == nil && group.below == nil {
		return nil, cannotList(group.Path)
	}
	below := map[string][]string{} // by the path of each member
	for _, path := range slices.Concat(paths, group.below, possible) {
		name, rest, deeper := strings.Cut(path, "/")
		member := meta.Join(group.Path, name)
		if below[member] = slices.Clip(below[member]); deeper {
			below[member] = append(below[member], rest)
		}
	}
	return t.openAll(ctx, slices.Sorted(maps.Keys(below)), func(path string) (e *Entry, err error) {
		name, inside := meta.Relative(group.Path, path), below[path]
		if !slices.Contains(possible, name) {
			e, err = t.own(ctx, path)
		} else if e, err = t.Guess(ctx, group, name); e != nil {
			inside = append(append([]string{}, inside...), convention.LabelsIn(e.Node)...)
		}
		if e == nil && err == nil && inside != nil {
			e = &Entry{Path: path, Node: &meta.Node{Format: group.Format}}
		}
		if e != nil {
			e.below = inside
		}
		return e, err
	})
}
