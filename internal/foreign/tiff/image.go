package tiff

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/convention/multiscale"
	"github.com/zarr/zarr/internal/foreign"
)

// maxChannels bounds the channels that are described. An image may have more.
const maxChannels = 1 << 12

// A dimension is one way in which the values of an image are stacked. Several may share an axis.
type dimension struct {
	axis   byte // one of "tczyx"
	length int64
}

// A level is one resolution of an image.
type level struct {
	model *page // one of its planes
	plane planeFunc
}

// An image is planes of one form, at one or more resolutions.
type image struct {
	name   string
	stack  []dimension // along which the planes lie, the slowest first
	within string      // the axes of the rows and the columns of a page, or "" for "yx"
	levels []level

	spacings  map[byte]multiscale.Step
	channels  []multiscale.Display // as far as the file has them
	measured  bool                 // a palette is only a way to show the values
	validBits int64                // of an unsigned sample, if the file says so

	// With ownDescription, description is kept in place of the first page's.
	ownDescription bool
	description    jsondoc.Value

	confirm func(context.Context) error // if set, fails once another file of the image has changed
}

func (m *image) first() *page { return m.levels[0].model }

// dimensions returns those of a level, in the order in which they are stored.
func (m *image) dimensions(f form) []dimension {
	within := m.within
	if within == "" {
		within = "yx"
	}
	plane := []dimension{{within[0], f.height}, {within[1], f.width}}
	if samples := (dimension{'c', f.samples}); f.interleaved {
		plane = append(plane, samples)
	} else if f.samples > 1 {
		plane = slices.Insert(plane, 0, samples)
	}
	return slices.Concat(m.stack, plane)
}

// length returns that of an axis at the finest level, or 0 if the image lacks it.
func (m *image) length(axis byte) (n int64) {
	for _, d := range m.dimensions(m.first().form) {
		if d.axis == axis {
			n = max(n, 1) * d.length
		}
	}
	return n
}

func (m *image) axes() string {
	return string(slices.DeleteFunc([]byte("tczyx"), func(axis byte) bool { return m.length(axis) == 0 }))
}

// longer returns the dimensions that have more than one position.
func longer(dims []dimension) []dimension {
	return slices.DeleteFunc(dims, func(d dimension) bool { return d.length == 1 })
}

// space sets the spacing of an axis, if it is a usable number.
func (m *image) space(axis byte, step float64, unit string) {
	const least, most = 1e-100, 1e100
	if step = math.Abs(step); step > least && step < most {
		if m.spacings == nil {
			m.spacings = map[byte]multiscale.Step{}
		}
		m.spacings[axis] = multiscale.Step{Scale: step, Unit: unit}
	}
}

// group returns the node of the image, with further members.
func (m *image) group(ctx context.Context, members ...foreign.Member) (*foreign.Node, error) {
	f := m.first().file
	if err := f.describe(0); err != nil {
		return nil, err
	}
	channels, err := m.displays(ctx)
	if err != nil {
		return nil, err
	}
	described := &multiscale.Image{Name: m.name, Channels: channels}
	if described.IsLabels, err = m.hasClasses(ctx); err != nil {
		return nil, err
	}
	var scale []float64
	for _, name := range []byte(m.axes()) {
		axis, step := multiscale.AxisNamed(string(name)), 1.0
		if s, known := m.spacings[name]; known {
			axis.Unit, step = s.Unit, s.Scale
		}
		described.Axes, scale = append(described.Axes, axis), append(scale, step)
	}
	for i, l := range m.levels {
		node, shape, err := m.level(ctx, l)
		if err == nil {
			err = f.describe(len(node.Document))
		}
		if err != nil {
			return nil, err
		}
		own := multiscale.Level{Path: strconv.Itoa(i), Shape: shape, Transform: multiscale.Transform{Scale: slices.Clone(scale)}}
		for axis := 0; i > 0 && axis < len(shape); axis++ {
			own.Scale[axis] *= multiscale.Factor(described.Levels[0].Shape[axis], shape[axis])
			own.Translation = append(own.Translation, (own.Scale[axis]-scale[axis])/2)
		}
		described.Levels = append(described.Levels, own)
		members = append(members, foreign.Member{Name: own.Path, Node: foreign.Known(node, nil)})
	}
	tags, err := m.attributes(ctx)
	if err != nil {
		return nil, err
	}
	group := foreign.Group(slices.Concat(convention.DescribeImage(described, 3), tags), foreign.Known(members, nil))
	return group, f.describe(len(group.Document))
}

