package multiscale

import (
	"fmt"
	"math"
	"slices"

	"github.com/zarr/zarr/internal/element/number"
	"github.com/zarr/zarr/internal/nd/index"
)

// A Region is part of an image, in positions of its finest level.
type Region struct {
	image *Image
	picks index.Picks // one for each axis
}

// Region returns the part of an image that is picked of its finest level.
func (m *Image) Region(picks index.Picks) (Region, error) {
	picks = slices.Clone(picks)
	for axis, a := range m.Axes {
		if a.Type != Space && a.Type != Time {
			continue
		}
		if picks[axis] = asRun(picks[axis]); picks[axis].Width > 0 || picks[axis].Step < 0 {
			return Region{}, fmt.Errorf("the positions along %s have to rise in even steps, or the image would have no scale there; one level can be copied in any order", a.Name)
		}
	}
	return Region{m, picks}, nil
}

// asRun returns a list of positions as a run, if it is one.
func asRun(p index.Pick) index.Pick {
	if p.Width == 0 || p.Count == 0 {
		return p
	}
	run := index.Pick{Axis: p.Axis, Start: p.List.At(0, 0), Step: 1, Count: p.Count}
	if p.Count > 1 {
		run.Step = p.List.At(0, 1) - run.Start
	}
	for i := range p.Count {
		if run.Step == 0 || p.List.At(0, i) != run.Start+i*run.Step {
			return p
		}
	}
	return run
}

// Crop returns what a region leaves of an image, which is the region's own or one of its label
// images, and the picks that give each level. A level gets every pixel that the region touches,
// and one without an array gets no picks. An axis with one position goes, if a plane is left without it.
func (r Region) Crop(m *Image) (_ *Image, picks []index.Picks, err error) {
	cropped := *m
	cropped.Levels, picks = slices.Clone(m.Levels), make([]index.Picks, len(m.Levels))
	dropped := r.dropped(m)
	for i := range cropped.Levels {
		l := &cropped.Levels[i]
		if l.Shape == nil {
			l.Transform = l.without(dropped)
			continue
		}
		picks[i] = index.Box(nil, l.Shape)
		t := Transform{slices.Clone(l.Scale), make([]float64, len(m.Axes))}
		for axis, a := range m.Axes {
			p := &picks[i][axis]
			if *p, err = r.pick(m, i, axis); err != nil {
				return nil, nil, err
			}
			p.Axis, p.Dropped, t.Translation[axis] = axis, dropped[axis], l.Offset(axis)
			if a.Type == Space || a.Type == Time {
				t.Translation[axis] += float64(p.Start)*t.Scale[axis] + r.lacking(m, axis)
				t.Scale[axis] *= float64(p.Step)
			}
		}
		if l.Translation == nil && !slices.ContainsFunc(t.Translation, func(x float64) bool { return x != 0 }) {
			t.Translation = nil
		}
		l.Shape, l.Transform = picks[i].Shape(), t.without(dropped)
	}
	if axis := m.AxisOfType(Channel); axis >= 0 && picks[0] != nil {
		cropped.Channels = Picked(m.Channels, picks[0][axis], func(int) Display { return Display{} })
	}
	cropped.Axes, cropped.Outer = without(m.Axes, dropped), m.Outer.without(dropped)
	return &cropped, picks, nil
}

// Picked returns the descriptions of the picked channels. If the list ends too early, missing makes up those that leave a gap.
func Picked[T any](channels []T, p index.Pick, missing func(i int) T) (kept []T) {
	const most = 1 << 16 // of an axis that is far longer than its list
	described := 0
	for i := range min(p.Count, most) {
		at := p.Start + i*p.Step
		if p.Width > 0 {
			at = p.List.At(0, i)
		}
		if at < int64(len(channels)) {
			kept = append(kept, channels[at])
			described = len(kept)
		} else {
			kept = append(kept, missing(int(i)))
		}
	}
	return kept[:described]
}

