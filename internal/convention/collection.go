package convention

import "github.com/zarr/zarr/internal/format/meta"

// ImagesIn returns the paths of the images that a group lists, as a plate does, and "" for a group that
// is itself an image. It fails for any other group. open returns the node at a path from the group.
func ImagesIn(group *meta.Node, open func(path string) (*meta.Node, error)) ([]string, error) {
	return imager.Collection(group, open)
}
