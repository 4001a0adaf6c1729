package convention

import (
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/multiscale"
)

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
