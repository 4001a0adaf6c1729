package convention

import (
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/ome"
	"github.com/zarr/zarr/internal/format/meta"
)

// The members that list others.
const (
	LabelsGroup = ome.LabelsGroup // of an image: its label images
	SeriesGroup = ome.SeriesGroup // of a group of several images: those
)

// LabelsIn returns the paths of the label images that an image's [LabelsGroup] lists, from that group.
func LabelsIn(group *meta.Node) []string { return imager.Labels(group) }

// WithLabelImage returns the attributes of a [LabelsGroup], in a version of Zarr, that list one more.
func WithLabelImage(attrs jsondoc.Object, name string, format int) jsondoc.Object {
	return imager.WithLabelImage(attrs, name, format)
}

// A Plate is images in rows and columns of wells.
type Plate = ome.Plate

// PlateOf returns the plate that a group is, or nil.
func PlateOf(group *meta.Node) *Plate { return imager.Plate(group.Attributes()) }

// PartsOf returns the paths, from the group, of a plate's wells or of a well's images.
func PartsOf(group *meta.Node) []string { return imager.Parts(group.Attributes()) }

// ImagesIn returns the paths of the images that a group lists, as a plate does, and "" for a group that
// is itself an image. It fails for any other group. open returns the node at a path from the group.
func ImagesIn(group *meta.Node, open func(path string) (*meta.Node, error)) ([]string, error) {
	return imager.Collection(group, open)
}

// NamedMembers returns the paths of the nodes that a group's attributes name, for a store that cannot
// list, and of those that it may have beside them. open is as for [ImagesIn].
func NamedMembers(group *meta.Node, open func(path string) (*meta.Node, error)) (named, possible []string, _ error) {
	return imager.Members(group, open)
}
