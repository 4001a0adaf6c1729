// Package ome opens OME-Zarr images, and stores new ones from a stream of frames.
//
// [Open] gives an image's axes, channels and levels, in any version from 0.1 to 0.5. Each level is a
// [zarr.Array]. [List] finds the images of a plate, a well or a series. A [Stream] takes frames as they
// come from a camera, and builds the levels on the way.
//
// This package imports no cloud SDK.
package ome

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/base/natural"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/core"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/store"
)

// An Axis is a dimension of an image, at its finest level.
type Axis struct {
	Name string

	// Type is "time", "channel", "space" or another word. The names t, c, z, y and x need none.
	Type string

	Length int64

	// Unit is one of OME-Zarr's, such as "micrometer" or "second", or "".
	Unit string

	// The center of pixel i lies at Origin + i*Spacing. In a [Spec], a Spacing of 0 stands for 1.
	Spacing, Origin float64
}

// A Channel says how one position along the axis of channels is shown.
type Channel struct {
	Label  string
	Color  string // as "RRGGBB"
	Hidden bool

	// Black and White are the values that are shown darkest and brightest. Both are 0 if that is not stated.
	Black, White float64
}

// A Level is one resolution of an image. Along each axis, the center of its
// pixel i lies at Translation + i*Scale, in the unit of the axis.
type Level struct {
	Array              *zarr.Array
	Scale, Translation []float64
}

// An Image is an OME-Zarr image as it was when it was opened.
type Image struct {
	Group    *zarr.Group
	Name     string
	Version  string // of OME-Zarr
	Axes     []Axis
	Channels []Channel // those that the image describes, which may be none
	Levels   []Level   // the finest first

	// IsLabels says that the values name things, as those of a segmentation do.
	IsLabels bool
}

// Open opens the image at path; "" is the root.
func Open(ctx context.Context, s store.Store, path string, opts ...zarr.Option) (*Image, error) {
	g, err := zarr.OpenGroup(ctx, s, path, opts...)
	if err != nil {
		return nil, err
	}
	return OpenIn(ctx, g, "")
}

// OpenIn opens the image at a path below a group, such as one from [List] or [Image.Labels]; "" is the group itself.
func OpenIn(ctx context.Context, g *zarr.Group, path string) (_ *Image, err error) {
	if path != "" {
		if g, err = g.OpenGroup(ctx, path); err != nil {
			return nil, err
		}
	}
	arrays := map[string]*zarr.Array{}
	var failure error
	m, err := convention.ImageOf(core.Of(g).Entry().Node, func(path string) []int64 {
		if arrays[path] == nil && failure == nil {
			arrays[path], failure = g.OpenArray(ctx, path)
		}
		if failure != nil {
			return nil
		}
		return arrays[path].Shape()
	})
	switch {
	case failure != nil:
		return nil, fmt.Errorf("a level of the image /%s: %w", g.Path(), failure)
	case err != nil:
		return nil, fmt.Errorf("/%s: %w", g.Path(), err)
	case m == nil:
		return nil, fmt.Errorf("/%s is no OME-Zarr image; List finds those of a plate, a well or a series", g.Path())
	}

	image := &Image{Group: g, Name: m.Name, Version: m.Version, IsLabels: m.IsLabels}
	for i, l := range m.Levels {
		a := arrays[l.Path]
		if l.Shape == nil {
			return nil, fmt.Errorf("the level /%s has the shape %v, but its image has the axes %q", a.Path(), a.Shape(), m.Names())
		}
		place := m.Physical(i)
		image.Levels = append(image.Levels, Level{a, place.Scale, place.Translation})
	}
	for i, a := range m.Axes {
		finest := image.Levels[0]
		image.Axes = append(image.Axes, Axis{a.Name, a.Type, m.Levels[0].Shape[i], a.Unit, finest.Scale[i], finest.Translation[i]})
	}
	for _, d := range m.Channels {
		c := Channel{Label: d.Label, Color: d.Color, Hidden: d.Hidden}
		if d.Window != nil {
			c.Black, c.White = d.Window.Start, d.Window.End
		}
		image.Channels = append(image.Channels, c)
	}
	return image, nil
}

// Labels returns the paths of the image's label images, from its group, such as "labels/cells".
func (m *Image) Labels(ctx context.Context) ([]string, error) {
	g, err := m.Group.OpenGroup(ctx, convention.LabelsGroup)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	paths := convention.LabelsIn(core.Of(g).Entry().Node)
	for i, path := range paths {
		paths[i] = meta.Join(convention.LabelsGroup, path)
	}
	return paths, nil
}

// Unfinished reports whether the image is that of a [Stream] which still runs, was killed, or was closed
// with gaps, as within a time point. If so, it returns the number of frames that were safe. A plane
// after those, in the stream's order, may be zeros that stand for a frame which never came.
func (m *Image) Unfinished() (frames int64, ok bool) {
	progress, ok := convention.ProgressOf(core.Of(m.Group).Entry().Attributes())
	return progress.Frames, ok
}

// List returns the paths of the images of a plate, a well or a series of bioformats2raw, from its group
// and in its order. For an image it returns the path "", and then those of the other images of a TIFF
// file, such as "series/1". For any other group it returns an error.
func List(ctx context.Context, g *zarr.Group) ([]string, error) {
	paths, err := convention.ImagesIn(core.Of(g).Entry().Node, func(path string) (*meta.Node, error) {
		n, err := g.OpenNode(ctx, path)
		if err != nil {
			return nil, err
		}
		return core.Of(n).Entry().Node, nil
	})
	if err == nil && slices.Equal(paths, []string{""}) {
		var others []string
		others, err = otherImages(ctx, g)
		paths = append(paths, others...)
	}
	if err != nil {
		return nil, fmt.Errorf("/%s: %w", g.Path(), err)
	}
	return paths, nil
}

// otherImages returns the paths of the images that a TIFF file, or a copy of one, has below its main image.
// They are listed, since their numbers leave that of the main image out.
func otherImages(ctx context.Context, image *zarr.Group) (paths []string, _ error) {
	const name = "series"
	n, err := image.OpenNode(ctx, name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && n.IsArray() {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	series, err := n.AsGroup()
	if err != nil {
		return nil, err
	}
	for member, err := range series.Members(ctx) {
		if err != nil {
			return nil, err
		} else if convention.IsImage(core.Of(member).Entry().Node) {
			paths = append(paths, meta.Join(name, path.Base(member.Path())))
		}
	}
	slices.SortFunc(paths, natural.Compare)
	return paths, nil
}
