package ome

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/format/meta"
)

// Images returns the images that a group describes, which is nearly always one or none. It reads
// every version from 0.1 on, and numbers that are written as text. See [multiscale.Image.Measure] for shapeOf.
func (c Convention) Images(group *meta.Node, shapeOf func(path string) []int64) (images []*multiscale.Image, err error) {
	if err := c.CheckVersion(group.Attributes()); err != nil {
		return nil, err
	}
	own := Metadata(group.Attributes())
	for _, entry := range own.Get("multiscales").List() {
		m, err := readImage(entry.Object(), shapeOf)
		if err != nil {
			return nil, fmt.Errorf("the OME-Zarr attribute multiscales %w", err)
		}
		m.Version = cmp.Or(text(group.Attributes().Get(namespace).Object().Get("version")), m.Version)
		m.Channels = readChannels(own.Get("omero").Object())
		m.IsLabels = own.Get("image-label") != nil
		m.Colors = readColors(own.Get("image-label").Object())
		images = append(images, m)
	}
	return images, nil
}

func readImage(entry jsondoc.Object, shapeOf func(string) []int64) (_ *multiscale.Image, err error) {
	m := &multiscale.Image{Version: text(entry.Get("version")), Name: text(entry.Get("name"))}
	datasets := entry.Get("datasets").List()
	for _, d := range datasets {
		at, ok := memberPath(d.Object().Get("path"))
		if !ok || m.LevelAt(at) >= 0 {
			return nil, fmt.Errorf("has a level whose path, %s, is no member of its own", cmp.Or(string(d.Object().Get("path").Compact()), "none"))
		}
		m.Levels = append(m.Levels, multiscale.Level{Path: at})
	}
	if len(datasets) == 0 {
		return nil, errors.New("has no levels")
	}
	if m.Axes, err = readAxes(entry.Get("axes"), len(shapeOf(m.Levels[0].Path))); err != nil {
		return nil, err
	}
	for i, d := range datasets {
		if m.Levels[i].Transform, err = readTransform(d.Object().Get(transformsKey).List(), len(m.Axes)); err != nil {
			return nil, fmt.Errorf("has for the level %s %w", m.Levels[i].Path, err)
		}
	}
	if m.Outer, m.Placed, err = readOuter(entry, len(m.Axes)); err != nil {
		return nil, fmt.Errorf("has %w", err)
	}
	m.Measure(shapeOf)
	return m, nil
}

// readAxes takes the objects of 0.4, the names of 0.3, and nothing for the five axes that every image had before that.
func readAxes(list jsondoc.Value, rank int) (axes []multiscale.Axis, err error) {
	if list.IsNull() {
		for _, name := range "tczyx"[5-min(cmp.Or(rank, 5), 5):] {
			axes = append(axes, multiscale.AxisNamed(string(name)))
		}
	}
	for _, v := range list.List() {
		a := multiscale.AxisNamed(text(v))
		if o := v.Object(); o != nil {
			a = multiscale.AxisNamed(text(o.Get("name")))
			a.Type, a.Unit = cmp.Or(text(o.Get("type")), a.Type), text(o.Get("unit"))
		}
		if a.Name == "" || slices.ContainsFunc(axes, func(b multiscale.Axis) bool { return b.Name == a.Name }) {
			return nil, errors.New("has an axis without a name of its own")
		}
		axes = append(axes, a)
	}
	if len(axes) == 0 {
		return nil, errors.New("has no axes")
	}
	return axes, nil
}

const transformsKey = "coordinateTransformations"

// readOuter returns the transformation of a whole image. Those that name their output do not
// follow each other: each leads to a coordinate system of its own, and the first counts.
func readOuter(entry jsondoc.Object, rank int) (t multiscale.Transform, named bool, err error) {
	steps := entry.Get(transformsKey).List()
	if named = len(steps) > 0 && steps[0].Object().Get("output") != nil; named {
		if t, err = readTransform(steps[:1], rank); err != nil {
			t = multiscale.Transform{} // such as a rotation, which gives the pixels no size
		}
		return t, true, nil
	}
	t, err = readTransform(steps, rank)
	return t, false, err
}

// readTransform composes transformations, in their order.
func readTransform(steps []jsondoc.Value, rank int) (t multiscale.Transform, err error) {
	for _, v := range steps {
		kind := text(v.Object().Get("type"))
		if kind == "identity" {
			continue
		} else if kind != "scale" && kind != "translation" {
			return t, fmt.Errorf("a transformation of the type %q, which is neither scale nor translation", kind)
		}
		values, ok := numbers(v.Object().Get(kind))
		if !ok || len(values) != rank {
			return t, fmt.Errorf("a %s that is no list of %d numbers, one for each axis", kind, rank)
		}
		if t.Scale == nil {
			t.Scale = slices.Repeat([]float64{1}, rank)
		}
		if kind == "translation" && t.Translation == nil {
			t.Translation = make([]float64, rank)
		}
		for axis, x := range values {
			if kind == "translation" {
				t.Translation[axis] += x
			} else if t.Scale[axis] *= x; t.Translation != nil {
				t.Translation[axis] *= x
			}
		}
	}
	// JSON has no form for the infinity that a crop or a coarser level would make of more.
	if slices.ContainsFunc(slices.Concat(t.Scale, t.Translation), func(x float64) bool { return !(math.Abs(x) <= 1e100) }) {
		return t, errTooLarge
	}
	return t, nil
}

var errTooLarge = errors.New("a scale or translation above 1e100")

func readChannels(omero jsondoc.Object) (channels []multiscale.Display) {
	for _, v := range omero.Get("channels").List() {
		o := v.Object()
		c := multiscale.Display{Label: text(o.Get("label")), Hidden: string(o.Get("active")) == "false"}
		if color := strings.TrimPrefix(text(o.Get("color")), "#"); len(color) == 6 && strings.Trim(color, "0123456789abcdefABCDEF") == "" {
			c.Color = strings.ToUpper(color)
		}
		window := o.Get("window").Object()
		start, hasStart := number(window.Get("start"))
		if end, hasEnd := number(window.Get("end")); hasStart && hasEnd {
			c.Window = &multiscale.Window{Start: start, End: end, Min: start, Max: end}
			if least, ok := number(window.Get("min")); ok {
				c.Window.Min = least
			}
			if most, ok := number(window.Get("max")); ok {
				c.Window.Max = most
			}
		}
		channels = append(channels, c)
	}
	return channels
}

func readColors(label jsondoc.Object) map[int64][4]uint8 {
	colors := map[int64][4]uint8{}
	for _, v := range label.Get("colors").List() {
		value, ok := v.Object().Get("label-value").Int()
		if c, _ := v.Object().Get("rgba").Ints(); ok && len(c) == 4 && slices.Min(c) >= 0 && slices.Max(c) <= math.MaxUint8 {
			colors[value] = [4]uint8{uint8(c[0]), uint8(c[1]), uint8(c[2]), uint8(c[3])}
		}
	}
	return colors
}
