package netcdf

import (
	"context"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/foreign/hdf5"
)

// isScale reports whether attributes are those of a dimension scale.
func isScale(list []hdf5.Attribute) bool { return hasText(list, "CLASS", "DIMENSION_SCALE") }

// hasText reports whether an attribute is a string of a fixed length with the given start.
func hasText(list []hdf5.Attribute, name, start string) bool {
	a, ok := find(list, name)
	return ok && a.Type.Class == hdf5.String && strings.HasPrefix(string(a.Data), start)
}

// attachedScales returns the scales of each axis of a dataset, or nil.
func (f *file) attachedScales(ctx context.Context, list []hdf5.Attribute, rank int) ([][]hdf5.Address, error) {
	a, ok := find(list, "DIMENSION_LIST")
	if !ok || a.Type.Class != hdf5.Sequence || !a.Type.Base.ObjectReference || a.Space.Len() != int64(rank) {
		return nil, nil
	}
	lists, err := f.Variable(ctx, a.Type, a.Data)
	if err != nil {
		return nil, err
	}
	scales := make([][]hdf5.Address, rank)
	for axis, references := range lists {
		for reference := range slices.Chunk(references, a.Type.Base.Size) {
			if at, ok := f.Reference(reference); ok {
				scales[axis] = append(scales[axis], at)
			}
		}
	}
	return scales, nil
}

// axisNames names each axis of a dataset in plain HDF5 after its first scale, or else by its label. It returns nil for none.
func (f *file) axisNames(ctx context.Context, in *group, name string, list []hdf5.Attribute, rank int) ([]string, error) {
	names := make([]string, rank)
	labels, err := decode[string](ctx, f, list, "DIMENSION_LABELS")
	if err != nil {
		return nil, err
	}
	copy(names, labels)
	if rank == 1 && isScale(list) {
		names[0] = validText([]byte(name))
	}
	scales, err := f.attachedScales(ctx, list, rank)
	if err != nil {
		return nil, err
	}
	for axis, attached := range scales {
		if len(attached) == 0 {
			continue
		}
		if scale, err := f.nameOf(ctx, in, attached[0]); err != nil {
			return nil, err
		} else if scale != "" {
			names[axis] = validText([]byte(scale))
		}
	}
	if strings.Join(names, "") == "" {
		return nil, nil
	}
	return names, nil
}

// nameOf returns the name of an object, or "". It reads all groups only if none from in upwards has it.
func (f *file) nameOf(ctx context.Context, in *group, at hdf5.Address) (string, error) {
	for ; in != nil; in = in.parent {
		if i := slices.IndexFunc(in.links, func(l hdf5.Link) bool { return l.Kind == hdf5.Hard && l.Address == at }); i >= 0 {
			return in.links[i].Name, nil
		}
	}
	names, err := f.names(ctx)
	return names[at], err
}

func (f *file) allNames(ctx context.Context) (map[hdf5.Address]string, error) {
	names := map[hdf5.Address]string{}
	return names, f.walk(ctx, func(_ *group, link hdf5.Link, _ *hdf5.Object) error {
		names[link.Address] = link.Name
		return nil
	})
}

// walk visits each object once, the datasets of a group after all in the groups
// below it. It passes over what is damaged, but for a visit with a nil object.
func (f *file) walk(ctx context.Context, visit func(in *group, link hdf5.Link, o *hdf5.Object) error) error {
	seen := map[hdf5.Address]bool{f.Root(): true}
	var enter func(g *group, o *hdf5.Object) error
	enter = func(g *group, o *hdf5.Object) error {
		links, err := o.Links(ctx)
		if err != nil || g.depth > maxDepth {
			return unlessOwnFault(err)
		}
		if err := unlessOwnFault(f.Prefetch(ctx, links)); err != nil {
			return err
		}
		var later []func() error
		for _, link := range links {
			if link.Kind != hdf5.Hard || seen[link.Address] {
				continue
			}
			seen[link.Address] = true
			member, err := f.Object(ctx, link.Address)
			if err == nil && member.Kind == hdf5.KindGroup {
				err = enter(&group{parent: g, depth: g.depth + 1, address: link.Address}, member)
			}
			if err := unlessOwnFault(err); err != nil {
				return err
			}
			later = append(later, func() error { return visit(g, link, member) })
		}
		for _, do := range later {
			if err := unlessOwnFault(do()); err != nil {
				return err
			}
		}
		return nil
	}
	root, err := f.Object(ctx, f.Root())
	if err != nil {
		return err
	}
	return enter(&group{address: f.Root()}, root)
}