// hasClasses reports whether the values are indexes that have no mean. They have one where each
// of the palette's colours is close to the next, as in a ramp for measured values.
func (m *image) hasClasses(ctx context.Context) (bool, error) {
	const largestStep = 1 << 16 / 8
	p := m.first()
	if p.photometric != palette || m.measured || p.format != unsignedFormat || p.bits == 1 {
		return false, nil
	}
	colors, err := p.floats(ctx, colorMap, maxAttribute) // all reds, then all greens, then all blues
	if len(colors) < 3 {
		return false, unlessDamage(err)
	}
	for i := range colors {
		if i%(len(colors)/3) > 0 && math.Abs(colors[i]-colors[i-1]) > largestStep {
			return true, nil
		}
	}
	return false, nil
}

// displays returns how each channel is shown, or nothing if the file says nothing of that.
func (m *image) displays(ctx context.Context) ([]multiscale.Display, error) {
	p, count := m.first(), max(m.length('c'), 1)
	t, known := p.dataType()
	samples, err := p.sampleDisplays(ctx)
	if err != nil || !known || count > maxChannels {
		return nil, err
	}
	all := make([]multiscale.Display, count)
	for i := range count {
		d, own := &all[i], samples[i%p.samples]
		if int64(len(m.channels)) == count {
			*d = m.channels[i]
		} else if channel := i / p.samples; channel < int64(len(m.channels)) {
			*d = m.channels[channel]
			own.Label = strings.TrimSpace(d.Label + " " + own.Label)
			d.Label = ""
		}
		if d.Label == "" {
			d.Label = own.Label
		}
		if own.Color != "" {
			d.Color, d.Hidden = own.Color, own.Hidden
		}
	}
	if !slices.ContainsFunc(all, func(d multiscale.Display) bool { return d != multiscale.Display{} }) {
		return nil, nil
	}
	full := multiscale.FullWindow(t)
	if valid := m.validBits; p.format == unsignedFormat {
		if valid < 1 || valid > p.bits {
			valid = p.bits
		}
		full.End = math.Exp2(float64(valid)) - 1
	}
	for i, d := range all {
		if all[i].Window = full; d.Window != nil {
			all[i].Window = &multiscale.Window{Start: d.Window.Start, End: d.Window.End, Min: min(full.Min, d.Window.Start), Max: max(full.Max, d.Window.End)}
		}
	}
	return all, nil
}

// sampleDisplays returns what the samples of a pixel stand for.
func (p *page) sampleDisplays(ctx context.Context) ([]multiscale.Display, error) {
	all := make([]multiscale.Display, p.samples)
	switch {
	case p.samples < 3:
	case p.photometric == rgb || p.photometric == yCbCr && p.isJPEGColor():
		copy(all, []multiscale.Display{{Label: "red", Color: "FF0000"}, {Label: "green", Color: "00FF00"}, {Label: "blue", Color: "0000FF"}})
	case p.photometric == yCbCr:
		copy(all, []multiscale.Display{{Label: "Y", Color: "FFFFFF"}, {Label: "Cb", Color: "0000FF", Hidden: true}, {Label: "Cr", Color: "FF0000", Hidden: true}})
	case p.photometric == separated && p.samples >= 4:
		copy(all, []multiscale.Display{{Label: "cyan", Color: "00FFFF"}, {Label: "magenta", Color: "FF00FF"}, {Label: "yellow", Color: "FFFF00"}, {Label: "black", Color: "FFFFFF"}})
	}
	const premultipliedAlpha, alpha = 1, 2
	e := p.field(extraSamples)
	extra, err := p.integers(ctx, e, 0, min(e.count, p.samples-1))
	for i, kind := range extra {
		if kind == premultipliedAlpha || kind == alpha {
			all[len(all)-len(extra)+i] = multiscale.Display{Label: "alpha", Color: "FFFFFF", Hidden: true}
		}
	}
	return all, err
}
