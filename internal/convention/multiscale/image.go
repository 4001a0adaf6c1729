// Package multiscale has the geometry of an image that is stored at several resolutions: its axes,
// its levels and where their pixels lie. It knows no document; a convention reads and writes those.
package multiscale

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// The types of axes. An image may have others.
const (
	Time    = "time"
	Channel = "channel"
	Space   = "space"
)

// An Axis is a dimension of an image.
type Axis struct{ Name, Type, Unit string }

// AxisNamed returns the axis that a name usually stands for, without a unit. Its type is "" for any other name.
func AxisNamed(name string) Axis {
	types := map[string]string{"t": Time, "time": Time, "c": Channel, "channel": Channel, "band": Channel, "z": Space, "y": Space, "x": Space}
	return Axis{Name: name, Type: types[name]}
}

// A Transform puts the centre of pixel i at Translation + i*Scale, along each axis.
type Transform struct {
	Scale       []float64
	Translation []float64 // nil for zeros
}

// Offset returns the translation along an axis.
func (t Transform) Offset(axis int) float64 {
	if t.Translation == nil {
		return 0
	}
	return t.Translation[axis]
}

// SamePlace reports whether two transformations put each pixel in the same place.
func (t Transform) SamePlace(other Transform) bool {
	for axis := range t.Scale {
		if t.Scale[axis] != other.Scale[axis] || t.Offset(axis) != other.Offset(axis) {
			return false
		}
	}
	return true
}

// A Level is one resolution of an image.
type Level struct {
	Path  string  // of its array, from the image's group
	Shape []int64 // nil until it is measured, and if there is no such array
	Transform
}

// An Image is a list of levels, the finest first.
type Image struct {
	Version string // of its convention
	Name    string
	Axes    []Axis
	Levels  []Level
	Outer   Transform // follows each level's own, unless its Scale is nil

	// Placed says that the finest level's pixels are mapped to named coordinate systems, as by SpatialData. Outer is the first such map.
	Placed bool

	// Method says how new levels have been made. It is not read.
	Method string

	Channels []Display // may be fewer or more than the image has

	// IsLabels says that the values name things, and so have no mean.
	IsLabels bool
	Colors   map[int64][4]uint8 // of some labels, as RGBA
}

// OfArray returns an image whose one level is a plain array. Its last two axes are in space. Others go by their
// names or, without any, are the last of t, c, z. It fails where that gives no image.
func OfArray(shape []int64, names []string) (*Image, error) {
	rank := len(shape)
	if rank < 2 || rank > 5 {
		return nil, fmt.Errorf("an image has two to five axes, and the array has %d", rank)
	}
	if names == nil || slices.Contains(names, "") {
		// No image is this narrow, and a mean along the last axis would mix a photograph's colours.
		if last := shape[rank-1]; rank > 2 && (last == 3 || last == 4) && min(shape[rank-3], shape[rank-2]) >= 32 {
			return nil, fmt.Errorf("the last axis has %d positions, like colours, and an image has its channels before its rows and columns", last)
		}
		names = []string{"t", "c", "z", "y", "x"}[5-rank:]
	}
	m := &Image{Levels: []Level{{Shape: shape, Transform: Transform{Scale: slices.Repeat([]float64{1}, rank)}}}}
	order := []string{Time, Channel, Space, Space, Space}
	for i, name := range names {
		a := AxisNamed(name)
		if a.Type == "" && i >= rank-2 {
			a.Type = Space
		}
		// An axis of another kind, such as a pressure level, stands where the channels would.
		at := slices.Index(order, cmp.Or(a.Type, Channel))
		if at < 0 || i >= rank-2 && a.Type != Space || slices.Contains(names[:i], name) {
			return nil, fmt.Errorf("the dimensions %q are not in the order of an image: time, then channels, then two or three in space", names)
		}
		m.Axes, order = append(m.Axes, a), order[at+1:]
	}
	return m, nil
}

// Names returns the names of the axes.
func (m *Image) Names() []string {
	names := make([]string, len(m.Axes))
	for i, a := range m.Axes {
		names[i] = a.Name
	}
	return names
}

// AxisOfType returns the first axis of a type, or -1.
func (m *Image) AxisOfType(kind string) int {
	return slices.IndexFunc(m.Axes, func(a Axis) bool { return a.Type == kind })
}

// SpaceAxes returns the axes in space. The last two of them span a plane.
func (m *Image) SpaceAxes() (axes []int) {
	for i, a := range m.Axes {
		if a.Type == Space {
			axes = append(axes, i)
		}
	}
	return axes
}

// LevelAt returns the number of the level at a path, or -1.
func (m *Image) LevelAt(path string) int {
	return slices.IndexFunc(m.Levels, func(l Level) bool { return l.Path == path })
}

// Physical returns where the pixels of a level lie, in the units of the axes. Its Translation is not nil.
func (m *Image) Physical(level int) Transform {
	own := m.Levels[level].Transform
	t := Transform{slices.Clone(own.Scale), make([]float64, len(m.Axes))}
	for axis := range m.Axes {
		t.Translation[axis] = own.Offset(axis)
		if m.Outer.Scale != nil {
			t.Scale[axis] *= m.Outer.Scale[axis]
			t.Translation[axis] = t.Translation[axis]*m.Outer.Scale[axis] + m.Outer.Offset(axis)
		}
	}
	return t
}

// Measure gives each level the shape of its array, where shapeOf has one of the image's rank. A level that
// states no scale, as in the oldest images, gets the one that its shape shows against the finest.
func (m *Image) Measure(shapeOf func(path string) []int64) {
	for i := range m.Levels {
		l := &m.Levels[i]
		if shape := shapeOf(l.Path); len(shape) == len(m.Axes) {
			l.Shape = shape
		}
		if l.Scale != nil {
			continue
		}
		finest := m.Levels[0]
		l.Scale = slices.Repeat([]float64{1}, len(m.Axes))
		for axis := 0; i > 0 && axis < len(m.Axes); axis++ {
			if l.Scale[axis] = finest.Scale[axis]; l.Shape != nil && finest.Shape != nil {
				l.Scale[axis] *= Factor(finest.Shape[axis], l.Shape[axis])
			}
		}
	}
}

// Factor returns how many times coarser an axis is than one that spans the same. That is a
// power of two, or else a whole number, where either explains the lengths but for rounding.
func Factor(fine, coarse int64) float64 {
	if fine == 0 || coarse == 0 {
		return 1
	}
	ratio := float64(fine) / float64(coarse)
	for _, factor := range []float64{math.Exp2(math.Round(math.Log2(ratio))), math.Round(ratio)} {
		if math.Abs(float64(fine)/factor-float64(coarse)) < 1 {
			return factor
		}
	}
	return ratio
}
