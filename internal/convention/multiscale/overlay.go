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
	own, finest, on := m.Physical(level), m.Physical(0), base.Physical(0)
	plane, basePlane := m.Plane(), base.Plane()
	places := make([]Placement, len(m.Axes))
	for i, a := range m.Axes {
		axis := slices.Index(base.Names(), a.Name)
		if k := slices.Index(plane, i); k >= 0 {
			axis = basePlane[k]
		} else if slices.Contains(basePlane, axis) {
			axis = -1
		}
		if places[i] = (Placement{axis, 0, 1}); axis < 0 || a.Type == Channel {
			continue
		}
		unit, scale, offset := base.Axes[axis].Unit, on.Scale[axis], on.Translation[axis]
		if m.HasPixelsOf(base, i, axis) {
			scale, offset = finest.Scale[i], finest.Translation[i]
		} else if a.Type == Space && a.Unit != "" && unit != "" {
			factor := inMeters(unit) / inMeters(a.Unit)
			scale, offset = scale*factor, offset*factor
		}
		origin, size := lay(finest.Translation[i]-offset, finest.Scale[i], scale)
		within, factor := lay(own.Translation[i]-finest.Translation[i], own.Scale[i], finest.Scale[i])
		places[i] = Placement{axis, origin + within*size, factor * size}
	}
	return places
}

// HasPixelsOf reports whether, along one of its axes, a label image lies on the pixels of base whatever it states.
// It then has their number, and writers' defaults for a scale and a translation, or the whole numbers that a crop makes of those.
func (m *Image) HasPixelsOf(base *Image, axis, baseAxis int) bool {
	own, unit, baseUnit := m.spacing(0, axis), m.Axes[axis].Unit, base.Axes[baseAxis].Unit
	switch {
	case m.Levels[0].Shape[axis] != base.Levels[0].Shape[baseAxis], unit != "" && baseUnit != "" && unit != baseUnit:
		return false
	case own == spacing{0, 1}:
		return true
	}
	counts := own.step >= 1 && isWhole(own.step) && own.first >= 0 && isWhole(own.first)
	// With the image's own pixel size, a translation is meant.
	return counts && (unit != baseUnit || !sameSize(own.step, base.spacing(0, baseAxis).step))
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
