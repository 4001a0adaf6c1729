package multiscale

import (
	"math"
	"slices"

	"github.com/zarr/zarr/internal/nd"
)

// MaxLevels bounds the levels of a pyramid. No axis can be halved more often.
const MaxLevels = 63

// Halved returns which axes the level after l halves: those in space whose spacing is under
// twice the finest. So pixels become cubes before they grow along every axis.
// An axis with one position has nothing to halve, and no spacing that counts.
func (m *Image) Halved(l Level) []bool {
	one := Image{Axes: m.Axes, Outer: m.Outer, Levels: []Level{l}}
	spacing, finest := one.Physical(0).Scale, math.Inf(1)
	halved := make([]bool, len(m.Axes))
	for axis, a := range m.Axes {
		spacing[axis] = math.Abs(spacing[axis]) * m.unitOf(axis)
		if halved[axis] = a.Type == Space && l.Shape[axis] > 1; halved[axis] {
			finest = min(finest, spacing[axis])
		}
	}
	for axis := range halved {
		halved[axis] = halved[axis] && (spacing[axis] == finest || spacing[axis] < 2*finest*(1-tolerance))
	}
	return halved
}

// unitOf returns the length of an axis's unit. Where only others have one, as in a stack of slices
// whose distance is unknown, it is such that the axis is no finer than all of those.
func (m *Image) unitOf(axis int) float64 {
	unit, scale, finest := inMeters(m.Axes[axis].Unit), m.Physical(0).Scale, math.Inf(1)
	for _, other := range m.SpaceAxes() {
		if m.Axes[other].Unit != "" {
			finest = min(finest, math.Abs(scale[other])*inMeters(m.Axes[other].Unit))
		}
	}
	if m.Axes[axis].Unit == "" && scale[axis] == 1 && !math.IsInf(finest, 1) {
		return max(unit, finest)
	}
	return unit
}

// tolerance is the part of a pixel by which two places may differ and still be one, since scales are rounded decimals.
const tolerance = 1e-4

// inMeters returns the length of a unit. One that is absent or unknown counts as the microscope's.
func inMeters(unit string) float64 {
	lengths := map[string]float64{
		"picometer": 1e-12, "angstrom": 1e-10, "nanometer": 1e-9, "millimeter": 1e-3, "centimeter": 1e-2,
		"decimeter": 0.1, "meter": 1, "kilometer": 1e3, "inch": 0.0254, "foot": 0.3048,
	}
	if length, ok := lengths[unit]; ok {
		return length
	}
	return 1e-6
}

// Coarser returns the level after l, without a path.
func (m *Image) Coarser(l Level) Level { return l.Halve(m.Halved(l)) }

// Halve returns l with some axes halved, and without a path. Lengths are rounded up, and a
// pixel's centre lies amid those that it stands for.
func (l Level) Halve(axes []bool) Level {
	next := Level{Shape: slices.Clone(l.Shape), Transform: Transform{slices.Clone(l.Scale), make([]float64, len(axes))}}
	for axis, halved := range axes {
		if next.Translation[axis] = l.Offset(axis); halved {
			next.Shape[axis] = nd.CeilDiv(l.Shape[axis], 2)
			next.Translation[axis] += l.Scale[axis] / 2
			next.Scale[axis] *= 2
		}
	}
	return next
}

// LevelsToFit returns the number of levels, the finest included, after which a plane fits one chunk.
func (m *Image) LevelsToFit(chunk []int64) int {
	space := m.SpaceAxes()
	plane := space[max(len(space)-2, 0):]
	l, count := m.Levels[0], 1
	for ; count < MaxLevels && slices.ContainsFunc(plane, func(axis int) bool { return l.Shape[axis] > chunk[axis] }); count++ {
		l = m.Coarser(l)
	}
	return count
}

// Chunks returns the default chunks of a level whose elements have the given size: squares of
// one plane, of which a viewer needs few, and several planes where those are small.
func (m *Image) Chunks(shape []int64, size int) []int64 {
	const side, leastBytes = 512, 256 << 10
	chunks, space := slices.Repeat([]int64{1}, len(shape)), m.SpaceAxes()
	bytes := int64(max(size, 1))
	for i, axis := range slices.Backward(space) {
		length := int64(side)
		if i < len(space)-2 {
			length = nd.CeilDiv(leastBytes, bytes)
		}
		chunks[axis] = max(min(length, shape[axis]), 1)
		bytes *= chunks[axis]
	}
	return chunks
}

// Trim returns the chunks and shards of one level for a coarser one, so that none is mostly padding. shards may be nil.
func Trim(chunks, shards, shape []int64) (_, _ []int64) {
	chunks, shards = slices.Clone(chunks), slices.Clone(shards)
	for axis, length := range shape {
		if length == 0 {
			continue // it is going to grow
		}
		chunks[axis] = min(chunks[axis], length)
		if shards != nil {
			shards[axis] = min(shards[axis], nd.CeilDiv(length, chunks[axis])*chunks[axis])
		}
	}
	return chunks, shards
}
