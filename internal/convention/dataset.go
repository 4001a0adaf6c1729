package convention

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/convention/coding"
	"github.com/zarr/zarr/internal/convention/role"
	"github.com/zarr/zarr/internal/element"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
)

// A Dataset is what the arrays of a hierarchy are to each other. All paths are from its root.
type Dataset struct {
	groups map[string]*meta.Node
	arrays map[string]*layout.Layout
	roles  map[string]role.Role
	owners map[string]string // of bounds: their coordinate
}

// NewDataset keeps the maps, which go by path.
func NewDataset(groups map[string]*meta.Node, arrays map[string]*layout.Layout) *Dataset {
	d := &Dataset{groups, arrays, map[string]role.Role{}, map[string]string{}}
	for _, at := range slices.Concat(slices.Sorted(maps.Keys(groups)), slices.Sorted(maps.Keys(arrays))) {
		for _, link := range d.Links(at) {
			if known := d.roles[link.Name]; known == 0 || link.Role < known {
				d.roles[link.Name] = link.Role
			}
			if link.Role == role.Bounds {
				d.owners[link.Name] = at
			}
		}
	}
	for at, l := range arrays {
		if _, name := meta.Split(at); Labels(l, name) {
			d.roles[at] = role.Coordinate
		}
	}
	return d
}

// Labels reports whether an array that has a dimension's name is its coordinate: it has only
// that dimension, or a second for the characters of each text.
func Labels(l *layout.Layout, dimension string) bool {
	return dimension != "" && len(l.DimensionNames) > 0 && l.DimensionNames[0] == dimension && Rank(l) == 1
}

// Rank returns the number of an array's axes, less a last one that holds the characters of texts.
func Rank(l *layout.Layout) int {
	if len(l.Shape) > 1 && element.IsCharacter(l.Type) {
		return len(l.Shape) - 1
	}
	return len(l.Shape)
}

// find returns the path of the array that a link in a group names.
func (d *Dataset) find(group, name string) (string, bool) {
	for {
		at := strings.TrimPrefix(path.Join("/", group, name), "/")
		if strings.HasPrefix(name, "/") {
			at = strings.TrimPrefix(path.Clean(name), "/")
		}
		if d.arrays[at] != nil || group == "" || strings.Contains(name, "/") {
			return at, d.arrays[at] != nil
		}
		group, _ = meta.Split(group)
	}
}

// Coordinate returns the coordinate of one of an array's dimensions, which may be the array itself.
func (d *Dataset) Coordinate(at, dimension string) (coordinate string, ok bool) {
	group, _ := meta.Split(at)
	if dimension == "" || strings.Contains(dimension, "/") {
		return "", false
	}
	coordinate, ok = d.find(group, dimension)
	return coordinate, ok && coordinate != "" && Labels(d.arrays[coordinate], dimension)
}

// Links returns the other arrays that describe a node, with their paths for names. The coordinates of its dimensions come first.
func (d *Dataset) Links(at string) (links []role.Link) {
	group, n := at, d.groups[at]
	if l := d.arrays[at]; l != nil {
		group, _ = meta.Split(at)
		n = l.Node
		for _, dimension := range l.DimensionNames {
			if coordinate, ok := d.Coordinate(at, dimension); ok && coordinate != at {
				links = append(links, role.Link{Name: coordinate, Role: role.Coordinate})
			}
		}
	}
	for _, link := range Links(n) {
		if found, ok := d.find(group, link.Name); ok && found != at {
			links = append(links, role.Link{Name: found, Role: link.Role})
		}
	}
	return links
}

// Role returns what an array is to others, or 0 if it is only data.
func (d *Dataset) Role(at string) role.Role { return d.roles[at] }

// IsData reports whether an array holds values, and not their places or times.
func (d *Dataset) IsData(at string) bool { return d.roles[at] == 0 || d.roles[at] == role.Ancillary }

// Bounded returns the coordinate whose bounds an array holds.
func (d *Dataset) Bounded(at string) (coordinate string, ok bool) {
	coordinate, ok = d.owners[at]
	return coordinate, ok && d.arrays[coordinate] != nil
}

// Coding returns how an array's numbers stand for values.
func (d *Dataset) Coding(at string) (coding.Coding, error) {
	var around Surroundings
	if coordinate, ok := d.Bounded(at); ok {
		around.Coordinate = d.arrays[coordinate].Node
	}
	if group, _ := meta.Split(at); at != "" {
		around.Group = d.groups[group]
		if above, _ := meta.Split(group); group != "" {
			around.Above = d.groups[above]
		}
	}
	return Coding(d.arrays[at], around)
}
