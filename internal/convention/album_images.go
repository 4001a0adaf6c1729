package convention

import (
	"fmt"
	"strings"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/convention/ome"
	"github.com/zarr/zarr/internal/format/meta"
)

// SeriesGroup is the member of a group of several images that may list them.
const SeriesGroup = ome.SeriesGroup

// A Plate is images in rows and columns of wells.
type Plate = ome.Plate

// PlateOf returns the plate that a group is, or nil.
func PlateOf(group *meta.Node) *Plate { return imager.Plate(group.Attributes()) }

// Err returns the error of the first image that cannot be read.
func (a *Album) Err() error {
	for _, g := range a.Groups {
		if g.Err != nil {
			return fmt.Errorf("%s%w", strings.TrimPrefix(g.Path+": ", ": "), g.Err)
		}
	}
	return nil
}

// Image returns the first of the group at a path, or nil. A pyramid of maps, whose levels are groups, is none.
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

// WithoutNode returns a group's attributes without the levels, images and wells at and below a path. It fails if
// that leaves an image no level.
func (a *Album) WithoutNode(at string, attrs jsondoc.Object, gone string) (jsondoc.Object, error) {
	attrs = a.WithoutMembers(at, attrs, func(path string) bool { return meta.Contains(gone, path) })
	return imager.WithoutLevels(attrs, func(level string) bool { return meta.Contains(gone, meta.Join(at, level)) })
}
