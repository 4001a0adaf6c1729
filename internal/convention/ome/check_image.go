package ome

import (
	"fmt"
	"math"
	"slices"

	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/format/layout"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/internal/nd"
)

func (c checker) level(path string) *layout.Layout { return c.arrays[meta.Join(c.at, path)] }

func (c checker) images() ([]*multiscale.Image, error) {
	return Convention{}.Images(c.groups[c.at], func(path string) []int64 {
		if l := c.level(path); l != nil {
			return l.Shape
		}
		return nil
	})
}

func (c checker) checkImages() {
	images, err := c.images()
	if err != nil {
		c.addf(Grave, "%v", err)
		return
	}
	for i, m := range images {
		if m.Version != "" && !isEarly(m.Version) && isIncomplete(c.own.Get("multiscales").List()[i]) {
			c.addf(Quirk, "it does not state all of its axes with their types, and a scale for each level, as OME-Zarr %s has to", m.Version)
		}
		if isOutOfOrder(c.own.Get("multiscales").List()[i]) {
			c.addf(Quirk, "a level's transformations are not one scale and then at most one translation, so readers differ on where it lies")
		}
		c.checkAxes(m)
		for number := range m.Levels {
			c.checkLevel(m, number)
		}
	}
	c.checkChannels(images[0])
	c.checkLabels(images[0])
}

// isOutOfOrder reports whether a level of an entry of multiscales has a list of transformations that the specification forbids.
func isOutOfOrder(entry jsondoc.Value) bool {
	return slices.ContainsFunc(entry.Object().Get("datasets").List(), func(level jsondoc.Value) bool {
		var kinds []string
		for _, v := range level.Object().Get("coordinateTransformations").List() {
			kinds = append(kinds, text(v.Object().Get("type")))
		}
		return !slices.Equal(kinds, []string{"scale", "translation"}[:min(len(kinds), 2)])
	})
}

func (c checker) checkAxes(m *multiscale.Image) {
	if !m.HasAxesInOrder() {
		c.addf(Grave, "its axes are %v, and have to be at most one of time, then at most one of channels or of another kind, then two or three in space", m.Axes)
	}
}

func (c checker) checkLevel(m *multiscale.Image, number int) {
	level, finest := m.Levels[number], m.Levels[0]
	l := c.level(level.Path)
	switch {
	case l == nil:
		c.addf(Missing, "it lists the level %s, and there is no such array", level.Path)
		return
	case level.Shape == nil:
		c.addf(Grave, "the level %s has %d dimensions, for the axes %q", level.Path, len(l.Shape), m.Names())
		return
	case l.Node.Format == 3 && l.DimensionNames == nil:
		c.addf(Quirk, "the level %s has no dimension_names, which have to be %q", level.Path, m.Names())
	case l.Node.Format == 3 && !slices.Equal(l.DimensionNames, m.Names()):
		c.addf(Grave, "the level %s has the dimension_names %q, for the axes %q", level.Path, l.DimensionNames, m.Names())
	}
	for _, axis := range m.SpaceAxes() {
		switch scale := m.Physical(number).Scale[axis]; {
		case scale == 0 && number == 0 && level.Shape[axis] > 1:
			c.addf(Grave, "the level %s has a scale of 0 along %s, so its pixels have no size", level.Path, m.Axes[axis].Name)
		case scale*m.Physical(0).Scale[axis] < 0:
			c.addf(Grave, "the level %s runs the other way than the finest along %s", level.Path, m.Axes[axis].Name)
		}
	}
	if number == 0 || finest.Shape == nil {
		return
	}
	if want := c.level(finest.Path).Type; l.Type != want {
		c.addf(Grave, "the level %s holds %s, and the finest %s", level.Path, l.Type, want)
	}
	before := m.Levels[number-1]
	if slices.ContainsFunc(m.SpaceAxes(), func(axis int) bool {
		return before.Shape != nil && level.Shape[axis] > before.Shape[axis] && math.Abs(level.Scale[axis]) < math.Abs(before.Scale[axis])
	}) {
		c.addf(Grave, "the level %s is finer than %s, which is listed before it", level.Path, before.Path)
		return
	}
	for axis, a := range m.Axes {
		own, want := spanOf(m, number, axis), spanOf(m, 0, axis)
		switch sameScale := own.step == want.step; {
		case own.agrees(want) && (!sameScale || own.length == want.length || a.Type == multiscale.Space):
		case axis < len(m.Axes)-2 && a.Type != multiscale.Channel && own.startsWith(want) && (sameScale || own.size() < want.size()):
			c.addf(Quirk, "the level %s has %d positions along %s, and the finest %d, as after an append that did not finish", level.Path, own.length, a.Name, want.length)
		default:
			c.addf(Grave, "the shape of the level %s, %s, does not fit its scale and translation: along %s it spans %s, and the finest %s",
				level.Path, nd.Format(level.Shape), a.Name, own, want)
			return
		}
	}
}

