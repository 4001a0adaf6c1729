package convention

import (
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/convention/ome"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd/index"
)

// imager is the convention of images. A second would need a way to tell whose an image is.
var imager ome.Convention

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

// DescribeImage returns the attributes of the group of a new image, for a version of Zarr.
func DescribeImage(m *multiscale.Image, format int) jsondoc.Object { return imager.Describe(m, format) }

// ComparableGroups returns the attributes of a group's v2 and v3 documents, in forms that are equal if they agree.
func ComparableGroups(v2, v3 jsondoc.Object) (_, _ jsondoc.Object) { return imager.Comparable(v2, v3) }

// RewriteImages returns a group's attributes with other axes and levels for its images. One without levels goes.
func RewriteImages(attrs jsondoc.Object, images []*multiscale.Image) jsondoc.Object {
	return imager.Rewrite(attrs, images)
}

// CropDisplay returns a group's attributes with the channels that are picked of the finest level of m.
func CropDisplay(attrs jsondoc.Object, m *multiscale.Image, picks index.Picks) jsondoc.Object {
	return imager.CropDisplay(attrs, m, picks)
}

// ReshapedImage returns the attributes of an image's group with the axes and levels of m. All else stays.
func ReshapedImage(attrs jsondoc.Object, m *multiscale.Image) (jsondoc.Object, error) {
	return imager.Reshaped(attrs, m)
}

// JoinChannels returns the attributes of an image that has the channels of several, which have the given
// attributes and numbers of channels. A channel that is not described gets the window.
func JoinChannels(attrs jsondoc.Object, parts []jsondoc.Object, counts []int64, window *multiscale.Window) jsondoc.Object {
	return imager.JoinChannels(attrs, parts, counts, window)
}

// WithoutImage returns a group's attributes without those of an image's levels and channels.
func WithoutImage(attrs jsondoc.Object) jsondoc.Object { return imager.WithoutImage(attrs) }
