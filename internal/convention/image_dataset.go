package convention

import (
	"fmt"
	"maps"
	"slices"
	"strings"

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

// Images returns all of the dataset's, by the paths of their groups.
func (d *Dataset) Images() (map[string]*multiscale.Image, error) {
	images := map[string]*multiscale.Image{}
	for _, group := range slices.Sorted(maps.Keys(d.groups)) {
		switch m, err := d.ImageAt(group); {
		case err != nil:
			return nil, fmt.Errorf("%s%w", strings.TrimPrefix(group+": ", ": "), err)
		case m != nil:
			images[group] = m
		}
	}
	return images, nil
}

// AxesOfLevels returns the names of the axes of each measured level of some images, by the path of its array.
func AxesOfLevels(images map[string]*multiscale.Image) map[string][]string {
	axes := map[string][]string{}
	for group, m := range images {
		for _, l := range m.Levels {
			if l.Shape != nil {
				axes[meta.Join(group, l.Path)] = m.Names()
			}
		}
	}
	return axes
}
