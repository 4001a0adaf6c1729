package netcdf

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/foreign"
	"github.com/zarr/zarr/internal/foreign/blocks"
	"github.com/zarr/zarr/internal/foreign/hdf5"
	"github.com/zarr/zarr/store"
)

const (
	maxDepth = 256
	// maxRepeated bounds the members of groups that several links lead to, since those multiply at each level.
	maxRepeated = 1 << 14
	// maxDescribed bounds the documents of a file, since many links can lead to one object, and many attributes to one string.
	maxDescribed = 256 << 20
)

// A file is an HDF5 file, which may be netCDF-4.
type file struct {
	*hdf5.File
	bytes   *foreign.File
	reading atomic.Int32

	described atomic.Int64 // the bytes that its nodes hold

	// variables is set if the file is netCDF-4.
	variables map[hdf5.Address]placement
	// names has the name of each object, for a scale that lies in no group above its dataset.
	names foreign.Lazy[map[hdf5.Address]string]

	mu       sync.Mutex
	groups   map[hdf5.Address]bool
	repeated int
}

func openHDF5(ctx context.Context, bytes *foreign.File) (store.Store, error) {
	r, err := blocks.Open(ctx, bytes.Structure(), bytes.Key())
	if err != nil {
		return nil, err
	}
	f := &file{bytes: bytes, groups: map[hdf5.Address]bool{}}
	if f.File, err = hdf5.Open(ctx, r); errors.Is(err, hdf5.ErrSignature) {
		return nil, ErrOtherFormat
	} else if err != nil {
		return nil, err
	}
	defer f.read()()
	f.names = foreign.Once(f.allNames)
	kind := foreign.Kind{Name: "an HDF5 file"}
	if netCDF, err := f.isNetCDF(ctx); err != nil {
		return nil, err
	} else if netCDF {
		kind.Name = "a netCDF-4 file"
		if f.variables, err = f.placeVariables(ctx); err != nil {
			return nil, err
		}
	}
	root, err := f.node(ctx, nil, "", f.Root())
	if err != nil {
		return nil, err
	} else if root == nil || root.Members == nil {
		return nil, errors.New("the file is damaged: its root is no group")
	}
	if f.netCDF() {
		describeAll(ctx, root)
	}
	return foreign.Present(kind, bytes, root), nil
}

func (f *file) netCDF() bool { return f.variables != nil }

// lastRead is the one idle file that keeps its blocks, so that many open files cost no more than one.
var lastRead atomic.Pointer[file]

// read begins some reading of the file's structure.
func (f *file) read() (end func()) {
	f.reading.Add(1)
	return func() {
		if f.reading.Add(-1) > 0 {
			return
		}
		if before := lastRead.Swap(f); before != nil && before != f && before.reading.Load() == 0 {
			before.Drop()
		}
	}
}

// describe counts bytes that a node will hold.
func (f *file) describe(bytes int) error {
	if f.described.Add(int64(bytes)) > maxDescribed {
		return fault.FixedLimit("the size of the file's attributes and fill values", maxDescribed)
	}
	return nil
}

// describeAll opens all below a group while its blocks are at hand. What fails does so again when it is asked for.
func describeAll(ctx context.Context, group *foreign.Node) {
	members, _ := group.Members(ctx)
	for _, m := range members {
		if m.Unlisted {
			continue
		}
		if n, _ := m.Node(ctx); n != nil && n.Members != nil {
			describeAll(ctx, n)
		}
	}
}

// A group is one on the way from the root to a node.
type group struct {
	parent  *group
	depth   int
	address hdf5.Address
	links   []hdf5.Link
}

