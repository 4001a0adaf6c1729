package convention

import (
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/convention/ome"
	"github.com/zarr/zarr/internal/format/meta"
)

// imager is the convention of images. A second would need a way to tell whose an image is.
var imager ome.Convention

// LabelsGroup is the member of an image's group that lists its label images.
const LabelsGroup = "labels"

// IsImage reports whether a group's arrays are the levels of an image.
func IsImage(group *meta.Node) bool { return imager.IsImage(group) }

// ImageOf returns the image that a group describes, the first if there are several, or nil. shapeOf
// returns the shape of the array at a path from the group, or nil if that is absent or not at hand.
func ImageOf(group *meta.Node, shapeOf func(path string) []int64) (*multiscale.Image, error) {
	images, err := imager.Images(group, shapeOf)
	if len(images) == 0 {
		return nil, err
	}
	return images[0], nil
}

// LabelsIn returns the paths of the label images that an image's [LabelsGroup] lists, from that group.
func LabelsIn(group *meta.Node) []string { return imager.Labels(group) }

// DescribeImage returns the attributes of the group of a new image, for a version of Zarr.
func DescribeImage(m *multiscale.Image, format int) jsondoc.Object { return imager.Describe(m, format) }