// A span is where a level lies along one axis.
type span struct {
	first, step float64 // the centre of the first pixel, and the distance to the next
	length      int64
}

func spanOf(m *multiscale.Image, level, axis int) span {
	t := m.Physical(level)
	return span{t.Translation[axis], t.Scale[axis], m.Levels[level].Shape[axis]}
}

func (s span) size() float64 { return math.Abs(s.step) * float64(s.length) }

func (s span) String() string {
	return fmt.Sprintf("%.6g to %.6g", s.first-s.step/2, s.first+s.step*(float64(s.length)-0.5))
}

// slack is how far two levels of one region may differ: a crop takes every pixel that it touches, at each end.
func (s span) slack(other span) float64 { return 2 * max(math.Abs(s.step), math.Abs(other.step)) }

func (s span) startsWith(other span) bool { return math.Abs(s.first-other.first) <= s.slack(other) }

func (s span) agrees(other span) bool {
	return s.startsWith(other) && math.Abs(s.size()-other.size()) <= s.slack(other)
}

func (s span) liesIn(other span) bool {
	from := (s.first - other.first) * math.Copysign(1, other.step)
	return from >= -s.slack(other) && from+s.size() <= other.size()+s.slack(other)
}

func (c checker) checkChannels(m *multiscale.Image) {
	shape, count := m.Levels[0].Shape, int64(1)
	if shape == nil || len(m.Channels) == 0 || m.IsLabels {
		return
	}
	if axis := slices.IndexFunc(m.Axes, func(a multiscale.Axis) bool { return a.Type != multiscale.Time && a.Type != multiscale.Space }); axis >= 0 {
		if count = shape[axis]; m.Axes[axis].Type != multiscale.Channel || count == 0 {
			return
		}
	}
	if int64(len(m.Channels)) != count {
		c.addf(Grave, "the number of channels in omero is %d, and the image has %d", len(m.Channels), count)
	}
}

// checkLabels holds the label images to their image. Each has its own checks as an image too.
func (c checker) checkLabels(m *multiscale.Image) {
	at := meta.Join(c.at, LabelsGroup)
	if c.groups[at] == nil || c.in(at).own.Get("labels") == nil {
		return
	}
	list := c.in(at)
	list.checkVersion()
	for _, path := range paths(list.own.Get("labels").List()) {
		label, ok := list.image("label image", path)
		if !ok {
			continue
		}
		if images, _ := label.images(); images != nil && images[0].Levels[0].Shape != nil {
			label.checkLabelImage(images[0], m)
		}
	}
}

func (c checker) checkLabelImage(labels, m *multiscale.Image) {
	switch t := c.level(labels.Levels[0].Path).Type; t.Kind() {
	case dtype.KindInt, dtype.KindUint, dtype.KindInvalid:
	case dtype.KindBool:
		c.addf(Quirk, "its labels are %s, and have to be integers", t)
	default:
		c.addf(Grave, "its labels are %s, and have to be integers", t)
	}
	if len(labels.Levels) != len(m.Levels) {
		c.addf(Quirk, "its number of levels is %d, and that of its image %d", len(labels.Levels), len(m.Levels))
	}
	for axis, a := range labels.Axes {
		theirs := slices.Index(m.Names(), a.Name)
		if theirs < 0 || m.Levels[0].Shape == nil || labels.Levels[0].Shape[axis] == 1 {
			continue // one position goes with all of the image's
		}
		own, want, unit := spanOf(labels, 0, axis), spanOf(m, 0, theirs), m.Axes[theirs].Unit
		if own.agrees(want) || a.Unit != unit && a.Unit != "" && unit != "" {
			continue
		}
		// Labels may be of a part, and many have the image's pixels without saying how large those are.
		isPart := own.liesIn(want) && (!own.startsWith(want) || a.Type != multiscale.Space)
		isUnscaled := isEarly(labels.Version) || own.step == 1 && own.length == want.length || labels.HasPixelsOf(m, axis, theirs)
		severity := Grave
		if isPart || isUnscaled {
			severity = Quirk
		}
		c.addf(severity, "it covers another region than its image: along %s it spans %s, and the image %s", a.Name, own, want)
		return
	}
}