// dropped returns which axes of an image go.
func (r Region) dropped(m *Image) []bool {
	dropped, space := make([]bool, len(m.Axes)), len(m.SpaceAxes())
	for axis, a := range m.Axes {
		own := slices.Index(r.image.Names(), a.Name)
		if dropped[axis] = own >= 0 && r.picks[own].Dropped && (a.Type != Space || space > 2); dropped[axis] && a.Type == Space {
			space--
		}
	}
	return dropped
}

func (t Transform) without(axes []bool) Transform {
	return Transform{without(t.Scale, axes), without(t.Translation, axes)}
}

func without[T any](items []T, axes []bool) (kept []T) {
	for axis, item := range items {
		if !axes[axis] {
			kept = append(kept, item)
		}
	}
	return kept
}

// pick returns the positions of a level along one of its axes.
func (r Region) pick(m *Image, level, axis int) (index.Pick, error) {
	a, length := m.Axes[axis], m.Levels[level].Shape[axis]
	whole, own := index.Pick{Step: 1, Count: length}, slices.Index(r.image.Names(), a.Name)
	if own < 0 {
		return whole, nil
	}
	p, all := r.picks[own], r.image.Levels[0].Shape[own]
	switch {
	case p.Count == 0:
		return p, nil
	case length == 1, length == 0, p.Width == 0 && p.Step == 1 && p.Count == all:
		return whole, nil // one position of a label image goes with all of its image's
	case a.Type != Space && a.Type != Time && length == all:
		return p, nil
	case a.Type != Space && a.Type != Time:
		return p, fmt.Errorf("the level %s has %d positions along %s, where the image has %d", m.Levels[level].Path, length, a.Name, all)
	}
	// The edges of the region, in the level's pixels.
	at := r.place(m, level, axis, own)
	from, to := (float64(p.Start)-at.Origin)/at.Size, (float64(p.Start+(p.Count-1)*p.Step+1)-at.Origin)/at.Size
	if from, to = min(from, to), max(from, to); p.Dropped {
		from = (from + to) / 2
		to = from
	}
	start := int64(min(max(math.Floor(from+tolerance), 0), float64(length-1)))
	stop := int64(min(max(math.Ceil(to-tolerance), float64(start+1)), float64(length)))
	return index.Pick{Start: start, Step: p.Step, Count: (stop-start-1)/p.Step + 1}, nil
}

// place returns where an axis of a level lies on one of the region's image.
func (r Region) place(m *Image, level, axis, own int) Placement {
	at, finest, length := m.placeAxis(level, axis, r.image, own), m.placeAxis(0, axis, r.image, own), m.Levels[level].Shape[axis]
	// Not all writers state true scales. The levels span the same, but for a pixel at each end.
	if at.isNowhere() || finest.isNowhere() {
		return Placement{own, 0, Factor(r.image.Levels[0].Shape[own], length)}
	} else if m.Levels[0].Shape == nil {
		return at
	}
	all := m.Levels[0].Shape[axis]
	if math.Abs(float64(length)*at.Size-float64(all)*finest.Size) > 2*max(math.Abs(at.Size), math.Abs(finest.Size)) || at.Size == finest.Size && length <= (all+1)/2 {
		return Placement{own, finest.Origin, finest.Size * Factor(all, length)}
	}
	return at
}

// isNowhere reports what a scale of 0 leads to.
func (p Placement) isNowhere() bool {
	return p.Size == 0 || !number.IsFinite(p.Origin+p.Size)
}

// lacking returns the translation that a label image has left to its image. After a crop it has one of its own, and needs all of it.
func (r Region) lacking(m *Image, axis int) float64 {
	own := slices.Index(r.image.Names(), m.Axes[axis].Name)
	if own < 0 || m.Outer.Scale != nil {
		return 0
	}
	on := r.image.spacing(0, own)
	if twin := m.twin(r.image, axis, own); twin >= 0 && m.spacing(twin, axis).first == 0 && sameSize(m.spacing(twin, axis).step, on.step) {
		return on.first
	}
	return 0
}
