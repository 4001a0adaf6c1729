package multiscale

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// String gives an axis as in "x (space, micrometer)".
func (a Axis) String() string {
	if about := strings.Trim(a.Type+", "+a.Unit, ", "); about != "" {
		return a.Name + " (" + about + ")"
	}
	return a.Name
}

// stage orders the types of axes: time is 0, a channel or any other type 1, and space 2.
func (a Axis) stage() int {
	switch a.Type {
	case Time:
		return 0
	case Space:
		return 2
	}
	return 1
}

// mostAxes is how many axes of each stage an image may have.
var mostAxes = [...]int{1, 1, 3}

// HasAxesInOrder reports whether there is at most one of time, then at most one of channels
// or of another type, and then two or three in space.
func (m *Image) HasAxesInOrder() bool {
	var counts [len(mostAxes)]int
	for i, a := range m.Axes {
		if counts[a.stage()]++; counts[a.stage()] > mostAxes[a.stage()] || i > 0 && m.Axes[i-1].stage() > a.stage() {
			return false
		}
	}
	return len(m.SpaceAxes()) >= 2
}

// A Step is the distance between positions on an axis.
type Step struct {
	Scale float64 `json:"scale"`
	Unit  string  `json:"unit,omitempty"`
}

// WithAxis returns the image with one more axis, of one position, and the number of that in the order t, c, z, y, x.
func (m *Image) WithAxis(name string, step Step) (_ *Image, at int, err error) {
	added := AxisNamed(name)
	added.Unit = step.Unit
	var alike []string
	for _, a := range m.Axes {
		if a.stage() == added.stage() {
			alike = append(alike, a.Name)
		}
		// Backwards, an unknown name comes last.
		if a.stage() < added.stage() || a.stage() == added.stage() && strings.Index("xyz", a.Name) > strings.Index("xyz", name) {
			at++
		}
	}
	if len(alike) >= mostAxes[added.stage()] {
		return nil, 0, fmt.Errorf("an image has at most one axis of time, one of channels or of another kind, and three in space, so %s cannot be added beside %s: its axes are %q",
			name, strings.Join(alike, ", "), m.Names())
	}
	grown := *m
	grown.Axes, grown.Levels, grown.Outer = inserted(m.Axes, at, added), nil, m.Outer.withAxis(at, 1)
	for _, l := range m.Levels {
		grown.Levels = append(grown.Levels, Level{l.Path, inserted(l.Shape, at, 1), l.withAxis(at, step.Scale)})
	}
	return &grown, at, nil
}

func (t Transform) withAxis(at int, scale float64) Transform {
	return Transform{inserted(t.Scale, at, scale), inserted(t.Translation, at, 0)}
}

// inserted returns a list with one more item. It leaves nil as it is.
func inserted[T any](list []T, at int, item T) []T {
	if list == nil {
		return nil
	}
	return slices.Insert(slices.Clone(list), at, item)
}

// Reduces reports whether a level has other pixels along an axis than the finest.
func (m *Image) Reduces(level, axis int) bool {
	l, finest := m.Levels[level], m.Levels[0]
	return !sameSize(l.Scale[axis], finest.Scale[axis]) || l.Shape != nil && finest.Shape != nil && l.Shape[axis] != finest.Shape[axis]
}

func sameSize(a, b float64) bool { return math.Abs(a-b) <= tolerance*math.Abs(b) }

// CheckLike fails unless an image can follow another along an axis: it needs the same axes, the same
// pixel sizes in the levels that both have, and the same names of channels, unless those are what follows.
func (m *Image) CheckLike(other *Image, along string) error {
	if !slices.Equal(m.Axes, other.Axes) {
		return fmt.Errorf("it has the axes %v, and not %v", m.Axes, other.Axes)
	}
	for i, l := range m.Levels {
		j := other.LevelAt(l.Path)
		if j < 0 {
			continue
		}
		if own, want := m.Physical(i).Scale, other.Physical(j).Scale; !slices.EqualFunc(own, want, sameSize) {
			return fmt.Errorf("the pixels of its level %s have the size %v along %v, and not %v", l.Path, own, m.Names(), want)
		}
	}
	if own, want := m.ChannelNames(), other.ChannelNames(); !m.HasChannelsAlong(along) && own != nil && want != nil && !slices.Equal(own, want) {
		return fmt.Errorf("it has the channels %q, and not %q", own, want)
	}
	return nil
}

// HasChannelsAlong reports whether a name is that of the image's channels, or would be as a new axis.
func (m *Image) HasChannelsAlong(name string) bool {
	if axis := slices.Index(m.Names(), name); axis >= 0 {
		return m.Axes[axis].Type == Channel
	}
	return AxisNamed(name).Type == Channel
}

// ChannelNames returns the label of each of Channels, or nil if none has one.
func (m *Image) ChannelNames() []string {
	names := make([]string, len(m.Channels))
	for i, c := range m.Channels {
		names[i] = c.Label
	}
	if cmp.Or(names...) == "" {
		return nil
	}
	return names
}
