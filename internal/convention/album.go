package convention

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/format/blueprint"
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
		if !IsImage(d.groups[at]) {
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

// Convert returns the attributes that the group at a path is to have in a version of Zarr, and notes
// on what that loses. They are as given if that is its version and they suit it, unless anew is set.
func (a *Album) Convert(at string, attrs jsondoc.Object, format int, anew bool) (_ jsondoc.Object, notes []string, err error) {
	source := a.dataset.groups[at]
	if source.Format == format && imager.Suits(attrs, format) && !anew {
		return attrs, nil, nil
	} else if err := imager.CheckVersion(attrs); err != nil {
		return nil, nil, err
	}
	if g := a.byPath[at]; g != nil && g.Err == nil && IsImage(source.WithAttributes(attrs)) {
		attrs = imager.Complete(attrs, g.Images)
	}
	attrs, replaced := imager.Convert(imager.WithFields(attrs, a.fields[at]), a.listIn(at), format)
	if replaced != nil {
		notes = append(notes, fmt.Sprintf("has OME-Zarr's metadata in place of the attributes %q", replaced))
	}
	return attrs, notes, nil
}

// listIn returns the attribute in which a group lists images, or "".
func (a *Album) listIn(at string) string {
	_, name := meta.Split(at)
	return imager.ListIn(name, a.dataset.groups[at].Attributes(), func(member string) bool { return a.byPath[from(at, member)] != nil })
}

// from follows a path from a group. One that leaves the hierarchy starts with "..".
func from(group, member string) string {
	if at := path.Join(group, member); at != "." {
		return at
	}
	return ""
}

// WithoutMembers returns a group's attributes without the images and wells that are gone.
func (a *Album) WithoutMembers(at string, attrs jsondoc.Object, gone func(path string) bool) jsondoc.Object {
	return imager.WithoutMembers(attrs, a.listIn(at), func(member string) bool { return gone(from(at, member)) })
}

// ConvertArray is [Convert] for the array at a path, or [ConvertLevel] if that is a level.
func (a *Album) ConvertArray(at string, spec *blueprint.Spec, format int) {
	m, g := a.Level(at)
	if group, _ := meta.Split(at); m == nil || group != g.Path && spec.Dimensions != nil {
		Convert(spec, format) // a level with names in a group of its own is made for xarray
	} else {
		ConvertLevel(spec, format, m.Names())
	}
}

// ConvertLevel is [Convert] for the level of an image. In v3 its dimensions are the axes. In v2 it gets
// the nested keys that OME-Zarr asks for, and no names, with which xarray would take the background for missing.
func ConvertLevel(spec *blueprint.Spec, format int, axes []string) {
	if format == 2 && spec.Format == 3 {
		spec.Dimensions = nil
	}
	if Convert(spec, format); format == 3 {
		spec.Dimensions = axes
	} else {
		spec.Separator = "/"
	}
}
