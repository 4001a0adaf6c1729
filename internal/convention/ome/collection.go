package ome

import (
	"errors"
	"io/fs"
	"path"
	"strconv"

	"github.com/zarr/zarr/internal/format/meta"
)

// Collection returns the paths of the images of a plate, a well or bioformats2raw's series, in their
// order, and "" for a group that is itself an image. open returns the node at a path from the group.
func (c Convention) Collection(group *meta.Node, open func(path string) (*meta.Node, error)) (images []string, _ error) {
	switch own := Metadata(group.Attributes()); {
	case own.Get("plate") != nil:
		for _, at := range c.Parts(group.Attributes()) {
			well, err := open(at)
			if err != nil {
				return nil, err
			}
			for _, field := range c.Parts(well.Attributes()) {
				images = append(images, path.Join(at, field))
			}
		}
		return images, nil
	case own.Get("well") != nil:
		return c.Parts(group.Attributes()), nil
	case c.IsImage(group):
		return []string{""}, nil
	case own.Get(layoutKey) != nil:
		return series(open)
	}
	return nil, errors.New("it is no OME-Zarr image, plate, well or series")
}

// series returns what the group OME lists, or else the members that are numbered from 0.
func series(open func(path string) (*meta.Node, error)) (images []string, _ error) {
	if index, err := open(SeriesGroup); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	} else if err == nil && Metadata(index.Attributes()).Get("series").IsList() {
		return paths(Metadata(index.Attributes()).Get("series").List()), nil
	}
	for {
		at := strconv.Itoa(len(images))
		if _, err := open(at); errors.Is(err, fs.ErrNotExist) {
			return images, nil
		} else if err != nil {
			return nil, err
		}
		images = append(images, at)
	}
}
