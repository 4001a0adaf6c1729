package multiscale

import (
	"math"
	"slices"
)

// A Placement says where one axis of a level lies on the finest level of an image: pixel i
// reaches from Origin + i*Size to the next, where pixel j of the finest reaches from j to j+1.
type Placement struct {
	Axis         int // of the image, or -1 if that has no such axis
	Origin, Size float64
}

// Place returns where the axes of a level lie on base, which is m itself or the image that m labels.
// Both have to be measured, and to have a plane. Planes are matched, and other axes go by name.
func (m *Image) Place(level int, base *Image) []Placement {
	plane, basePlane := m.Plane(), base.Plane()
	places := make([]Placement, len(m.Axes))
	for i, a := range m.Axes {
		axis := slices.Index(base.Names(), a.Name)
		if k := slices.Index(plane, i); k >= 0 {
			axis = basePlane[k]
		} else if slices.Contains(basePlane, axis) {
			axis = -1
		}
		if places[i] = (Placement{axis, 0, 1}); axis >= 0 && a.Type != Channel {
			places[i] = m.placeAxis(level, i, base, axis)
		}
	}
	return places
}

// placeAxis returns where one axis of a level lies on an axis of base.
func (m *Image) placeAxis(level, axis int, base *Image, baseAxis int) Placement {
	anchor, on := m.spacing(0, axis), base.spacing(0, baseAxis)
	if twin := m.twin(base, axis, baseAxis); twin >= 0 {
		anchor = m.spacing(twin, axis)
		on = anchor
	} else if a, unit := m.Axes[axis], base.Axes[baseAxis].Unit; a.Type == Space && a.Unit != "" && unit != "" {
		factor := inMeters(unit) / inMeters(a.Unit)
		on = spacing{on.first * factor, on.step * factor}
	}
	own := m.spacing(level, axis)
	origin, size := lay(anchor.first-on.first, anchor.step, on.step)
	within, factor := lay(own.first-anchor.first, own.step, anchor.step)
	return Placement{baseAxis, origin + within*size, factor * size}
}

// A spacing has the place of the first pixel along an axis, and the distance to the next.
type spacing struct{ first, step float64 }

func (m *Image) spacing(level, axis int) spacing {
	t := m.Physical(level)
	return spacing{t.Translation[axis], t.Scale[axis]}
}

// HasPixelsOf reports whether, along one of its axes, a level of a label image lies on the pixels of base whatever it states.
func (m *Image) HasPixelsOf(base *Image, axis, baseAxis int) bool {
	return m.twin(base, axis, baseAxis) >= 0
}

// LayOn gives a label image the unit, scale and translation of base along each axis where it has
// that one's length and says nothing of its own. It reports whether anything has changed.
func (m *Image) LayOn(base *Image) (changed bool) {
	if m.Outer.Scale != nil || m.Placed || len(m.Levels) == 0 || m.Levels[0].Shape == nil {
		return false
	}
	unstated := spacing{0, 1}
	for axis, a := range m.Axes {
		other := slices.Index(base.Names(), a.Name)
		if other < 0 || a.Unit != "" || m.spacing(0, axis) != unstated || m.Levels[0].Shape[axis] != base.Levels[0].Shape[other] {
			continue
		}
		on, unit := base.spacing(0, other), base.Axes[other].Unit
		if on == unstated && unit == "" {
			continue
		}
		m.Axes, changed = slices.Clone(m.Axes), true
		m.Axes[axis].Unit = unit
		for i := range m.Levels {
			t := m.Physical(i)
			t.Scale[axis], t.Translation[axis] = t.Scale[axis]*on.step, t.Translation[axis]*on.step+on.first
			m.Levels[i].Transform = t
		}
	}
	return changed
}

// twin returns that level, or -1.
func (m *Image) twin(base *Image, axis, baseAxis int) int {
	level := slices.IndexFunc(m.Levels, func(l Level) bool { return l.Shape != nil && l.Shape[axis] == base.Levels[0].Shape[baseAxis] })
	if level < 0 || !m.saysNothing(level, axis, base, baseAxis) {
		return -1
	}
	return level
}

// saysNothing reports whether a level has no translation beside its image's scale, or writers' defaults for both,
// or the whole numbers that a crop makes of those.
func (m *Image) saysNothing(level, axis int, base *Image, baseAxis int) bool {
	own, unit, baseUnit := m.spacing(level, axis), m.Axes[axis].Unit, base.Axes[baseAxis].Unit
	sameStep := sameSize(own.step, base.spacing(0, baseAxis).step)
	switch {
	case unit != "" && baseUnit != "" && unit != baseUnit:
		return false
	case own.first == 0 && (own.step == 1 || sameStep):
		return true
	}
	counts := own.step >= 1 && isWhole(own.step) && own.first >= 0 && isWhole(own.first)
	// With the image's own pixel size, a translation is meant.
	return counts && (unit != baseUnit || !sameStep)
}

func isWhole(x float64) bool { return math.Abs(x-math.Round(x)) <= tolerance }

// lay returns where pixels of one scale start, and their size, in pixels of another. The first centres are shift apart.
// Most writers give all levels and label images one translation, or none, and mean that their corners meet.
// A crop then moves each by whole pixels, whereas the centres of pixels that are halved lie half a pixel apart.
func lay(shift, scale, other float64) (origin, size float64) {
	if size = 1; scale != other {
		size = scale / other
	}
	finer, factor := min(size, 1), max(size, 1/size)
	switch origin = shift / other; {
	case math.Abs(origin) <= tolerance:
		return 0, size
	case isWhole(factor/2) && isWhole(origin/finer):
		return origin, size
	}
	return origin + (1-size)/2, size
}

// Plane returns the axes down and across a picture of the image, or nil if it has only one axis.
func (m *Image) Plane() []int {
	if space := m.SpaceAxes(); len(space) >= 2 {
		return space[len(space)-2:]
	} else if rank := len(m.Axes); rank >= 2 {
		return []int{rank - 2, rank - 1}
	}
	return nil
}
