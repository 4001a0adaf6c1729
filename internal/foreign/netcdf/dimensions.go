package netcdf

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/foreign/hdf5"
)

// A placement is where a dataset stands among the dimensions of a netCDF-4 file.
type placement struct {
	dimensions    []string
	shape         []int64
	onlyDimension bool // it is no variable
}

// variableName undoes the name that a variable gets where a dimension has its own.
func variableName(name string) string {
	if rest, ok := strings.CutPrefix(name, "_nc4_non_coord_"); ok && rest != "" {
		return rest
	}
	return name
}

func isOnlyDimension(list []hdf5.Attribute) bool {
	return isScale(list) && hasText(list, "NAME", "This is a netCDF dimension but not a netCDF variable.")
}

// isNetCDF goes by the file's name, and by the attributes of the root and, since early releases left none there, of its first members.
func (f *file) isNetCDF(ctx context.Context) (bool, error) {
	const firstMembers = 4
	if endsIn(f.bytes.Key(), netCDFEndings) {
		return true, nil
	}
	objects := []hdf5.Address{f.Root()}
	for i := 0; i < len(objects); i++ {
		var list []hdf5.Attribute
		var links []hdf5.Link
		o, err := f.Object(ctx, objects[i])
		if err == nil {
			list, err = o.Attributes(ctx)
		}
		if isOnlyDimension(list) || slices.ContainsFunc(list, func(a hdf5.Attribute) bool { return slices.Contains(netCDFAttributes, a.Name) }) {
			return true, nil
		}
		if err == nil && i == 0 {
			if links, err = o.Links(ctx); err == nil {
				links = links[:min(len(links), firstMembers)]
				err = f.Prefetch(ctx, links)
			}
		}
		if err := unlessOwnFault(err); err != nil {
			return false, err
		}
		for _, link := range links {
			if link.Kind == hdf5.Hard {
				objects = append(objects, link.Address)
			}
		}
	}
	return false, nil
}

// A shared is a dimension of a netCDF-4 file.
type shared struct {
	name      string
	group     hdf5.Address
	length    int64
	unlimited bool
}

// A dataset is what bears on the dimensions of one.
type dataset struct {
	address hdf5.Address
	in      *group
	space   hdf5.Space
	chunked bool
	hidden  bool             // it is only a dimension
	ids     []int64          // of its dimensions, if it lists them
	scales  [][]hdf5.Address // or else
	axes    []*shared
}

// A dimensionSet is the dimensions of a file, as its datasets define them.
type dimensionSet struct {
	byScale map[hdf5.Address]*shared
	byID    map[int64][]*shared
	alike   map[shared][]*shared // by all but their names
	nextID  int64
}

// placeVariables reads the whole file, since any variable may be the longest along an unlimited dimension.
func (f *file) placeVariables(ctx context.Context) (map[hdf5.Address]placement, error) {
	set := dimensionSet{byScale: map[hdf5.Address]*shared{}, byID: map[int64][]*shared{}, alike: map[shared][]*shared{}}
	var datasets []*dataset
	err := f.walk(ctx, func(in *group, link hdf5.Link, o *hdf5.Object) error {
		// If it is a scale and damaged, its variables still get its name.
		set.byScale[link.Address] = &shared{name: validText([]byte(link.Name)), group: in.address}
		if o == nil || o.Kind != hdf5.KindDataset {
			return nil
		}
		d, err := f.readDataset(ctx, in, o, &set)
		if err == nil {
			datasets = append(datasets, d)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	longest := map[*shared]int64{}
	for _, d := range datasets {
		for axis, length := range d.space.Shape {
			d.axes = append(d.axes, set.dimensionOf(d, axis))
			if !d.hidden {
				longest[d.axes[axis]] = max(longest[d.axes[axis]], length)
			}
		}
	}
	variables := make(map[hdf5.Address]placement, len(datasets))
	for _, d := range datasets {
		p := placement{shape: slices.Clone(d.space.Shape), onlyDimension: d.hidden}
		for axis, dim := range d.axes {
			p.dimensions = append(p.dimensions, dim.name)
			if dim.unlimited && d.chunked && !d.hidden {
				p.shape[axis] = longest[dim]
			}
		}
		variables[d.address] = p
	}
	return variables, nil
}

// readDataset also defines the dimension of a dataset that is a scale.
func (f *file) readDataset(ctx context.Context, in *group, o *hdf5.Object, set *dimensionSet) (*dataset, error) {
	stored, err := o.Dataset(ctx)
	if err != nil {
		return nil, err
	}
	list, err := o.Attributes(ctx)
	if err != nil {
		return nil, err
	}
	d := &dataset{address: o.Address, in: in, space: stored.Space, chunked: stored.Layout.Class == hdf5.Chunked, hidden: isOnlyDimension(list)}
	rank := len(d.space.Shape)
	if d.ids, err = decode[int64](ctx, f, list, "_Netcdf4Coordinates"); err != nil {
		return nil, err
	}
	if !isScale(list) || rank == 0 {
		d.scales, err = f.attachedScales(ctx, list, rank)
		return d, err
	}
	dim := set.byScale[o.Address]
	dim.length, dim.unlimited = d.space.Shape[0], d.space.MaxShape[0] == hdf5.Unlimited
	d.scales = [][]hdf5.Address{{o.Address}}
	id, err := decode[int64](ctx, f, list, "_Netcdf4Dimid")
	set.add(dim, append(id, set.nextID)[0])
	return d, err
}

func (set *dimensionSet) add(dim *shared, id int64) {
	like := shared{group: dim.group, length: dim.length, unlimited: dim.unlimited}
	set.alike[like] = append(set.alike[like], dim)
	set.byID[id] = append(set.byID[id], dim)
	set.nextID = max(set.nextID, id+1)
}

// dimensionOf goes by an axis's scale, or else by its number. An axis with neither
// gets a dimension of its group that has its length, or a new one, as netCDF has it.
func (set *dimensionSet) dimensionOf(d *dataset, axis int) *shared {
	if axis < len(d.scales) && len(d.scales[axis]) > 0 {
		if dim := set.byScale[d.scales[axis][len(d.scales[axis])-1]]; dim != nil {
			return dim
		}
	}
	for in := d.in; in != nil && axis < len(d.ids); in = in.parent {
		numbered := set.byID[d.ids[axis]]
		if i := slices.IndexFunc(numbered, func(dim *shared) bool { return dim.group == in.address }); i >= 0 {
			return numbered[i]
		}
	}
	like := shared{group: d.in.address, length: d.space.Shape[axis], unlimited: d.space.MaxShape[axis] == hdf5.Unlimited}
	for _, dim := range set.alike[like] {
		if !slices.Contains(d.axes, dim) {
			return dim
		}
	}
	like.name = fmt.Sprintf("phony_dim_%d", set.nextID)
	set.add(&like, set.nextID)
	return &like
}
