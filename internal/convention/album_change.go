package convention

import (
	"fmt"
	"path"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/format/blueprint"
	"github.com/zarr/zarr/internal/format/meta"
)

// Convert returns the attributes that the group at a path is to have in a version of Zarr, and notes
// on what that loses. They are as given if that is its version and they suit it, unless anew is set.
func (a *Album) Convert(at string, attrs jsondoc.Object, format int, anew bool) (_ jsondoc.Object, notes []string, err error) {
	source := a.dataset.groups[at]
	isOthers := IsImage(source) && a.byPath[at] == nil
	if isOthers || source.Format == format && imager.Suits(attrs, format) && !anew {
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

// WithoutNode returns a group's attributes without the levels, images and wells at and below a path. It fails if
// that leaves an image no level.
func (a *Album) WithoutNode(at string, attrs jsondoc.Object, gone string) (jsondoc.Object, error) {
	attrs = a.WithoutMembers(at, attrs, func(path string) bool { return meta.Contains(gone, path) })
	return imager.WithoutLevels(attrs, func(level string) bool { return meta.Contains(gone, meta.Join(at, level)) })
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