// node returns the node of an object that has a name in a group, or nil for a named type.
func (f *file) node(ctx context.Context, in *group, name string, at hdf5.Address) (*foreign.Node, error) {
	if err := f.describe(len(name)); err != nil {
		return nil, err
	}
	o, err := f.Object(ctx, at)
	if err != nil || o.Kind == hdf5.KindType {
		return nil, err
	}
	list, err := o.Attributes(ctx)
	if err != nil {
		return nil, err
	}
	attributes, err := f.attributes(ctx, list)
	if err != nil {
		return nil, err
	}
	if o.Kind == hdf5.KindDataset {
		return f.arrayNode(ctx, in, name, o, list, attributes)
	}
	g := &group{parent: in, address: at}
	for above := in; above != nil; above = above.parent {
		if g.depth++; above.address == at {
			return nil, foreign.Unfollowed(fmt.Sprintf("the link %q leads back to a group that holds it", name))
		}
	}
	if g.depth > maxDepth {
		return nil, fault.FixedLimit("the depth of the groups", maxDepth)
	}
	n := foreign.Group(attributes, func(ctx context.Context) ([]foreign.Member, error) { return f.members(ctx, g) })
	if !f.netCDF() { // which is read whole when it is opened
		n.Prefetch = foreign.Once(func(ctx context.Context) (struct{}, error) {
			defer f.read()()
			return struct{}{}, unlessOwnFault(f.Prefetch(ctx, g.links))
		})
	}
	return n, nil
}

func (f *file) members(ctx context.Context, g *group) ([]foreign.Member, error) {
	defer f.read()()
	o, err := f.Object(ctx, g.address)
	if err != nil {
		return nil, err
	}
	if g.links, err = o.Links(ctx); err != nil {
		return nil, err
	}
	if !f.mayList(g) {
		return nil, fault.FixedLimit("the number of members in groups that several links lead to", maxRepeated)
	}
	// What netCDF renames can still be had by its name in HDF5, where that is free.
	var members, unlisted []foreign.Member
	for _, link := range g.links {
		if link.Kind == hdf5.Hard && f.variables[link.Address].onlyDimension {
			continue // its zeros would pass for a coordinate
		}
		m := foreign.Member{Name: link.Name, Node: foreign.Once(func(ctx context.Context) (*foreign.Node, error) { return f.follow(ctx, g, link) })}
		if name := variableName(link.Name); f.netCDF() && name != link.Name {
			unlisted = append(unlisted, foreign.Member{Name: m.Name, Node: m.Node, Unlisted: true})
			m.Name = name
		}
		members = append(members, m)
	}
	return append(members, unlisted...), nil
}

func (f *file) mayList(g *group) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.groups[g.address] {
		f.groups[g.address] = true
		return true
	}
	f.repeated += len(g.links)
	return f.repeated <= maxRepeated
}

func (f *file) follow(ctx context.Context, in *group, link hdf5.Link) (*foreign.Node, error) {
	defer f.read()()
	at := link.Address
	switch link.Kind {
	case hdf5.Hard:
	case hdf5.Soft:
		var err error
		switch at, err = f.Resolve(ctx, in.address, link.Path); {
		case errors.Is(err, fs.ErrNotExist):
			return nil, foreign.Unfollowed(fmt.Sprintf("the link %q dangles: the file has no %q", link.Name, link.Path))
		case errors.Is(err, errors.ErrUnsupported), errors.Is(err, fault.ErrLimit):
			return nil, foreign.Unfollowed(fmt.Sprintf("the link %q to %q is not followed: %v", link.Name, link.Path, err))
		case err != nil:
			return nil, err
		}
	case hdf5.External:
		return nil, foreign.Unfollowed(fmt.Sprintf("the external link %q to %q in the file %q is not followed", link.Name, link.Path, link.File))
	default:
		return nil, foreign.Unfollowed(fmt.Sprintf("the user-defined link %q is not followed", link.Name))
	}
	return f.node(ctx, in, link.Name, at)
}

// isOwnFault reports whether an error lies in the file, and not in the way to it. Only such a one may be passed over.
func isOwnFault(err error) bool {
	return errors.As(err, new(*fault.Corrupt)) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, fault.ErrLimit)
}

// unlessOwnFault returns nil for an error that the node shows when it is opened.
func unlessOwnFault(err error) error {
	if isOwnFault(err) {
		return nil
	}
	return err
}
