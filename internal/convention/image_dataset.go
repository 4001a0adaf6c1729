package convention

import (
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/format/meta"
)

// ImageAt is [ImageOf] for the group at a path, measured by the dataset's arrays.
func (d *Dataset) ImageAt(group string) (*multiscale.Image, error) {
	if d.groups[group] == nil {
		return nil, nil
	}
	return ImageOf(d.groups[group], func(path string) []int64 {
		if l := d.arrays[meta.Join(group, path)]; l != nil {
			return l.Shape
		}
		return nil
	})
}

// OutermostImage returns the highest group above a node that is an image. So for the level of
// a label image it returns the image that has the labels.
func (d *Dataset) OutermostImage(at string) (group string, ok bool) {
	for at != "" {
		if at, _ = meta.Split(at); d.groups[at] != nil && IsImage(d.groups[at]) {
			group, ok = at, true
		}
	}
	return group, ok
}
