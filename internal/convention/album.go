package convention

import (
	"maps"
	"slices"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/format/meta"
)

// An Album is the images of a hierarchy, and what they are to each other. All paths are from its root.
type Album struct {
	// Groups are sorted by their paths, so an image comes before its label images.
	Groups []*ImageGroup

	dataset *Dataset
	byPath  map[string]*ImageGroup
	levels  map[string]*ImageGroup // by the paths of their arrays
	fields  map[string][]string    // the names of the images in each well
}

// An ImageGroup is a group that describes an image, or seldom several.
type ImageGroup struct {
	Path   string
	Images []*multiscale.Image // nil if Err is set
	Err    error
	Owner  *ImageGroup // the image that this one labels, or nil
}

// Album finds the images.
func (d *Dataset) Album() *Album {
	a := &Album{dataset: d, byPath: map[string]*ImageGroup{}, levels: map[string]*ImageGroup{}, fields: map[string][]string{}}
	listed := map[string]bool{} // as label images, whose own image may be out of sight
	for _, at := range slices.Sorted(maps.Keys(d.groups)) {
		for _, member := range LabelsIn(d.groups[at]) {
			listed[meta.Join(at, member)] = true
		}
		for _, well := range imager.Wells(d.groups[at].Attributes()) {
			a.fields[meta.Join(at, well)] = []string{}
		}
		if !imager.Owns(d.groups[at].Attributes(), func(path string) bool { return d.groups[meta.Join(at, path)] != nil }) {
			continue
		}
		g := &ImageGroup{Path: at, Owner: a.owner(at)}
		g.Images, g.Err = imager.Images(d.groups[at], func(level string) []int64 {
			if l := d.arrays[meta.Join(at, level)]; l != nil {
				return l.Shape
			}
			return nil
		})
		if g.Images != nil || g.Err != nil {
			a.add(g, listed[at] || g.Owner != nil)
		}
	}
	return a
}

// owner returns the image among whose labels a group lies, or nil.
func (a *Album) owner(at string) *ImageGroup {
	for at != "" {
		above, name := meta.Split(at)
		if g := a.byPath[above]; g != nil && name == LabelsGroup {
			return g
		}
		at = above
	}
	return nil
}

func (a *Album) add(g *ImageGroup, isLabels bool) {
	a.Groups, a.byPath[g.Path] = append(a.Groups, g), g
	if well, name := meta.Split(g.Path); a.fields[well] != nil {
		a.fields[well] = append(a.fields[well], name)
	}
	for _, m := range g.Images {
		m.IsLabels = m.IsLabels || isLabels
		for _, l := range m.Levels {
			if l.Shape != nil {
				a.levels[meta.Join(g.Path, l.Path)] = g
			}
		}
	}
}

// Level returns the image that an array is a level of, and its group, or nil.
func (a *Album) Level(at string) (*multiscale.Image, *ImageGroup) {
	g := a.levels[at]
	if g == nil {
		return nil, nil
	}
	i := slices.IndexFunc(g.Images, func(m *multiscale.Image) bool { return m.LevelAt(meta.Relative(g.Path, at)) >= 0 })
	return g.Images[i], g
}

// Err returns the error of the first image that cannot be read.
func (a *Album) Err() error {
	for _, g := range a.Groups {
		if g.Err != nil {
			return fault.At(g.Path, g.Err)
		}
	}
	return nil
}

// Image returns the first of the group at a path, or nil. One whose levels are groups is none.
func (a *Album) Image(group string) *multiscale.Image {
	g := a.byPath[group]
	if g == nil || g.Err != nil || a.dataset.groups[meta.Join(group, g.Images[0].Levels[0].Path)] != nil {
		return nil
	}
	return g.Images[0]
}

// Axes returns the names of those of the image that an array is a level of, or nil.
func (a *Album) Axes(at string) []string {
	if m, _ := a.Level(at); m != nil {
		return m.Names()
	}
	return nil
}

// Holder returns the group of the image that a node lies in. For all of a label image, that is the image which it labels.
func (a *Album) Holder(at string) (group string, ok bool) {
	for at != "" {
		if at, _ = meta.Split(at); a.Image(at) != nil && a.byPath[at].Owner == nil {
			return at, true
		}
	}
	return "", false
}
